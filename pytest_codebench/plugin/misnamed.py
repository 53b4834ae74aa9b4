"""With no model named, a task whose `spec.md` or `test_hidden.py` is misnamed fails to collect."""

import os
from pathlib import Path
from typing import NoReturn

import pytest

from pytest_codebench.suite import mistakes
from pytest_codebench.text import printable


class MisnamedTask(pytest.Directory):
    """A folder that pytest reports as a collection error, with `cause` as the message."""

    cause: str

    def collect(self) -> NoReturn:
        raise self.CollectError(printable(self.cause))


def misnamed_task(folder: Path, parent: pytest.Collector) -> MisnamedTask | None:
    """The node for a folder with a reference or cases, if it can only have been meant as a task."""
    entries = os.listdir(folder)
    found = mistakes.roles(entries)
    mistake = mistakes.why_no_task(folder, found)
    if not mistake.is_error:
        return None
    hidden_tests = found.get("test_hidden.py")
    if hidden_tests and not _is_meant_as_a_task(entries, folder / hidden_tests):
        return None

    node = MisnamedTask.from_parent(parent, path=folder)
    node.cause = mistake.message
    return node


def _is_meant_as_a_task(entries: list[str], hidden_tests: Path) -> bool:
    """Whether the tests are of a repository, or of a `solution` that the folder does not have.

    The plugin is loaded in every project where it is installed, and another project's folder may
    happen to hold files with these names. So the names alone are not enough.
    """
    if "solution.py" in entries:
        return False
    if "reference.patch" in entries or not hidden_tests.is_file():
        return True
    return b"solution" in hidden_tests.read_bytes()
