"""Write the cases of a task of HumanEval+ or MBPP+, which EvalPlus publishes in one form.

A row has inputs but no expected values, so those are the reference's results. The base inputs
become the hidden cases, and those that EvalPlus added become the oracle.
"""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Options
from pytest_codebench.suite.cases import as_line
from pytest_codebench.suite.config import Limits, TaskConfig

# EvalPlus allows 4 GiB, a minute for all of a task's inputs, and for each a second or four times
# the reference's time. Twice that second leaves room for a slower machine than its authors'.
_LIMITS = Limits(cpu_seconds=2.0, memory_mb=4096)
_TOTAL_SECONDS = 60.0

# Once a reference has returned floats, EvalPlus keeps their tolerance for all later inputs, such as
# those that give a list of floats and integers. These are the tasks in which that can matter, each
# with the index of the added input from which it holds.
_TOLERANT_FROM = {
    "HumanEval": "20:0 30:304 33:137 34:5 37:13 42:3 58:41 62:331",
    "Mbpp": """93:0 106:81 108:6 161:16 227:2 257:3 282:3 308:4 441:1 447:6 470:1 560:60 572:10
        579:57 623:2 626:1 726:1 728:3 743:39 754:63 769:11 796:43""",
}
_FIRST_TOLERANT_BY_ID = {
    f"{benchmark}/{number}": int(index)
    for benchmark, pairs in _TOLERANT_FROM.items()
    for number, index in (pair.split(":") for pair in pairs.split())
}

# For each call, its arguments.
Inputs = list[list[Any]]


class Row(Struct):
    task_id: str | int
    prompt: str
    entry_point: str
    canonical_solution: str
    base_input: Inputs
    # One task of MBPP+ has `{}` for none.
    plus_input: Inputs | dict[str, None]
    atol: Annotated[float, Meta(ge=0, le=1e300)] = 0


class Rule(NamedTuple):
    """A task's own comparison, which is written into its checker as a function."""

    # The function's docstring.
    why: str
    # Its code, which has `actual`, `expected` and `arguments`, and returns whether all is well.
    body: str


def config(row: Row, task_id: str, license: str) -> TaskConfig:
    return TaskConfig(
        id=task_id,
        entry_points=[namespace.identifier(row.entry_point)],
        expected_from_reference=True,
        total_cpu_seconds=_TOTAL_SECONDS,
        limits=_LIMITS,
        license=license,
    )


def check_files(row: Row, task_id: str, options: Options, rule: Rule | None) -> dict[str, str]:
    """The task's case files, and its checker."""
    if not row.base_input:
        raise ValueError("`base_input` is empty")
    files = {"plus_comparison.py": _comparison_source(), "checker.py": _checker(row, rule)}
    base = [as_line({"args": arguments}) for arguments in row.base_input]
    if options.split_tests and len(base) > 1:
        files["cases_hidden.jsonl"] = "".join(base[::2])
        files["cases_public.jsonl"] = "".join(base[1::2])
    else:
        files["cases_hidden.jsonl"] = "".join(base)
    if row.plus_input:
        files["cases_oracle.jsonl"] = "".join(map(as_line, _added_cases(row, task_id)))
    return files


def _added_cases(row: Row, task_id: str) -> list[dict[str, Any]]:
    cases: list[dict[str, Any]] = [{"args": arguments} for arguments in row.plus_input]
    for case in cases[_FIRST_TOLERANT_BY_ID.get(task_id, len(cases)) :]:
        case["after_floats"] = True
    return cases


@cache
def _comparison_source() -> str:
    return Path(__file__).with_name("plus_comparison.py").read_text(encoding="utf-8")


def _checker(row: Row, rule: Rule | None) -> str:
    arguments = ["case", "got"]
    if row.atol:
        arguments.append(f"atol={row.atol!r}")
    if rule:
        arguments.append("rule=rule")
    return namespace.joined(
        "from plus_comparison import agrees",
        _rule_function(rule),
        f"def check(case, got):\n    return agrees({', '.join(arguments)})",
    )


def _rule_function(rule: Rule | None) -> str:
    if rule is None:
        return ""
    body = "".join(f"    {line}\n" for line in rule.body.splitlines())
    return f'def rule(actual, expected, arguments):\n    """{rule.why}"""\n{body}'
