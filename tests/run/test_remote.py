"""A worker on a host that cannot see a task's code base is sent it."""

import os
import shutil
import tempfile

import execnet
import pytest

from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.run.hosts import serve_on
from pytest_codebench.suite.discovery import load_task

PATCH = "--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-PRICE = 1\n+PRICE = {}\n"
HIDDEN = """
import pathlib, shop
def test_it():
    assert shop.PRICE == 2
    assert pathlib.Path("data/large.bin").stat().st_size == 5 << 20
"""


@pytest.fixture
def connect(tmp_path):
    """Starts a worker whose working folder is `/`, and whose temporary files can be counted."""
    group = execnet.Group()
    scratch = tempfile.mkdtemp()
    yield lambda: serve_on(group.makegateway(f"popen//chdir=///env:TMPDIR={scratch}"))
    group.terminate(10)
    assert os.listdir(scratch) == []
    shutil.rmtree(scratch)


def test_a_code_base_travels_to_a_worker_that_lacks_it(write_task, connect, monkeypatch):
    folder = write_task(None, HIDDEN, {"repo/shop.py": "PRICE = 1\n"})
    (folder / "reference.patch").write_text(PATCH.format(2))
    (folder / "repo/data").mkdir()
    (folder / "repo/data/large.bin").write_bytes(bytes(5 << 20))
    task = load_task(folder)
    # A relative path leads to the code base from this process, and to nothing from the worker.
    monkeypatch.chdir(folder)
    task.repository = type(task.repository)("repo", task.repository.digest)
    with Engine(workers=[connect]) as engine:
        futures = [engine.submit(Job(task, PATCH.format(price))) for price in (2, 3)]
        assert [future.result().attempt.outcome for future in futures] == ["passed", "failed"]
