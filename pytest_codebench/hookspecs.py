"""The hooks that a `conftest.py` or a plugin may implement. All are called in the controller."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pluggy import HookspecMarker

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from pathlib import Path

    from pytest_codebench.records import Attempt, Finding, Message, Report

hookspec = HookspecMarker("pytest")


@hookspec
def pytest_codebench_stats(report: Report) -> dict[str, Any] | None:
    """Return statistics. The report's `stats` is the deep merge of all that are returned."""


@hookspec
def pytest_codebench_attempt(attempt: Attempt) -> None:
    """Observe an attempt as it finishes."""


@hookspec(firstresult=True)
def pytest_codebench_source(source: str) -> Callable[[list[Message]], str] | None:
    """Offer a model: a function from a conversation to a reply, or None if it is not yours."""


@hookspec
def pytest_codebench_scan(programs: Mapping[str, str]) -> Mapping[str, list[Finding]] | None:
    """Scan the run's distinct programs and references, by key, and return findings by key."""


@hookspec(firstresult=True)
def pytest_codebench_import(format: str, source: Path, dest: Path) -> bool | None:
    """Write task folders under `dest` and return True, or return None if `format` is not yours."""
