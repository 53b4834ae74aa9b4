"""The tests of the code base run on a patched copy of it, as part of each task."""

collect_ignore = ["tern-lang"]
