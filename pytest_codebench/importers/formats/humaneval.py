"""HumanEval: openai/human-eval, `data/HumanEval.jsonl.gz`."""

import ast
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options, completion_spec, published_id
from pytest_codebench.importers.sources import from_rows
from pytest_codebench.importers.splitting import files_of_tests
from pytest_codebench.suite.config import Limits, TaskConfig

# human-eval allows a program 3 seconds by the clock, whether it computes or sleeps.
_LIMITS = Limits(cpu_seconds=3.0, idle_seconds=3.0)


class Row(Struct):
    task_id: str | int
    prompt: str
    entry_point: str
    canonical_solution: str
    test: str


def read(source: Path, options: Options) -> Iterator[Draft]:
    return from_rows(source, Row, lambda row: _draft(row, options))


def _draft(row: Row, options: Options) -> Draft:
    name = namespace.identifier(row.entry_point)
    reference = row.prompt + row.canonical_solution
    config = TaskConfig(
        id=published_id(row.task_id, "HumanEval"),
        entry_points=[name],
        limits=_LIMITS,
        license="MIT (OpenAI)",
    )
    files = {
        "spec.md": completion_spec(row.prompt, f"function `{name}`"),
        "starter.py": row.prompt,
        "reference.py": reference,
    }
    tests = _tests(row.test, reference, name)
    return Draft(config, files | files_of_tests(tests, options, find_tests=_assertions))


def _tests(test: str, reference: str, name: str) -> str:
    """A test module that calls the row's `check(candidate)` on the function `name`."""
    if "check" not in namespace.bound_names(test):
        raise ValueError("`test` does not define `check`")
    needed = namespace.free_names(test)
    # The prompt's helpers come from the task, so that a candidate cannot redefine them.
    helpers = namespace.source_of(
        reference, namespace.statements_for(reference, needed, but=[name])
    )
    # A few checks call the function by its name, as well as through their parameter.
    imports = f"from solution import {name}" if name in needed else ""
    run = f"def test_check(solution):\n    check(solution.{name})"
    return namespace.joined(imports, helpers, test, run)


def _assertions(tree: ast.Module) -> list[ast.stmt]:
    """The statements of `check` that count as tests, for `--split-tests`."""
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    return [statement for statement in functions["check"].body if _asserts_something(statement)]


def _asserts_something(statement: ast.stmt) -> bool:
    """False for a helper function, which both files need, and for HumanEval's `assert True`."""
    if isinstance(statement, ast.FunctionDef):
        return False
    assertions = [node for node in ast.walk(statement) if isinstance(node, ast.Assert)]
    return any(not isinstance(assertion.test, ast.Constant) for assertion in assertions)
