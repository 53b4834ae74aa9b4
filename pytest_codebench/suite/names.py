"""The names that have a meaning in a task's folder, and what makes a folder a task.

The plugin imports this in every pytest run of every project, so it must stay light.
"""

import os

# A task has its spec, and its hidden tests in one of these forms.
SPEC = "spec.md"
TEST_PATCH = "test_hidden.patch"
HIDDEN = ("test_hidden.py", "cases_hidden.jsonl", TEST_PATCH)
REFERENCES = ("reference.py", "reference.patch")
TEST_FILES = ("test_hidden.py", "test_public.py", "test_oracle.py", "test_security.py")
# By check, the file of cases that may stand in place of its test file.
CASE_FILES = {check: f"cases_{check}.jsonl" for check in ("hidden", "public", "oracle")}
CHECKER = "checker.py"
FILES = (
    SPEC,
    *REFERENCES,
    *TEST_FILES,
    *CASE_FILES.values(),
    TEST_PATCH,
    CHECKER,
    "starter.py",
    "conftest.py",
    "task.toml",
    "turns.toml",
)
# No file in these is one of the task's own test files, whatever it is called.
FOLDERS = ("repo", "overlay", "wrong")
# The sources that stand for programs in the tasks' own folders.
OWN_ANSWERS = ("reference", "wrong")
# A folder that holds this file is left out of a search from above it.
SEPARATE = ".codebench-separate"
# For messages.
USUAL_HIDDEN = "test_hidden.py or cases_hidden.jsonl"
REQUIRED = f"{SPEC} and either {USUAL_HIDDEN}"


def is_task(folder: str | os.PathLike[str]) -> bool:
    """Whether a folder holds a spec and hidden tests."""
    if not os.path.isfile(f"{folder}/{SPEC}"):
        return False
    return any(os.path.isfile(f"{folder}/{name}") for name in HIDDEN)


def is_separate(folder: str | os.PathLike[str]) -> bool:
    """Whether a folder counts only where it, or something in it, is named."""
    return os.path.isfile(f"{folder}/{SEPARATE}")
