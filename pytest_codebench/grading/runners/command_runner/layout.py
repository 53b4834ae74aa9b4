"""What one check lays over a code base, and the command line that runs it."""

import posixpath
from typing import NamedTuple

from pytest_codebench.answers.patch.tests_layer import tests_layer
from pytest_codebench.suite.config import Environment
from pytest_codebench.suite.layouts import is_test_file
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import ChangedTree, Changes

# The files from which pytest takes fixtures and settings.
_SETTINGS = ("conftest.py", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg", "pyproject.toml")


class Layout(NamedTuple):
    """The tests of one check."""

    # The task's test files, which win over a candidate's.
    layer: Changes
    # The files to run, by their path in the repository.
    files: list[str]
    command: list[str]

    def over(self, tree: ChangedTree) -> ChangedTree:
        written = {name: content for name, content in self.layer.items() if content is not None}
        return ChangedTree(tree.base, {**tree.overlaid(written).changes, **self.layer})

    def deciding_files(self, tree: ChangedTree) -> list[str]:
        """Those of `tree` that say what the tests are, and that no run has a reason to change."""
        settings = [name for name in tree if name.rpartition("/")[2] in _SETTINGS]
        return [
            name for name in dict.fromkeys([*self.files, *self.layer, *settings]) if name in tree
        ]


def layout_of(task: Task, environment: Environment, check: str) -> Layout:
    """With no file of its own, the public check is the test files as the repository has them."""
    layer = tests_layer(task, check)
    tree = ChangedTree(task.code_base, layer)
    folder = posixpath.normpath(environment.folder)
    own_file = posixpath.normpath(f"{folder}/test_{check}.py")
    listed = task.config.tests.files if task.config.tests else []

    if check != "hidden" and own_file in layer:
        files = [own_file]
    elif listed:
        files = [name for name in dict.fromkeys([*listed, own_file]) if name in tree]
    else:
        prefix = "" if folder == "." else f"{folder}/"
        files = sorted(name for name in tree if name.startswith(prefix) and is_test_file(name))
    # With no file to run, pytest finds the tests by the project's own settings.
    is_whole_suite = not listed and own_file not in layer
    return Layout(layer, files, _command(environment, files, is_whole_suite))


def _command(environment: Environment, files: list[str], is_whole_suite: bool) -> list[str]:
    words = environment.test_words
    if "{modules}" in words:
        # A script such as Django's `tests/runtests.py` imports from its own folder.
        script = next((word for word in words if word.endswith(".py")), "")
        start = posixpath.join(environment.folder, posixpath.dirname(script))
        paths = [_relative(name, start).removesuffix(".py") for name in files]
        names = [path.removesuffix("/__init__").replace("/", ".") for path in paths]
        place = words.index("{modules}")
    else:
        names = [_relative(name, environment.folder) for name in files]
        names = [f"./{name}" if name.startswith(("-", "@")) else name for name in names]
        if "{files}" not in words and is_whole_suite:
            return words
        place = words.index("{files}") if "{files}" in words else len(words)
    return [*words[:place], *names, *words[place + 1 :]]


def _relative(name: str, folder: str) -> str:
    return posixpath.relpath(f"/{name}", f"/{folder}")
