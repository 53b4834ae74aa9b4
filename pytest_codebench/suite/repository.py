"""Bring in the code base of a repository task that names it by URL."""

from msgspec.structs import replace

from pytest_codebench.suite.files import read_tree
from pytest_codebench.suite.task import Task


def with_repository(task: Task) -> Task:
    """The task as if it held the code base in `repo/`."""
    named = task.config.repository
    if named is None or task.under("repo"):
        return task
    from pytest_codebench.suite.git import checkout

    tree = read_tree(checkout(named.url, named.commit)[0])
    return replace(task, files=task.files | {f"repo/{name}": body for name, body in tree.items()})
