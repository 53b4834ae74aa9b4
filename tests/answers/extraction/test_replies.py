"""Model-written replies of the kinds that models really send, each graded in the sandbox."""

import json
import shutil

from click.testing import CliRunner

from pytest_codebench.cli import main


def wrong_labels(grader, path, tasks):
    rows = [
        row for row in map(json.loads, path.read_text().splitlines()) if row["task_id"] in tasks
    ]
    assert rows
    outcomes = [grader.grade(tasks[row["task_id"]], reply=row["reply"]).outcome for row in rows]
    return [row["case"] for row, got in zip(rows, outcomes, strict=True) if got != row["expect"]]


def test_replies_to_a_task_without_a_starter(grader, cases, tmp_path):
    task = shutil.copytree(cases / "merge_ranges", tmp_path / "merge_ranges")
    (task / "test_oracle.py").unlink()
    assert wrong_labels(grader, cases / "replies/kinds.jsonl", {"merge_ranges": task}) == []


def test_replies_that_continue_a_starter(grader, cases, data, tmp_path):
    command = ["import", "humaneval", data / "tasks/HumanEval.jsonl.gz", tmp_path, "--no-check"]
    assert CliRunner().invoke(main, list(map(str, command))).exit_code == 0
    tasks = {f"HumanEval/{n}": tmp_path / f"HumanEval_{n}" for n in range(164)}
    assert wrong_labels(grader, cases / "replies/kinds.jsonl", tasks) == []


def test_example_code_is_dropped_only_from_a_reply(grader, cases):
    task = cases / "merge_ranges"
    code = (task / "reference.py").read_text() + "assert merge_ranges([])\n"
    attempt = grader.grade(task, reply=code)
    assert (attempt.outcome, attempt.flags) == ("passed", ["dropped: example code"])
    attempt = grader.grade(task, code)
    assert (attempt.outcome, attempt.flags, attempt.code) == ("failed", [], code)


def test_a_model_most_of_whose_replies_hold_no_code_is_named(pytester, cases):
    task = shutil.copytree(cases / "merge_ranges", pytester.path / "merge_ranges")
    code = (task / "reference.py").read_text()
    for name, answers in {"silent": 1, "sound": 2}.items():
        replies = [code] * answers + [f"<think>{code}"] * (3 - answers)
        rows = (json.dumps({"task_id": "merge_ranges", "reply": reply}) for reply in replies)
        (pytester.path / f"{name}.jsonl").write_text("\n".join(rows))
    models = ["--codebench-model=silent.jsonl", "--codebench-model=sound.jsonl"]
    printed = pytester.runpytest_subprocess(task, *models, "--codebench-checks=hidden").stdout.str()
    assert "silent: 2 of 3 replies hold no code" in printed
    assert printed.count("replies hold no code") == 1
