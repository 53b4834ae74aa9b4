"""Make tasks from a repository's commits: `from_commit` drafts one, and `verification` runs it."""
