"""What an attempt took, as measures for paired tests."""

from pytest_codebench.records import Attempt
from pytest_codebench.stats.grouping import Measure, passed


def _seconds(attempt: Attempt) -> float | None:
    return attempt.usage.seconds if attempt.usage else None


def _tokens(attempt: Attempt) -> int | None:
    usage = attempt.usage
    if usage is None or usage.input_tokens is None or usage.output_tokens is None:
        return None
    return usage.input_tokens + usage.output_tokens


def _cost(attempt: Attempt) -> float | None:
    return attempt.usage.cost if attempt.usage else None


def _steps(attempt: Attempt) -> int | None:
    return attempt.usage.steps if attempt.usage else None


def _if_solved(measure: Measure) -> Measure:
    """Giving up is cheap, so two configurations are also compared where both succeeded."""
    return lambda attempt: measure(attempt) if passed(attempt) else None


MEASURES: dict[str, Measure] = {
    "seconds": _seconds,
    "tokens": _tokens,
    "cost": _cost,
    "steps": _steps,
    "cost_solved": _if_solved(_cost),
    "steps_solved": _if_solved(_steps),
}
