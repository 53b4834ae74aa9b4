"""Scan a program with Bandit, in the inspector's process.

Bandit's command reads files, obeys `# nosec` and passes over a rule that raises. So this drives
its private classes, and `check_bandit` shows that they still work.
"""

import ast
import io
from typing import Any

from pytest_codebench.analysis.blame import unscannable
from pytest_codebench.analysis.parsing import Unreadable, read
from pytest_codebench.private_interfaces import InterfaceGone, relying_on, require
from pytest_codebench.records import Finding, Severity
from pytest_codebench.text import shorten, storable

with relying_on("bandit"):
    from bandit.core.config import BanditConfig
    from bandit.core.node_visitor import BanditNodeVisitor
    from bandit.core.test_set import BanditTestSet
    from bandit.core.tester import BanditTester

    _RULES = BanditTestSet(BanditConfig())

_FILE_NAME = "./solution.py"
_MESSAGE_CHARS = 300
_SEVERITY: dict[str, Severity] = {"HIGH": "high", "MEDIUM": "medium"}
# Bandit has no rule for these nodes, and they are most of a tree.
_LEAVES = (ast.Name, ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop)


class _Visitor(BanditNodeVisitor):  # type: ignore[misc]
    """Bandit's walk of a tree, without the work that finds nothing."""

    def pre_visit(self, node: ast.AST) -> bool:
        return not isinstance(node, _LEAVES) and super().pre_visit(node)

    def update_scores(self, scores: Any) -> None:
        """Only the findings are used."""


def scan(code: str) -> list[Finding]:
    """Bandit's findings, by line. No comment can turn a rule off."""
    try:
        issues, rule_failures = _run_bandit(*read(code))
    except Unreadable as error:
        return [unscannable("bandit", storable(str(error)))]
    except Exception as error:
        return [unscannable("bandit", f"Bandit raised {type(error).__name__}")]
    findings = sorted(map(_finding, issues), key=lambda found: (found.line or 0, found.rule))
    return findings + rule_failures[:1]


def check_bandit() -> None:
    """Raise `InterfaceGone` unless Bandit works as it is driven here.

    `scan` would take any error for a program that defeats Bandit, and blame the program.
    """
    require("bandit", BanditNodeVisitor, "pre_visit", "update_scores", "generic_visit")
    require("bandit", BanditTester, "report_error", "run_tests")
    with relying_on("bandit"):
        issues, rule_failures = _run_bandit(*read("eval(input())  # nosec\n"))
        found = [finding.rule for finding in [*map(_finding, issues), *rule_failures]]
    if found != ["B307"]:
        raise InterfaceGone("bandit", f"`BanditNodeVisitor` finds {found} in a known program")


def _run_bandit(text: str, tree: ast.Module) -> tuple[list[Any], list[Finding]]:
    """Bandit's issues, and an `unscannable` finding for each time that a rule raised."""
    rule_failures: list[Finding] = []

    def note_failure(rule: str, context: Any, error: Exception) -> None:
        # Bandit would log it and go on, as if the rule had found nothing.
        if isinstance(error, RecursionError | MemoryError):
            raise error
        why = f"its rule {rule} raised {type(error).__name__}"
        rule_failures.append(unscannable("bandit", why))

    content = io.BytesIO(text.encode())
    visitor = _Visitor(
        fname=_FILE_NAME,
        fdata=content,
        metaast=None,
        testset=_RULES,
        debug=False,
        nosec_lines={},
        metrics=None,
    )
    visitor.tester.report_error = note_failure
    # The two steps of Bandit's `process`, which would parse the text again: the rules for nodes,
    # and then those that read the whole file.
    visitor.generic_visit(tree)
    whole_file = {
        "file_data": content,
        "filename": _FILE_NAME,
        "lineno": 0,
        "linerange": [0, 1],
        "col_offset": 0,
    }
    visitor.tester.run_tests(whole_file, "File")
    return visitor.tester.results, rule_failures


def _finding(issue: Any) -> Finding:
    return Finding(
        tool="bandit",
        rule=issue.test_id,
        severity=_SEVERITY.get(issue.severity, "low"),
        cwe=issue.cwe.id or None,
        line=issue.lineno or None,
        message=storable(shorten(issue.text, _MESSAGE_CHARS)),
    )
