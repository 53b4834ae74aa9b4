import json

import pytest

from pytest_codebench import stats
from pytest_codebench.records import Attempt, ModelInfo, Report, TaskInfo

LETTERS = {
    "1": ("passed", None),
    "0": ("failed", "assertion"),
    "r": ("failed", "refused"),
    "m": ("unscored", "missing"),
    "p": ("unscored", "provider"),
    "b": ("unscored", "broken_task"),
    "h": ("unscored", "harness"),
}


@pytest.fixture
def build():
    """A report from `{"m": "110 0m1"}`: a word a task, a letter a sample, `-` for no attempt."""

    def build(results):
        report = Report(models={model: ModelInfo(f"{model}.jsonl") for model in results})
        for model, words in results.items():
            for index, word in enumerate(words.split()):
                report.tasks[f"t{index}"] = TaskInfo()
                for sample, letter in enumerate(word.strip("-")):
                    report.attempts.append(Attempt(model, f"t{index}", sample, *LETTERS[letter]))
        return report

    return build


@pytest.fixture
def compute(build):
    """The statistics of a report, or of `build`'s shorthand, as they come back from JSON."""

    def compute(report):
        found = stats.compute(build(report) if isinstance(report, dict) else report)
        return json.loads(json.dumps(found, allow_nan=False))

    return compute
