"""Fixtures that tests in every folder use, and the switch for the rule about skips."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from pytest_codebench import Grader
from pytest_codebench.cli import main
from pytest_codebench.suite.config import TaskConfig
from pytest_codebench.suite.repository import Repository
from pytest_codebench.suite.task import Task
from pytest_codebench.suite.trees import write_tree

from . import unexpected_skips

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Some of these tasks are broken on purpose, and others change the process that runs them.
collect_ignore = ["cases/labels"]
SOLUTION_FIXTURE = """
import importlib, pytest

@pytest.fixture
def solution():
    return importlib.import_module("solution")
"""


def pytest_configure(config):
    if os.environ.get(unexpected_skips.SWITCH):
        config.pluginmanager.register(unexpected_skips)


@pytest.fixture(scope="session")
def cases():
    """The folder of programs, replies and tasks that tests read."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def data():
    """The folder of published samples and labels. It is no part of the repository."""
    if not unexpected_skips.SHARED_DATA.is_dir():
        pytest.skip("the published samples and labels are not in ../shared/data")
    return unexpected_skips.SHARED_DATA


@pytest.fixture(scope="session")
def grader():
    """One warm `Grader` for the whole session. It runs every test check, split or shared."""
    with Grader(checks="hidden,public,oracle,security", workers=2, split_only=False) as warm:
        yield warm


@pytest.fixture(scope="session")
def plain_pytest():
    """The outcome that pytest alone gives a program on a task's hidden tests."""

    def run(task, program):
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(task / "test_hidden.py", folder)
            Path(folder, "conftest.py").write_text(SOLUTION_FIXTURE)
            Path(folder, "solution.py").write_text(program)
            environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PATH": os.environ["PATH"]}
            command = [sys.executable, "-m", "pytest", "-qx", "--tb=no", f"--basetemp={folder}/t"]
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        return "failed" if done.returncode else "passed"

    return run


@pytest.fixture
def write_task(tmp_path):
    """Writes a task: `write_task(reference, hidden, {"other/file": text})`."""
    numbers = itertools.count()

    def write(reference, hidden, more=None, folder=None):
        folder = folder or tmp_path / "suite" / f"task{next(numbers)}"
        files = {"spec.md": "A task.", "reference.py": reference, "test_hidden.py": hidden}
        for name, text in (files | (more or {})).items():
            if text is not None:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(textwrap.dedent(text))
        return folder

    return write


@pytest.fixture
def make_task(tmp_path_factory):
    """Makes a `Task` in memory. Only a repository task's code base is written to a folder."""

    def make(files=(), id="t", suite=None, **config):
        texts = {"spec.md": f"Write `f` for {id}.", "test_hidden.py": "", **dict(files)}
        encoded = {name: text.encode() for name, text in texts.items()}
        task = Task(id, f"/suite/{id}", TaskConfig(**config), encoded, suite=suite)
        if "reference.patch" in encoded:
            folder = tmp_path_factory.mktemp("repo")
            write_tree(str(folder), task.under("repo"))
            task.repository = Repository.at(folder)
            task.files = {n: body for n, body in encoded.items() if not n.startswith("repo/")}
        return task

    return make


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty folder in place of the user's cache."""
    monkeypatch.setenv("CODEBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def codebench():
    """Runs the command in this process: `codebench("list", folder)`."""

    def codebench(*words):
        return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)

    return codebench


@pytest.fixture(scope="session")
def write():
    """Writes files below a folder: `write(folder, {"a/b.py": text})`."""

    def write(folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    return write


@pytest.fixture(scope="session")
def git():
    """Runs git in a folder, and returns what it printed."""

    def git(folder, *words):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *author, *words], cwd=folder, check=True, capture_output=True)
        return done.stdout.decode().strip()

    return git


@pytest.fixture(scope="session")
def commit(write, git):
    """Writes files into a repository, which may be new, and returns their commit's id."""

    def commit(folder, files, message="Change"):
        write(folder, files)
        git(folder, "init", "--initial-branch=main")
        git(folder, "add", "--all")
        git(folder, "commit", "--message", message)
        return git(folder, "rev-parse", "HEAD")

    return commit
