"""HumanEval: openai/human-eval, `data/HumanEval.jsonl.gz`."""

import ast
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options, completion_spec, published_id
from pytest_codebench.importers.sources import from_rows
from pytest_codebench.importers.splitting import dealt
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
    return Draft(config, files | dealt(_tests(row.test, reference, name), options, _assertions))


def _tests(test: str, reference: str, name: str) -> str:
    if "check" not in namespace.bound(test):
        raise ValueError("`test` does not define `check`")
    needed = namespace.free(test)
    # The prompt's helpers come from the task, so that a candidate cannot redefine them.
    helpers = namespace.source_of(reference, namespace.providers(reference, needed, but=[name]))
    by_name = f"from solution import {name}" if name in needed else ""
    run = f"def test_check(solution):\n    check(solution.{name})"
    return namespace.joined(by_name, helpers, test, run)


def _assertions(tree: ast.Module) -> list[ast.stmt]:
    """The statements of `check` that assert something of the candidate."""
    check = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == "check"][-1]
    return [
        statement
        for statement in check.body
        if not isinstance(statement, ast.FunctionDef)
        and any(
            isinstance(node, ast.Assert) and not isinstance(node.test, ast.Constant)
            for node in ast.walk(statement)
        )
    ]
