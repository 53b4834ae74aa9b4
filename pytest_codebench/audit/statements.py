"""The coverage of a patch's statements, in a repository that has its own environment.

coverage.py need not be installed there, so the driver records lines, and no branch is measured.
"""

import ast
from collections.abc import Iterator

import msgspec

from pytest_codebench.audit.grades import first_failure
from pytest_codebench.audit.records import Coverage
from pytest_codebench.audit.references import Reference, parse_or_empty
from pytest_codebench.errors import Unscored
from pytest_codebench.grading.jobs import Job
from pytest_codebench.grading.runners.command_runner.runner import EXECUTED_LINES
from pytest_codebench.run.engine import Engine


def statement_coverage(reference: Reference, engine: Engine) -> Coverage | None:
    """None if the patch writes no statement. Raises `Unscored` if nothing comes back."""
    task, files = reference.task, reference.files
    if not files:
        return None
    graded = engine.submit(Job(task, task.reference or "", traced=tuple(files))).result()
    if EXECUTED_LINES not in graded.notes:
        raise Unscored(f"the tests could not be traced: {first_failure(graded.attempt, 'hidden')}")
    executed = msgspec.json.decode(graded.notes[EXECUTED_LINES], type=dict[str, set[int]])

    coverage = Coverage()
    for path, source in files.items():
        own_lines = reference.own_lines(path) or set()
        for lines in sorted(_statements(source), key=lambda lines: lines.start):
            if own_lines.isdisjoint(lines):
                continue
            coverage.total += 1
            if executed[path].isdisjoint(lines):
                coverage.missing.append(f"{path}:{lines.start}")
            else:
                coverage.covered += 1
    return coverage if coverage.total else None


def _statements(source: str) -> Iterator[range]:
    """The lines of each statement that runs, without those of the statements inside it."""
    for node in ast.walk(parse_or_empty(source)):
        if not isinstance(node, ast.stmt) or isinstance(node, ast.Global | ast.Nonlocal | ast.Try):
            continue
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        if isinstance(node, ast.AnnAssign) and node.value is None:
            continue
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        inner = [each.lineno for each in ast.walk(node) if isinstance(each, ast.stmt)][1:]
        last = min(inner) - 1 if inner else node.end_lineno or node.lineno
        yield range(first, max(last, node.lineno) + 1)
