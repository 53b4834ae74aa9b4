"""What version 0.1.0 (commit ac2c204) wrote and documented must go on working.

These tests use only the front doors: pytest, the command and the public API. `write_examples.py`
says how `examples/` was made. Never change an example to make a test pass.
"""

import json
import shutil
import subprocess
import sys

import pytest

from .endpoint import KEYS, serving
from .write_examples import EXAMPLES

collect_ignore = ["examples"]

# These plugins take no part in grading, and cost as much CPU time as a small run does.
UNUSED_PLUGINS = ("hypothesispytest", "anyio", "cacheprovider", "unraisableexception")
PYTEST = [sys.executable, "-m", "pytest", "-q", "-n0", *(f"-pno:{name}" for name in UNUSED_PLUGINS)]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of `examples/`, which is the working folder."""
    folder = shutil.copytree(EXAMPLES, tmp_path / "project")
    monkeypatch.chdir(folder)
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    return folder


@pytest.fixture
def run(project):
    """Runs pytest on the release's store, and returns the report."""

    def run(*arguments):
        report = project / "new.json"
        report.unlink(missing_ok=True)
        outputs = ["--codebench-store=store", f"--codebench-report={report.name}"]
        subprocess.run([*PYTEST, *arguments, *outputs])
        return json.loads(report.read_text())

    return run


@pytest.fixture
def released():
    """Reads a report that the release wrote."""
    return lambda name: json.loads((EXAMPLES / "reports" / f"{name}.json").read_text())


@pytest.fixture
def endpoint():
    """An endpoint at a new URL, for which the store holds nothing."""
    with serving(port=0) as endpoint:
        yield endpoint


@pytest.fixture(scope="session")
def lost():
    """The paths of the values in one JSON document that another lacks, or has changed.

    The second may have more keys, since fields may be added within a format.
    """

    def lost(old, new, path=""):
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            old, new = dict(enumerate(old)), dict(enumerate(new))
        if isinstance(old, dict) and isinstance(new, dict):
            paths = []
            for key, value in old.items():
                paths += lost(value, new.get(key, ...), f"{path}/{key}")
            return paths
        if isinstance(old, float):
            old = pytest.approx(old)
        return [] if old == new else [path]

    return lost


@pytest.fixture(scope="session")
def attempts():
    """A report's attempts by their items' names, with only the given fields."""

    def attempts(report, *fields):
        found = {}
        for attempt in report["attempts"]:
            name = "{task}::{model}[{sample}]".format_map(attempt)
            found[name] = {field: attempt[field] for field in fields}
        return found

    return attempts
