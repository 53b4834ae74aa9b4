"""The figures behind the HTML report's funnel: what became of each model's scored attempts."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from pytest_codebench.attempts import outlines
from pytest_codebench.records import Report
from pytest_codebench.report import faults
from pytest_codebench.report.figures import plural

# The part of a bar for the passes against which nothing stands.
_NO_FAULT = "holds"
_WORDS = {_NO_FAULT: "passes with no warning"} | dict(reversed(faults.WORDS.items()))
# The checks that may raise a warning, as they are named in a sentence.
_FURTHER_CHECKS = {"oracle": "The oracle", "security": "Exploits", "scan": "Scanners"}


@dataclass
class Part:
    """A stretch of a bar. `start` and `width` are as the template writes them, as `62.50%`."""

    fault: str
    words: str
    count: int
    start: str
    width: str


@dataclass
class Row:
    """One model's scored attempts, each counted once, under the first of its faults."""

    model: str
    scored: int
    passed: int
    without_fault: int
    parts: list[Part]


@dataclass
class Funnel:
    rows: list[Row]
    # Sentences on how many tasks met each further check, since no warning may mean no check.
    coverage: list[str]


def make(report: Report, models: list[str], tasks: set[str] | None) -> Funnel | None:
    """The funnel on some tasks, or on all. None if it would only repeat the leaderboard."""
    first_faults: dict[str, Counter[str]] = defaultdict(Counter)
    passes: Counter[str] = Counter()
    scored_tasks: set[str] = set()
    tasks_by_check: dict[str, set[str]] = {check: set() for check in _FURTHER_CHECKS}
    for attempt in outlines(report):
        if attempt.outcome == "unscored" or (tasks is not None and attempt.task not in tasks):
            continue
        first, *_ = faults.of_attempt(attempt) or [_NO_FAULT]
        first_faults[attempt.model][first] += 1
        passes[attempt.model] += attempt.outcome == "passed"
        scored_tasks.add(attempt.task)
        for check in ("oracle", "security"):
            if attempt.checks.get(check) is not None:
                tasks_by_check[check].add(attempt.task)
        if attempt.findings is not None:
            tasks_by_check["scan"].add(attempt.task)

    seen = set().union(*first_faults.values())
    was_probed = tasks_by_check["oracle"] or tasks_by_check["security"]
    if seen <= {_NO_FAULT, "hidden"} and not was_probed:
        return None

    coverage = []
    for check, name in _FURTHER_CHECKS.items():
        count = len(tasks_by_check[check])
        if count:
            coverage.append(f"{name} ran on {count:,} of {plural(len(scored_tasks), 'task')}.")
        else:
            coverage.append(f"{name} did not run.")
    return Funnel([_row(model, first_faults[model], passes[model]) for model in models], coverage)


def _row(model: str, first_faults: Counter[str], passed: int) -> Row:
    scored = first_faults.total()
    parts = []
    before = 0
    for fault, words in _WORDS.items():
        count = first_faults[fault]
        if count:
            parts.append(
                Part(fault, words, count, f"{before / scored:.2%}", f"{count / scored:.2%}")
            )
            before += count
    return Row(model, scored, passed, first_faults[_NO_FAULT], parts)
