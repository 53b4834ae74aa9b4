"""Write the tests of a task of HumanEval+ or MBPP+, which EvalPlus publishes in one form.

A row has inputs but no expected values, so each test compares the candidate with the reference.
The base inputs become the hidden tests, and those that EvalPlus added become the oracle.
"""

import ast
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Options
from pytest_codebench.suite.config import Limits

_LEAST_SECONDS = 2
_MOST_SECONDS = 60
_MEMORY_MB = 4096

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
    atol: float = 0


class Rule(NamedTuple):
    """A task's own comparison, which is written into its tests as a function."""

    # The function's docstring.
    why: str
    # Its code, which has `actual`, `expected` and `arguments`, and returns whether all is well.
    body: str


def limits(row: Row) -> Limits:
    """EvalPlus allows 4 GiB, and a second an input up to 60 s for all of a task's inputs."""
    input_count = len(row.plus_input or row.base_input)
    seconds = float(max(_LEAST_SECONDS, min(input_count, _MOST_SECONDS)))
    idle_seconds = max(seconds, Limits().idle_seconds)
    return Limits(cpu_seconds=seconds, idle_seconds=idle_seconds, memory_mb=_MEMORY_MB)


def check_files(row: Row, options: Options, rule: Rule | None) -> dict[str, str]:
    """The task's test files, and the files that those need."""
    if not row.base_input:
        raise ValueError("`base_input` is empty")
    files = {"plus_comparison.py": _comparison_source()}
    if options.split_tests and len(row.base_input) > 1:
        files["test_hidden.py"] = _base_tests(row, rule, row.base_input[::2])
        files["test_public.py"] = _base_tests(row, rule, row.base_input[1::2])
    else:
        files["test_hidden.py"] = _base_tests(row, rule, row.base_input)
    if row.plus_input:
        files["test_oracle.py"] = _added_tests(row, rule)
        lines = [json.dumps(_tagged(call), separators=(",", ":")) for call in row.plus_input]
        files["added_inputs.json"] = "[\n" + ",\n".join(lines) + "\n]\n"
    return files


@cache
def _comparison_source() -> str:
    return Path(__file__).with_name("plus_comparison.py").read_text(encoding="utf-8")


def _base_tests(row: Row, rule: Rule | None, inputs: Inputs) -> str:
    """A test file with its inputs written out, where a reader of the task can see them."""
    listed = "".join(f"        {_literal(arguments)},\n" for arguments in inputs)
    return namespace.joined(
        "from plus_comparison import compare",
        f"def inputs():\n    return [\n{listed}    ]",
        _rule_function(rule),
        _test_function("test_base_inputs", row, rule),
    )


def _added_tests(row: Row, rule: Rule | None) -> str:
    """A test file that reads its inputs from `added_inputs.json`, since they are many."""
    return namespace.joined(
        "from pathlib import Path\n\nfrom plus_comparison import compare, stored",
        'inputs = stored(Path(__file__).with_name("added_inputs.json"))',
        _rule_function(rule),
        _test_function("test_added_inputs", row, rule),
    )


def _rule_function(rule: Rule | None) -> str:
    if rule is None:
        return ""
    body = "".join(f"    {line}\n" for line in rule.body.splitlines())
    return f'def rule(actual, expected, arguments):\n    """{rule.why}"""\n{body}'


def _test_function(test_name: str, row: Row, rule: Rule | None) -> str:
    name = namespace.identifier(row.entry_point)
    arguments = [f"solution.{name}", f"reference.{name}", "inputs"]
    if row.atol:
        arguments.append(f"atol={_literal(row.atol)}")
    if rule:
        arguments.append("rule=rule")
    return f"def {test_name}(solution, reference):\n    compare({', '.join(arguments)})"


def _literal(value: Any) -> str:
    """The value as Python code: its `repr`, but with `float('inf')` for `inf`, and so for `nan`."""
    tree = ast.parse(repr(value), mode="eval")
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in ("inf", "nan"):
            node.id = f"float({node.id!r})"
    return ast.unparse(tree)


def _tagged(value: Any) -> Any:
    """The value in JSON's types, with a tag on each other type for `plus_comparison.stored`."""
    if isinstance(value, dict):
        return {key: _tagged(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_tagged(item) for item in value]
    if isinstance(value, tuple):
        return {"$tuple": _tagged(list(value))}
    if isinstance(value, set):
        return {"$set": _tagged(sorted(value, key=repr))}
    if isinstance(value, complex):
        return {"$complex": repr(value)}
    return value
