"""The names that have a meaning in a task's folder, and what makes a folder a task.

The plugin imports this in every pytest run of every project, so it must stay light.
"""

import os

REQUIRED = ("spec.md", "test_hidden.py")
REFERENCES = ("reference.py", "reference.patch")
TEST_FILES = ("test_hidden.py", "test_public.py", "test_oracle.py", "test_security.py")
FILES = (
    "spec.md",
    *REFERENCES,
    *TEST_FILES,
    "starter.py",
    "conftest.py",
    "task.toml",
    "turns.toml",
)
# No file in these is one of the task's own test files, whatever it is called.
FOLDERS = ("repo", "overlay", "wrong")


def is_task(folder: str | os.PathLike[str]) -> bool:
    """Whether a folder holds each of the `REQUIRED` files."""
    return all(os.path.isfile(f"{folder}/{name}") for name in REQUIRED)
