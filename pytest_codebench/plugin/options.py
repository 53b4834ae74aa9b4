"""The options about tasks, checks and results. Every pytest run loads this module."""

from __future__ import annotations

from argparse import ArgumentTypeError
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pytest


def add_options(group: pytest.OptionGroup) -> None:
    """Add them to pytest's, each as `--codebench-NAME`."""

    def add(name: str, metavar: str, help: str, **how: Any) -> None:
        group.addoption(f"--codebench-{name}", metavar=metavar, help=help, **how)

    def flag(name: str, help: str) -> None:
        group.addoption(f"--codebench-{name}", action="store_true", help=help)

    add("suite", "NAME|PATH|GIT-URL", "tasks from elsewhere (repeatable)", action="append")
    add("pick", "N", "a seeded sample of N tasks; your own stay beside a suite", type=_positive)
    add("shard", "I/N", "grade one of N disjoint parts, I from 1", type=_shard)
    add("checks", "LIST", "of hidden, public, oracle, security, scan, quality (default all)")
    add("require", "LIST", "checks that an item needs besides hidden, such as oracle,security")
    add("fail-under", "PERCENT", "exit 0 if every model's pass@1 reaches it", type=_percent)
    add("seed", "N", "fixes the oracle's examples and the bootstrap", type=int, default=0)
    formats = ".json, .html, .md, .tex, .svg, .pdf, .csv (attempts) or .stats.csv (statistics)"
    add("report", "PATH", f"a file that ends in {formats} (repeatable)", action="append")
    add("store", "DIR", "where replies and grades are kept (default .codebench)")
    add("python", "PATH", "an interpreter that already has what the tasks require")
    add("ray", "ADDRESS", "put the workers on this Ray cluster; -n says how many")
    flag("hide-tests", "leave the hidden tests out of the reports, for publishing")
    flag("split-only", "leave unscored the tasks that cannot run split")
    flag("unconfined", "go on even where this machine offers no sandbox")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    are_numbers = index.strip().isdecimal() and count.strip().isdecimal()
    if not are_numbers or not 1 <= int(index) <= int(count):
        raise ArgumentTypeError(f"must be I/N with I from 1 to N, such as 1/4, not {text!r}")
    return int(index), int(count)


def _percent(text: str) -> float:
    message = f"must be a percentage from 0 to 100, not {text!r}"
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        raise ArgumentTypeError(message) from None
    if not 0 <= value <= 100:
        raise ArgumentTypeError(message)
    return value
