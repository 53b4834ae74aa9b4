"""Every figure that a report holds for each model, by the name that `--metric` takes.

The figures come from the rates, the quality measures, the usage and the user's hooks. Each is given
the one shape of a `Metric`, so that a table, a CSV file or a plot need not know where it came from.
"""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeGuard

from pytest_codebench.report.figures import NONE, amount, number, percent, size_of
from pytest_codebench.report.headline import pass_rates
from pytest_codebench.report.table import Stats
from pytest_codebench.stats import added_by_hooks
from pytest_codebench.stats.added import is_built_in_rate
from pytest_codebench.stats.intervals import Metric
from pytest_codebench.text import shorten

# The rate that models are ranked by, where some of them lack some tasks.
ON_COMMON_TASKS = "pass@1_common"
# The rates that are also given after each turn of a conversation.
TURN_RATES = ("pass@1", "correct_secure")
# The paired tests of pass@1 stand for all of these.
RANKED_BY = frozenset({"pass@1", "pass@1_all", ON_COMMON_TASKS})
_LONGEST_TEXT = 120
# From this size on, a hook's number is written with an exponent.
_HUGE = 1e15


@dataclass
class Column:
    """One metric, with its figure for each model that has one."""

    name: str
    # A rate is a share between 0 and 1, and is shown in percent. A hook's figure is shown as it is.
    kind: Literal["rate", "quality", "usage", "hook"]
    by_model: dict[str, Metric] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        """Its name with its unit, for figures that are written without one."""
        return f"{self.name} (%)" if self.kind == "rate" else self.name

    def value(self, model: str) -> Any:
        return self.by_model.get(model, {}).get("value")

    def is_measured(self) -> bool:
        return any(self.value(model) is not None for model in self.by_model)

    def has_numbers(self) -> bool:
        return any(is_number(self.value(model)) for model in self.by_model)

    def text(self, model: str) -> str:
        """A model's figure, with its interval and `n` if it has them."""
        metric = self.by_model.get(model)
        if self.kind == "rate":
            return percent(metric)
        if metric is None or metric["value"] is None:
            return NONE
        if self.kind == "hook":
            return hook_text(metric)
        if has_interval(metric):
            return amount(metric) + size_of(metric)
        return number(metric["value"]) + size_of(metric)


def columns(stats: Stats) -> dict[str, Column]:
    """The metrics of a run's statistics, or of one suite's or group's part of them, by name."""
    found: dict[str, Column] = {}
    for model, metrics in stats["models"].items():
        for name, metric in metrics.items():
            if is_built_in_rate(name, metrics):
                found.setdefault(name, Column(name, "rate")).by_model[model] = metric

    board = stats.get("leaderboard")
    if board and board["uneven_tasks"]:
        found[ON_COMMON_TASKS] = Column(ON_COMMON_TASKS, "rate", board["models"])

    # A suite's part has neither quality nor usage.
    for model, measures in stats.get("quality", {}).get("models", {}).items():
        for name, metric in measures.items():
            found.setdefault(name, Column(name, "quality")).by_model[model] = metric
    for model, name, metric in _usage(stats):
        found.setdefault(name, Column(name, "usage")).by_model[model] = metric

    taken = {name for name, column in found.items() if column.is_measured()}
    from_hooks: dict[str, Column] = {}
    for owner, name, metric in _hook_figures(stats):
        if owner is None:
            continue
        if name in taken:
            name = f"{name}_hook"
        from_hooks.setdefault(name, Column(name, "hook")).by_model[owner] = metric
    return found | from_hooks


def of_whole_run(stats: Stats) -> dict[str, Metric]:
    """The figures from a user's hooks that belong to no one model, by name."""
    return {name: metric for model, name, metric in _hook_figures(stats) if model is None}


def usual_rates(stats: Stats) -> list[Column]:
    """The rates that a table for a paper shows unless others are asked for.

    These are pass@1, and every other main rate that was measured and says something more.
    """
    available = columns(stats)
    if "pass@1" not in available:
        return []
    first = available["pass@1"]
    chosen = [available[name] for name in pass_rates(stats["models"])]

    rates = [name for name, column in available.items() if column.kind == "rate"]
    values_of_k = sorted(int(name.removeprefix("pass^")) for name in rates if "^" in name)
    names = [ON_COMMON_TASKS, *(f"pass@{k}" for k in values_of_k if k > 1)]
    names += ["sgr", "overfit", "ssr", "correct_secure", "cir"]
    chosen += [available[name] for name in names if name in available]

    if any(map(available["refusal"].value, first.by_model)):
        chosen.append(available["refusal"])
    return [column for column in chosen if column is first or column.is_measured()]


def _usage(stats: Stats) -> Iterator[tuple[str, str, Metric]]:
    """The figures of tokens, time, cost and steps, each with its model and name."""
    for model, usage in stats.get("usage", {}).items():
        for name, summary in usage.items():
            if isinstance(summary, dict):
                yield model, name, {"value": summary["mean"], "n": summary["n"]}
                yield model, f"{name}_total", {"value": summary["total"], "n": summary["n"]}
            else:
                yield model, name, {"value": summary}


def _hook_figures(stats: Stats) -> Iterator[tuple[str | None, str, Metric]]:
    """Each figure that a hook added, with its model if it has one, and its name.

    A figure belongs to a model if one of the keys that lead to it is that model's name. The other
    keys, joined by dots, are its name: `{"time": {"a": {"max": 3}}}` gives `a` a `time.max`.
    """
    added = added_by_hooks(stats)
    for model, metrics in added.pop("models", {}).items():
        for keys, metric in _leaves(metrics, ()):
            yield model, ".".join(keys), metric

    for keys, metric in _leaves(added, ()):
        yield *_model_and_name(keys, stats["counts"]), metric


def _model_and_name(keys: tuple[str, ...], models: Collection[str]) -> tuple[str | None, str]:
    # The first key is looked at last, since a statistic may well be called as some model is.
    if len(keys) > 1:
        for position in (*range(1, len(keys)), 0):
            if keys[position] in models:
                return keys[position], ".".join(keys[:position] + keys[position + 1 :])
    return None, ".".join(keys)


def _leaves(data: Stats, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Metric]]:
    """Each value in nested dicts, with the keys that lead to it. A dict with a `value` is one."""
    for key, item in data.items():
        if not isinstance(item, dict):
            yield (*keys, key), {"value": item}
        elif "value" in item and not isinstance(item["value"], dict):
            metric, others = _split_metric(item)
            yield (*keys, key), metric
            yield from _leaves(others, (*keys, key))
        else:
            yield from _leaves(item, (*keys, key))


def _split_metric(item: Stats) -> tuple[Metric, Stats]:
    """The entries of a hook's dict that are as a built-in figure's are, and the others."""
    metric: Metric = {}
    others = {}
    for key, value in item.items():
        is_numeric_part = key in ("low", "high", "n", "unscored", "unmeasured")
        if key in ("value", "reason") or (is_numeric_part and is_number(value)):
            metric[key] = value
        elif value is not None:
            others[key] = value
    return metric, others


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def has_interval(metric: Metric) -> bool:
    return all(is_number(metric.get(key)) for key in ("value", "low", "high"))


def hook_text(metric: Metric) -> str:
    """A hook's figure, as `0.4242 [0.31, 0.55] n=20`. Its unit is unknown, so it is not scaled."""
    text = _hook_value(metric["value"])
    if has_interval(metric):
        text += f" [{_hook_value(metric['low'])}, {_hook_value(metric['high'])}]"
    return text if metric["value"] is None else text + size_of(metric)


def _hook_value(value: object) -> str:
    if value is None:
        return NONE
    if not is_number(value):
        return shorten(as_text(value), _LONGEST_TEXT)
    if isinstance(value, int):
        return shorten(f"{value:,}", _LONGEST_TEXT)
    if 100 <= abs(value) < _HUGE:
        return f"{value:,.2f}".rstrip("0").removesuffix(".")
    return f"{value:.4g}"


def as_text(value: object) -> str:
    """A hook's value or one of a task's metadata: a text as it is, and anything else as JSON."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
