"""What HumanEval+ and MBPP+ share: the base inputs are hidden, and the added ones the oracle."""

import ast
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Options
from pytest_codebench.suite.config import Limits

_LEAST_SECONDS, _MOST_SECONDS = 2, 60


class Row(Struct):
    task_id: str | int
    prompt: str
    entry_point: str
    canonical_solution: str
    base_input: list[list[Any]]
    # One task of MBPP+ has `{}` for none.
    plus_input: list[list[Any]] | dict[str, None]
    atol: float = 0


class Rule(NamedTuple):
    """A task's own comparison: the body of a function of `actual`, `expected` and `arguments`."""

    why: str
    body: str


def limits(row: Row) -> Limits:
    """EvalPlus allows 4 GiB, and a second an input up to 60 s for all of a task's inputs."""
    inputs = len(row.plus_input or row.base_input)
    seconds = float(max(_LEAST_SECONDS, min(inputs, _MOST_SECONDS)))
    idle_seconds = max(seconds, Limits().idle_seconds)
    return Limits(cpu_seconds=seconds, idle_seconds=idle_seconds, memory_mb=4096)


def check_files(row: Row, options: Options, rule: Rule | None) -> dict[str, str]:
    if not row.base_input:
        raise ValueError("`base_input` is empty")
    split = options.split_tests and len(row.base_input) > 1
    base = {"hidden": row.base_input[:: 1 + split], "public": row.base_input[1::2] * split}
    files = {"plus_comparison.py": _comparison()}
    for check, inputs in base.items():
        if inputs:
            listed = "".join(f"        {_literal(arguments)},\n" for arguments in inputs)
            source = f"def inputs():\n    return [\n{listed}    ]"
            files[f"test_{check}.py"] = _test(row, rule, "base", "import compare", source)
    if row.plus_input:
        source = 'inputs = stored(Path(__file__).with_name("added_inputs.json"))'
        test = _test(row, rule, "added", "import compare, stored", source)
        files["test_oracle.py"] = f"from pathlib import Path\n\n{test}"
        rows = (json.dumps(_tagged(row), separators=(",", ":")) for row in row.plus_input)
        files["added_inputs.json"] = "[\n" + ",\n".join(rows) + "\n]\n"
    return files


@cache
def _comparison() -> str:
    return Path(__file__).with_name("plus_comparison.py").read_text(encoding="utf-8")


def _test(row: Row, rule: Rule | None, kind: str, imports: str, inputs: str) -> str:
    name = namespace.identifier(row.entry_point)
    settings = f", atol={_literal(row.atol)}" * bool(row.atol) + ", rule=rule" * bool(rule)
    special = ""
    if rule:
        body = "".join(f"    {line}\n" for line in rule.body.splitlines())
        special = f'def rule(actual, expected, arguments):\n    """{rule.why}"""\n{body}'
    test = (
        f"def test_{kind}_inputs(solution, reference):\n"
        f"    compare(solution.{name}, reference.{name}, inputs{settings})"
    )
    return namespace.joined(f"from plus_comparison {imports}", inputs, special, test)


def _literal(value: Any) -> str:
    """`repr`, but that infinity and NaN are written as expressions."""
    tree = ast.parse(repr(value), mode="eval")
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in ("inf", "nan"):
            node.id = f"float({node.id!r})"
    return ast.unparse(tree)


def _tagged(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tagged(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_tagged(item) for item in value]
    if isinstance(value, tuple):
        return {"$tuple": _tagged(list(value))}
    if isinstance(value, set):
        return {"$set": _tagged(sorted(value, key=repr))}
    return {"$complex": repr(value)} if isinstance(value, complex) else value
