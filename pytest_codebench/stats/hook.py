"""Merge the results of the hook `pytest_codebench_stats`.

A user's implementation may raise, or return what JSON cannot hold. Neither may cost the run its
report.
"""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Number
from typing import Any

import msgspec
from pluggy import HookImpl, HookimplMarker

from pytest_codebench.records import Report
from pytest_codebench.text import storable

# Marks a built-in implementation. It is called last and merged first, so a user's value wins.
builtin = HookimplMarker("pytest")(trylast=True)


def merge_results(results: Iterable[object]) -> dict[str, Any]:
    """Merge the implementations' dicts deeply. Where two have the same key, the later one wins."""
    stats: dict[str, Any] = {}
    for result in results:
        _merge(stats, _checked(result))
    return stats


def call_one_by_one(implementations: Iterable[HookImpl], report: Report) -> dict[str, Any]:
    """Merge the results of the implementations that work, and list the others under `errors`.

    This is the fallback after a call through pluggy has raised, which loses every result.
    """
    stats: dict[str, Any] = {}
    errors = []
    for implementation in implementations:
        if implementation.wrapper or implementation.hookwrapper:
            continue
        # pluggy lets an implementation leave out the hook's one argument.
        arguments = [report] if implementation.argnames else []
        try:
            _merge(stats, _checked(implementation.function(*arguments)))
        except Exception as error:
            message = f"{implementation.plugin_name}: {type(error).__name__}: {error}"
            errors.append(storable(message))
    if not errors:
        errors.append("a wrapper of the hook raised, and was left out")
    stats["errors"] = errors
    return stats


def _checked(result: object) -> dict[str, Any]:
    """One implementation's result, as a dict that JSON can hold."""
    if result is None:
        return {}
    if not isinstance(result, Mapping):
        raise TypeError(f"returned {type(result).__name__}; return a dict or None")
    plain: dict[str, Any] = _plain(result)
    return plain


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
        # `join` turns a subclass into a plain str, and does not call its `__str__`.
        return storable("".join(value))
    if isinstance(value, Mapping):
        return {storable(str(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return _plain(value.tolist())
    if isinstance(value, Number) and hasattr(value, "__float__"):
        return int(value) if isinstance(value, Integral) else _plain(float(value))
    return _plain(msgspec.to_builtins(value, enc_hook=str))
