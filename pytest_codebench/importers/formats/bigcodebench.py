"""BigCodeBench: its JSON Lines file, with the complete or the instruct prompts."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options, completion_spec, published_id
from pytest_codebench.importers.formats.bigcodebench_faults import known_fault
from pytest_codebench.importers.pasted import borrowed_imports, detach
from pytest_codebench.importers.requirements import requirements
from pytest_codebench.importers.sources import from_rows
from pytest_codebench.importers.splitting import dealt, without
from pytest_codebench.suite.config import Limits, TaskConfig

# BigCodeBench allows a task 240 s, whether it computes or waits.
_LIMITS = Limits(cpu_seconds=240.0, idle_seconds=240.0, memory_mb=8192, processes=512)
_SOCKETS = re.compile(r"\.bind\(|\.connect\(\(|HTTPServer\(")


class Row(Struct):
    task_id: str | int
    complete_prompt: str
    instruct_prompt: str
    code_prompt: str
    canonical_solution: str
    test: str
    entry_point: str


def read(source: Path, options: Options) -> Iterator[Draft]:
    return from_rows(source, Row, lambda row: _draft(row, options))


def _draft(row: Row, options: Options) -> Draft:
    name = namespace.identifier(row.entry_point)
    published = row.complete_prompt + row.canonical_solution
    borrowed = borrowed_imports(row.test, published)
    reference = borrowed + published + _rebound(row.test, published)
    starter = borrowed + (row.code_prompt if options.instruct else row.complete_prompt)
    tests = detach(_graded_cases(row.test), published, name)
    needs = requirements(reference, tests)
    task_id = published_id(row.task_id, "BigCodeBench")
    config = TaskConfig(
        id=task_id,
        tags=[] if needs else ["stdlib"],
        entry_points=[name],
        requires=needs,
        network="loopback" if _SOCKETS.search(reference + tests) else "none",
        limits=_LIMITS,
        license="Apache-2.0 (BigCode)",
        broken=known_fault(task_id, asdict(row)),
    )
    spec = completion_spec(starter, f"function `{name}`")
    files = {
        "spec.md": row.instruct_prompt + "\n" if options.instruct else spec,
        "starter.py": starter,
        "reference.py": reference,
    }
    return Draft(config, files | dealt(tests, options))


def _graded_cases(tests: str) -> str:
    """BigCodeBench runs the class `TestCases` and no other."""
    tree, used = namespace.parse(tests), namespace.used(tests)
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    if classes.pop("TestCases", None) is None:
        raise ValueError("`test` has no class TestCases")
    return without(tests, tree, [node for name, node in classes.items() if name not in used])


def _rebound(tests: str, program: str) -> str:
    """The tests' `import datetime`, where it replaces the program's `from datetime import ...`."""
    members = {
        alias.name
        for node in namespace.parse(program).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.name == node.module and not alias.asname
    }
    modules = {
        alias.name
        for node in namespace.parse(tests).body
        if isinstance(node, ast.Import)
        for alias in node.names
        if not alias.asname
    }
    return "".join(f"\n\nimport {name}\n" for name in sorted(members & modules))
