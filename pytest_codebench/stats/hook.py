"""Join the results of the statistics hook, whatever a user's implementation returns or raises."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Number
from typing import Any

import msgspec
from pluggy import HookImpl, HookimplMarker

from pytest_codebench.records import Report
from pytest_codebench.text import storable

# Last in the call is first in the merge, so a user's value replaces ours.
builtin = HookimplMarker("pytest")(trylast=True)


def merged(results: Iterable[object]) -> dict[str, Any]:
    stats: dict[str, Any] = {}
    for result in results:
        _merge(stats, _section(result))
    return stats


def call_each(implementations: Iterable[HookImpl], report: Report) -> dict[str, Any]:
    """Ask them one by one, and list under `errors` those that fail."""
    stats: dict[str, Any] = {}
    errors = []
    for each in implementations:
        if each.wrapper or each.hookwrapper:
            continue
        try:
            _merge(stats, _section(each.function(*[report for _ in each.argnames])))
        except Exception as error:
            errors.append(storable(f"{each.plugin_name}: {type(error).__name__}: {error}"))
    return stats | {"errors": errors or ["a wrapper of the hook raised, and was left out"]}


def _section(result: object) -> dict[str, Any]:
    if result is not None and not isinstance(result, Mapping):
        raise TypeError(f"returned {type(result).__name__}; return a dict or None")
    section: dict[str, Any] = _plain(result or {})
    return section


def _merge(into: dict[str, Any], new: dict[str, Any]) -> None:
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(into.get(key), dict):
            _merge(into[key], value)
        else:
            into[key] = value


def _plain(value: Any) -> Any:
    """A copy that JSON can hold: NaN and infinity become null, and unknown objects text."""
    if value is None or type(value) in (bool, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str):
        return storable("".join(value))
    if isinstance(value, Mapping):
        return {storable(str(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Number) and hasattr(value, "__float__"):
        return int(value) if isinstance(value, Integral) else _plain(float(value))
    return _plain(msgspec.to_builtins(value, enc_hook=str))
