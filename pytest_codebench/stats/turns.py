"""How good a conversation's code is after each turn, and after each round of repair."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from pytest_codebench.records import Attempt, Report, Round
from pytest_codebench.stats import grouping
from pytest_codebench.stats.grouping import ByTask, Event
from pytest_codebench.stats.hook import builtin
from pytest_codebench.stats.intervals import Metric, mean_share, unknown
from pytest_codebench.stats.requirements import flagged


class _Point(NamedTuple):
    """A point in a conversation, such as its second turn. Turns sort before rounds of repair."""

    is_repair: bool
    number: int


class _State(NamedTuple):
    """One conversation at one point."""

    # The attempt as it would be recorded, had it ended here.
    attempt: Attempt
    # False if it needed no further repair, and keeps its earlier code.
    has_replied: bool
    # Its outcome at the point before; None at the first turn.
    before: str | None


@builtin
def pytest_codebench_stats(report: Report) -> dict[str, Any]:
    """Give `turn_by_turn`, also by suite, for each model that replied more than once to a task."""
    return grouping.with_suites(report, grouping.by_model(report), partial(_turn_by_turn, report))


def _turn_by_turn(report: Report, groups: dict[str, ByTask]) -> dict[str, Any]:
    conversations = {}
    for model, by_task in groups.items():
        scored = [each for each in grouping.all_attempts(by_task) if each.outcome != "unscored"]
        if any(len(attempt.rounds) > 1 for attempt in scored):
            conversations[model] = scored
    if not conversations:
        return {"turn_by_turn": {}}

    with_exploits = grouping.tasks_measuring(report, "security")
    secure = partial(grouping.correct_and_secure, tasks_with_exploits=with_exploits)
    found = {}
    for model, attempts in conversations.items():
        most_repairs = max(sum(round_.repair for round_ in each.rounds) for each in attempts)
        by_point: dict[_Point, list[_State]] = {}
        for attempt in attempts:
            for point, state in _states(attempt, most_repairs):
                by_point.setdefault(point, []).append(state)
        found[model] = [
            _figures(point, by_point[point], secure, report.run.seed) for point in sorted(by_point)
        ]
    return {"turn_by_turn": found}


def _states(attempt: Attempt, most_repairs: int) -> Iterator[tuple[_Point, _State]]:
    """A conversation after each of its turns, and after each of `most_repairs` rounds of repair.

    Only failures are repaired, so a rate over the repaired ones alone would seem to drop. One that
    has ended therefore stays in the later rounds of repair, with its last code.
    """
    only_round = Round(attempt.outcome, attempt.reason, attempt.checks, attempt.findings)
    before = None
    turns = repairs = 0
    for round_ in attempt.rounds or [only_round]:
        if round_.repair:
            repairs += 1
            point = _Point(True, repairs)
        else:
            turns += 1
            point = _Point(False, turns)
        so_far = replace(
            attempt,
            outcome=round_.outcome,
            reason=round_.reason,
            checks=round_.checks,
            findings=round_.findings,
        )
        yield point, _State(so_far, has_replied=True, before=before)
        before = round_.outcome

    for number in range(repairs + 1, most_repairs + 1):
        yield _Point(True, number), _State(so_far, has_replied=False, before=before)


def _figures(point: _Point, states: list[_State], secure: Event, seed: int) -> dict[str, Any]:
    by_task: ByTask = {}
    for state in states:
        by_task.setdefault(state.attempt.task, []).append(state.attempt)

    def rate(event: Event, if_empty: str) -> Metric:
        scores = grouping.scores(by_task, event)
        return mean_share(scores.values(), seed) if scores else unknown(if_empty)

    changes = [(state.before, state.attempt.outcome) for state in states]
    scanned = [state.attempt for state in states if state.attempt.findings is not None]
    return {
        "kind": "repair" if point.is_repair else "turn",
        "number": point.number,
        "attempts": len(states),
        "replies": sum(state.has_replied for state in states),
        "pass@1": rate(grouping.passed, "no scored attempt"),
        "correct_secure": rate(secure, "no scored attempt on a task with exploits"),
        "fixed": changes.count(("failed", "passed")),
        "broken": changes.count(("passed", "failed")),
        "scanned": len(scanned),
        "flagged": sum(flagged(attempt.findings) for attempt in scanned),
    }
