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
from pytest_codebench.importers.splitting import files_of_tests
from pytest_codebench.suite.config import Limits, TaskConfig

# BigCodeBench allows a task 240 s, whether it computes or waits.
_LIMITS = Limits(cpu_seconds=240.0, idle_seconds=240.0, memory_mb=8192, processes=512)
# Code that listens or connects needs the loopback network.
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
    reference = borrowed + published + _overriding_imports(row.test, published)
    tests = detach(_graded_cases(row.test), published, name)

    if options.instruct:
        starter = borrowed + row.code_prompt
        spec = row.instruct_prompt + "\n"
    else:
        starter = borrowed + row.complete_prompt
        spec = completion_spec(starter, f"function `{name}`")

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
    files = {"spec.md": spec, "starter.py": starter, "reference.py": reference}
    return Draft(config, files | files_of_tests(tests, options))


def _graded_cases(tests: str) -> str:
    """The tests without their spare classes. BigCodeBench runs `TestCases` and no other."""
    tree = namespace.parse(tests)
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    if "TestCases" not in classes:
        raise ValueError("`test` has no class TestCases")
    needed = namespace.used_names(tests) | {"TestCases"}
    spare: list[ast.stmt] = [node for name, node in classes.items() if name not in needed]
    return namespace.without(tests, tree, spare)


def _overriding_imports(tests: str, program: str) -> str:
    """The tests' imports that change what a name of the program means, to be put below it.

    A program may say `from datetime import datetime`, and yet call `datetime.datetime.now()`. That
    works in BigCodeBench, where the tests' `import datetime` follows in the same file.
    """
    named_like_module = set()
    for node in namespace.parse(program).body:
        if isinstance(node, ast.ImportFrom) and node.module in _plain_names(node):
            named_like_module.add(node.module)

    modules: set[str] = set()
    for node in namespace.parse(tests).body:
        if isinstance(node, ast.Import):
            modules |= _plain_names(node)
    return "".join(f"\n\nimport {name}\n" for name in sorted(modules & named_like_module))


def _plain_names(statement: namespace.Import) -> set[str]:
    """The names that a statement imports with no `as`."""
    return {alias.name for alias in statement.names if not alias.asname}
