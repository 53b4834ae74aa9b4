"""How a number is written, the same in every format."""

from decimal import Decimal
from typing import Any

NONE = "-"


def percent(metric: dict[str, Any] | None) -> str:
    """As `77.3% [70.7, 82.7] n=185`, and then any attempts that could not be measured."""
    if not metric:
        return NONE
    text = NONE
    if metric.get("value") is not None:
        text = f"{metric['value']:.1%}{_interval(metric, 100, '.1f')}{size_of(metric)}"
    if metric.get("unmeasured"):
        text += f" ({metric['unmeasured']:,} unmeasured)"
    return text


def points(metric: dict[str, Any]) -> str:
    """A difference of two rates, as `+9.7 [+4.5, +14.7]`."""
    if metric["value"] is None:
        return NONE
    return f"{100 * metric['value']:+z.1f}{_interval(metric, 100, '+z.1f')}"


def amount(metric: dict[str, Any], sign: str = "") -> str:
    if metric["value"] is None:
        return NONE
    size = max(abs(metric[key] or 0) for key in ("value", "low", "high"))
    style = (
        f"{sign}z.{0 if size >= 1000 else 1 if size >= 1 or not size else 4 if size < 0.1 else 2}f"
    )
    return f"{metric['value']:{style}}{_interval(metric, 1, style)}"


def number(value: float | None, sign: str = "") -> str:
    """Three significant digits or more, never with an exponent."""
    if value is None:
        return NONE
    return f"{value:{sign},.0f}" if abs(value) >= 100 else f"{Decimal(f'{value:.3g}'):{sign}f}"


def p_value(p: float | None) -> str:
    if p is None:
        return NONE
    return "<0.0001" if p < 0.0001 else f"{p:.4f}" if p < 0.1 else f"{p:.2f}"


def listed(counts: dict[str, int], most: int | None = None) -> str:
    """As `12 assertion, 3 timeout`."""
    return ", ".join(f"{count:,} {label}" for label, count in list(counts.items())[:most])


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def size_of(metric: dict[str, Any]) -> str:
    """As ` n=185`, to follow a figure."""
    return f" n={metric['n']:,}" if metric.get("n") else ""


def _interval(metric: dict[str, Any], scale: int, style: str) -> str:
    if metric.get("low") is None or metric.get("high") is None:
        return ""
    return f" [{scale * metric['low']:{style}}, {scale * metric['high']:{style}}]"
