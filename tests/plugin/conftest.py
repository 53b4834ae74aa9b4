import json

import pytest


@pytest.fixture
def project(pytester, write_task):
    """A project with three tasks, of which `samples.jsonl` passes five of six attempts."""
    for name, category in ("one", "text"), ("two", "web"), ("three", "web"):
        more = {"task.toml": f"category = '{category}'\ncwe = [{len(name)}]"}
        hidden = f"from solution import f\ndef test_it(): assert f() == '{name}'"
        write_task(f"def f(): return '{name}'", hidden, more, pytester.path / "tasks" / name)
    answers = ["one", "one", "two", "two", "three", "four"]
    tasks = ["one", "one", "two", "two", "three", "three"]
    rows = [
        {"task_id": task, "solution": f"def f(): return '{answer}'  # {number}"}
        for number, (task, answer) in enumerate(zip(tasks, answers, strict=True))
    ]
    (pytester.path / "samples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return pytester


@pytest.fixture
def run(project):
    """Runs pytest on the samples. The result has the `report`, if one was written."""

    def run(*options, model="samples.jsonl"):
        report = project.path / "out.json"
        report.unlink(missing_ok=True)
        fixed = [
            f"--codebench-model={model}",
            "--codebench-checks=hidden",
            f"--codebench-report={report}",
        ]
        result = project.runpytest_subprocess(*fixed, *options)
        result.report = json.loads(report.read_text()) if report.exists() else None
        return result

    return run
