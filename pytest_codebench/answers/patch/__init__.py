"""The answer to a repository task: a patch against its code base."""
