"""How a number is written, the same in every format."""

import re
from collections.abc import Iterable
from decimal import Decimal

from pytest_codebench.stats.intervals import Metric

# Stands for a figure that was not measured.
NONE = "-"
# Numbers in a name are padded to this many digits, to be sorted as text.
_SORTED_DIGITS = 12


def percent(metric: Metric | None) -> str:
    """A rate, as `77.3% [70.7, 82.7] n=185`, and then any attempts that could not be measured."""
    if not metric:
        return NONE
    text = NONE
    if metric.get("value") is not None:
        interval = _interval(metric, scale=100, style=".1f")
        text = f"{metric['value']:.1%}{interval}{size_of(metric)}"
    if metric.get("unmeasured"):
        text += f" ({metric['unmeasured']:,} unmeasured)"
    return text


def points(metric: Metric) -> str:
    """A difference of two rates, as `+9.7 [+4.5, +14.7]`."""
    if metric["value"] is None:
        return NONE
    # `z` writes a negative number that rounds to zero without its minus.
    style = "+z.1f"
    return f"{100 * metric['value']:{style}}{_interval(metric, scale=100, style=style)}"


def amount(metric: Metric, sign: str = "") -> str:
    """The mean of a measure, as `12.4 [10.1, 14.7]`. With `sign="+"`, each number is signed."""
    if metric["value"] is None:
        return NONE
    largest = max(abs(metric[key] or 0) for key in ("value", "low", "high"))
    style = f"{sign}z.{_decimal_places(largest)}f"
    return f"{metric['value']:{style}}{_interval(metric, scale=1, style=style)}"


def _decimal_places(size: float) -> int:
    """The smaller a number, the more decimal places it needs."""
    if size >= 1000:
        return 0
    if size >= 1 or size == 0:
        return 1
    if size >= 0.1:
        return 2
    return 4


def number(value: float | None, sign: str = "") -> str:
    """Three significant digits or more, never with an exponent."""
    if value is None:
        return NONE
    if abs(value) >= 100:
        return f"{value:{sign},.0f}"
    # `g` rounds to significant digits, and Decimal writes out the exponent that it may leave.
    rounded = Decimal(f"{value:.3g}")
    return f"{rounded:{sign}f}"


def p_value(p: float | None) -> str:
    if p is None:
        return NONE
    if p < 0.0001:
        return "<0.0001"
    if p < 0.1:
        return f"{p:.4f}"
    return f"{p:.2f}"


def listed(counts: dict[str, int], most: int | None = None) -> str:
    """Counts by label, as `12 assertion, 3 timeout`; with `most`, only the first so many."""
    shown = list(counts.items())[:most]
    return ", ".join(f"{count:,} {label}" for label, count in shown)


def joined(parts: Iterable[str], conjunction: str = "and") -> str:
    """One or more parts, as `a, b and c`."""
    *first, last = parts
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def with_numbers_padded(name: str) -> str:
    """A sort key that puts `HumanEval/2` before `HumanEval/10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(_SORTED_DIGITS), name)


def plural(count: int, noun: str) -> str:
    """As `1 task`, `1,200 tasks` or `2 passes`."""
    if count == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def size_of(metric: Metric) -> str:
    """As ` n=185`, to follow a figure."""
    return f" n={metric['n']:,}" if metric.get("n") else ""


def _interval(metric: Metric, scale: int, style: str) -> str:
    """As ` [70.7, 82.7]`, to follow a figure; empty if the figure has no interval."""
    if metric.get("low") is None or metric.get("high") is None:
        return ""
    return f" [{scale * metric['low']:{style}}, {scale * metric['high']:{style}}]"
