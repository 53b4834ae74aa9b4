import json

import pytest

from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_tasks


@pytest.fixture
def imported(tmp_path, codebench):
    """Import rows or a clone, and return the tasks by id."""

    def imported(format, source, *options):
        if isinstance(source, list):
            (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, source)))
            source = tmp_path / "rows.jsonl"
        dest = tmp_path / "".join(["out", *options])
        result = codebench("import", format, source, dest, "--no-check", *options)
        assert result.exit_code == 0, result.output
        return {task.id: task for task in load_tasks([dest], bounded=True)}

    return imported


@pytest.fixture(scope="module")
def grade():

    def grade(task, code=None):
        job = Job(task, code or task.reference, checks=tuple(task.checks))
        return engine.submit(job).result().attempt

    with Engine(workers=1) as engine:
        yield grade
