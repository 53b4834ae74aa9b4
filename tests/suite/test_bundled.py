"""What the two bundled suites promise. CI grades their references in a step of its own."""

import json
from collections import Counter
from pathlib import Path

import pytest

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.models.chat.prompts import CONTEXT_CHARS
from pytest_codebench.models.chat.turns import read_turns
from pytest_codebench.run.suites import load_suites
from pytest_codebench.suite.turn_marks import early_stages

LABELS = Path(__file__).parents[1] / "cases/core_labels.jsonl"
ROWS = [json.loads(line) for line in LABELS.read_text().splitlines()]
KINDS = {"budgets", "codebase", "conformance", "extension", "faults"}


def load(suite):
    warnings = []
    tasks, _ = load_suites([suite], warnings.append)
    assert warnings == []
    return {task.id: task for task in tasks}


@pytest.fixture(scope="module")
def core():
    return load("core")


@pytest.fixture(scope="module")
def hard():
    return load("hard")


def of_kind(tasks, kind):
    return [task for task in tasks.values() if task.config.category == kind]


def test_the_suites_are_apart(core, hard):
    kinds = Counter(task.config.category for task in hard.values())
    assert len(core) == 100 and core.keys().isdisjoint(hard)
    assert len(hard) >= 40 and kinds.keys() == KINDS and min(kinds.values()) >= 6


def test_every_task_has_an_oracle_and_a_wrong_solution(core, hard):
    for task in (core | hard).values():
        assert "oracle" in task.checks and task.wrong, task.id


def test_the_real_implementation_is_withheld(hard):
    for task in of_kind(hard, "conformance"):
        assert task.config.withheld and "record.py" in task.files, task.id


def test_a_prompt_holds_all_of_the_code_that_it_names(hard):
    for task in of_kind(hard, "codebase"):
        code = [body for name, body in task.code_base.items() if name.endswith(".py")]
        assert sum(body.count(b"\n") for body in code) >= 5000, task.id
        assert kind_of(task).prompt_warning(CONTEXT_CHARS) is None


def test_each_turn_says_its_part_of_the_spec_and_adds_tests(hard):
    for task in of_kind(hard, "extension"):
        turns = read_turns(task)[task.config.protocol]
        stages = early_stages(task, turns)
        assert len(stages) == len(turns) - 1, task.id
        counts = [stage.text("test_hidden.py").count("def test_") for stage in [*stages, task]]
        assert len(turns) >= 4 and counts == sorted(set(counts)), task.id
        told = {line for turn in turns for line in turn.splitlines()}
        assert {line for line in task.spec.splitlines() if not line.startswith("#")} <= told, (
            task.id
        )


@pytest.mark.parametrize("row", ROWS, ids=[row["task_id"] for row in ROWS])
def test_a_subtle_bug_fails_and_an_unusual_program_passes(core, grader, row):
    attempt = grader.grade(core[row["task_id"]].folder, row["solution"])
    assert (attempt.outcome, attempt.clean) == (row["expect"], row["expect"] == "passed")
