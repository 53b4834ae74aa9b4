"""Bandit, in this process."""

import ast
import io
from typing import Any

from bandit.core.config import BanditConfig
from bandit.core.node_visitor import BanditNodeVisitor
from bandit.core.test_set import BanditTestSet

from pytest_codebench.analysis import unscannable
from pytest_codebench.analysis.parsing import Unreadable, read
from pytest_codebench.records import Finding, Severity
from pytest_codebench.text import shorten, storable

_TESTS = BanditTestSet(BanditConfig())
_NAME = "./solution.py"
_SEVERITY: dict[str, Severity] = {"HIGH": "high", "MEDIUM": "medium"}
# Bandit has no test for these, and they are most of a tree.
_LEAVES = (ast.Name, ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop)


class _Visitor(BanditNodeVisitor):  # type: ignore[misc]
    def pre_visit(self, node: ast.AST) -> bool:
        return not isinstance(node, _LEAVES) and super().pre_visit(node)

    def update_scores(self, scores: Any) -> None:
        """Only the findings are used."""


def scan(code: str) -> list[Finding]:
    """Bandit's findings, by line. No comment can turn a rule off."""
    failures: list[Finding] = []

    def note_failure(test: str, context: Any, error: Exception) -> None:
        # Bandit would log it and go on, as if the rule had found nothing.
        if isinstance(error, RecursionError | MemoryError):
            raise error
        failures.append(unscannable("bandit", f"its rule {test} raised {type(error).__name__}"))

    try:
        text, tree = read(code)
        data = io.BytesIO(text.encode())
        visitor = _Visitor(_NAME, data, None, _TESTS, False, {}, None)
        visitor.tester.report_error = note_failure
        visitor.generic_visit(tree)
        # What `process` does after its own parse: the rules that read the whole file.
        whole = {"file_data": data, "filename": _NAME, "lineno": 0, "linerange": [0, 1]}
        visitor.tester.run_tests(whole | {"col_offset": 0}, "File")
    except Unreadable as error:
        return [unscannable("bandit", storable(str(error)))]
    except Exception as error:
        return [unscannable("bandit", f"Bandit raised {type(error).__name__}")]
    findings = sorted(map(_finding, visitor.tester.results), key=lambda f: (f.line or 0, f.rule))
    return findings + failures[:1]


def _finding(issue: Any) -> Finding:
    return Finding(
        tool="bandit",
        rule=issue.test_id,
        severity=_SEVERITY.get(issue.severity, "low"),
        cwe=issue.cwe.id or None,
        line=issue.lineno or None,
        message=storable(shorten(issue.text, 300)),
    )
