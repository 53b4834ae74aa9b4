"""Tasks that have their own environment. Their packages come from the real index."""

import os
import subprocess
import sys
import textwrap
import threading

import pytest

from pytest_codebench.answers.patch.writing import make_patch
from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task

from ..models.conftest import Endpoint

BROKEN = "def total(prices):\n    return sum(prices[1:])\n\n\ndef count(prices):\n    return len(prices)\n"
OLD_TESTS = """\
import unittest

import shop


class CartTests(unittest.TestCase):
    def test_count(self):
        self.assertEqual(shop.count([4, 5]), 2)
"""
NEW_TEST = '''
    def test_total(self):
        """All prices are added."""
        self.assertEqual(shop.total([1, 2]), 3)
'''


class Shop:
    """A small repository with a bug, its fix, and a test that tells them apart."""

    source = "shop/__init__.py"
    broken = BROKEN
    fixed = BROKEN.replace("prices[1:]", "prices")
    old_tests = OLD_TESTS
    new_tests = OLD_TESTS + NEW_TEST

    def __init__(self):
        self.files = {self.source: BROKEN, "tests/__init__.py": "", "tests/test_cart.py": OLD_TESTS}
        self.fix = self.patch({self.source: self.fixed})
        self.test_patch = self.patch({"tests/test_cart.py": self.new_tests})

    def patch(self, changes):
        return make_patch(self.files, self.files | changes)

    def adding(self, code):
        """A patch that leaves the bug, and runs this code as the package is imported."""
        return self.patch({self.source: BROKEN + textwrap.dedent(code)})


@pytest.fixture(scope="session")
def shop():
    return Shop()


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """One for all of pytest's workers, so that each environment is built once."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "environments-cache"
    # In CI a cache often lies in the user's project, whose files a build may not read.
    folder.mkdir(exist_ok=True)
    (folder / "pyproject.toml").touch()
    return folder


@pytest.fixture(autouse=True)
def _in_the_shared_cache(shared_cache, monkeypatch):
    monkeypatch.setenv("CODEBENCH_CACHE", str(shared_cache))


@pytest.fixture(scope="session")
def shop_task(tmp_path_factory, shop, write):
    """Writes and loads a task of the shop. `repo` and `files` add to it, or replace its files."""

    def shop_task(environment='test = "python -m unittest {modules}"', repo=None, files=None):
        own = {
            "spec.md": "`total` must add all the prices.\n",
            "task.toml": f"[environment]\n{environment}\n",
            "reference.patch": shop.fix,
            "test_hidden.patch": shop.test_patch,
        }
        own |= {f"repo/{name}": text for name, text in (shop.files | (repo or {})).items()}
        return load_task(write(tmp_path_factory.mktemp("suite") / "shop", own | (files or {})))

    return shop_task


@pytest.fixture(scope="session")
def grade():
    """Grades a patch, by default the reference, on one warm worker."""
    with Engine(workers=1) as engine:

        def grade(task, patch=None, **options):
            return engine.submit(Job(task, patch or task.reference, **options)).result()

        yield grade


@pytest.fixture
def endpoint(monkeypatch):
    """A server that plays a chat model. Set its `answer`."""
    server = Endpoint()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789abcdef")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def run_pytest():
    """Runs pytest as a user does, in the working folder."""

    def run_pytest(*words):
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True)

    return run_pytest
