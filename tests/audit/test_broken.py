import pytest

from pytest_codebench.audit.broken import looks_broken
from pytest_codebench.records import Attempt, ModelInfo, Report, TestResult


def attempt(model, message):
    test = TestResult("test_hidden.py::test_a", "failed" if message else "passed", message)
    return Attempt(model, "t", 0, test.outcome, tests=[test])


@pytest.mark.parametrize(
    ("messages", "broken"),
    [
        ({"a": "assert 1 == 2", "b": "assert 1 == 2", "reference": None}, True),
        ({"a": "<X at 0x7f0000000001>", "b": "<X at 0x7f0000000002>"}, True),
        ({"a": "assert 1 == 2", "b": "assert 3 == 2"}, False),
        ({"a": "assert 1 == 2", "b": "assert 1 == 2", "c": None}, False),
        ({"a": "assert 1 == 2", "a+repair": "assert 1 == 2"}, False),
    ],
)
def test_all_models_must_fail_one_test_alike(messages, broken):
    attempts = [attempt(*item) for item in messages.items()]
    report = Report(models={model: ModelInfo() for model in messages}, attempts=attempts)
    assert list(looks_broken(report)) == ["t"] * broken


@pytest.mark.parametrize(("answers", "broken"), [("11", ["t"]), ("13", [])])
def test_all_models_must_give_a_case_one_answer(answers, broken):
    test = TestResult("cases_hidden.jsonl::case_1", "failed", "cases_hidden.jsonl:1: f(0)\n...")
    attempts = [
        Attempt(model, "t", 0, "failed", tests=[test], expected="2", actual=answer)
        for model, answer in zip("ab", answers, strict=True)
    ]
    report = Report(models={model: ModelInfo() for model in "ab"}, attempts=attempts)
    assert list(looks_broken(report)) == broken
