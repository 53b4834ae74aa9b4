"""Measure a program's size and complexity as radon does, and its style with flake8.

It runs in the inspector's process. flake8 has no public way to check a text in memory, so this
drives its private classes, and `check_flake8` shows that they still work.
"""

import ast
import io
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from radon.complexity import cc_visit_ast

from pytest_codebench.analysis.parsing import MAX_CHARACTERS, Unreadable, read
from pytest_codebench.private_interfaces import InterfaceGone, relying_on, require
from pytest_codebench.records import Quality

# The rules about blank lines and trailing spaces, which are also counted apart.
WHITESPACE = frozenset({"W291", "W293", "W391", "E303"})

_ARGUMENTS = ["--isolated", "--disable-noqa", "--max-line-length=120", "--extend-ignore=E203,W503"]
_FILE_NAME = "solution.py"
_LAYOUT = {tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


def _own_checks(plugins: list[Any]) -> list[Any]:
    """flake8's own checks only, so that a count does not depend on which plugins are installed."""
    return [loaded for loaded in plugins if loaded.plugin.package in ("pyflakes", "pycodestyle")]


with relying_on("flake8"):
    from flake8.checker import FileChecker
    from flake8.options.parse_args import parse_args
    from flake8.plugins.finder import Checkers
    from flake8.processor import FileProcessor
    from flake8.style_guide import Decision, DecisionEngine

    _PLUGINS, _OPTIONS = parse_args(_ARGUMENTS)
    _CHECKERS = Checkers(*map(_own_checks, _PLUGINS.checkers))
    _DECIDER = DecisionEngine(_OPTIONS)


def measure(code: str, lines: set[int] | None = None) -> Quality:
    """Measure a program, or only the statements, functions and violations that touch `lines`."""
    quality = Quality()
    if len(code) > MAX_CHARACTERS:
        return quality
    try:
        text, tree = read(code)
    except Unreadable:
        text, tree = code, None

    # Each tool gives up on some programs. Its measures then stay None, and the others stand.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        rules = [rule for rule, line in _violations(text, tree) if lines is None or line in lines]
        quality.style = len(rules)
        quality.style_whitespace = sum(rule in WHITESPACE for rule in rules)
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        quality.lloc = sum(count for span, count in _statements(text) if _touches(span, lines))
    if tree is not None:
        with suppress(Exception):
            if scores := _complexities(tree, lines):
                quality.cc_mean = round(sum(scores) / len(scores), 4)
                quality.cc_max = max(scores)
    return quality


def check_flake8() -> None:
    """Raise `InterfaceGone` unless flake8 works as it is driven here.

    `measure` would take any error for a program that flake8 gives up on, and say nothing.
    """
    require("flake8", FileProcessor, "build_ast", "noqa_line_for")
    require("flake8", FileChecker, "_make_processor", "run_checks")
    with relying_on("flake8"):
        found = _violations("import os  # noqa\nx=1\n", None)
    if sorted(found) != [("E225", 2), ("F401", 1)]:
        raise InterfaceGone("flake8", f"`FileChecker.run_checks` finds {found} in a known program")


def _touches(span: range, lines: set[int] | None) -> bool:
    return lines is None or not lines.isdisjoint(span)


def _complexities(tree: ast.Module, lines: set[int] | None) -> list[int]:
    """The cyclomatic complexity of each function and class that touches `lines`."""
    scores = []
    for block in cc_visit_ast(tree):
        if _touches(range(block.lineno, block.endline + 1), lines):
            scores.append(block.complexity)
    return scores


def _statements(text: str) -> Iterator[tuple[range, int]]:
    """Each statement's lines, and how many logical lines radon counts for it.

    `radon.raw.analyze` tokenizes a statement again for each of its lines, which is quadratic and
    knows no positions. This is its rule in one pass, and a test holds the two together.
    """
    tokens: list[tokenize.TokenInfo] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type in _LAYOUT:
            continue
        if token.type != tokenize.NEWLINE:
            tokens.append(token)
        elif tokens:
            first_line, _ = tokens[0].start
            last_line, _ = token.start
            yield range(first_line, last_line + 1), _logical_lines(tokens)
            tokens = []


def _logical_lines(tokens: list[tokenize.TokenInfo]) -> int:
    """One for each part between semicolons, and one more if a colon in it opens no block.

    So `if a:` is one line, and `if a: b` is two.
    """
    # For each part, which of its tokens are colons.
    parts: list[list[bool]] = [[]]
    for token in tokens:
        is_operator = token.type == tokenize.OP
        if is_operator and token.string == ";":
            parts.append([])
        else:
            parts[-1].append(is_operator and token.string == ":")

    count = 0
    for colons in parts:
        if not colons:
            continue
        count += 1
        # To radon a colon opens a block if it is the last token but one. It counts an end marker
        # as a token, and only the last part has one.
        is_last_part = colons is parts[-1]
        opens_block = colons[-1] if is_last_part else colons[-2:] == [True, False]
        if any(colons) and not opens_block:
            count += 1
    return count


class _Processor(FileProcessor):  # type: ignore[misc]
    """flake8's view of a file, which uses the tree that has been parsed already."""

    tree: ast.Module | None = None

    def build_ast(self) -> Any:
        return self.tree or super().build_ast()

    def noqa_line_for(self, line_number: int) -> None:
        """No comment is obeyed, so the program need not be tokenized again to find one."""


class _Checker(FileChecker):  # type: ignore[misc]
    """flake8's checker of one file, which reads a text in place of the disk."""

    def __init__(self, text: str, tree: ast.Module | None) -> None:
        self._processor = _Processor(_FILE_NAME, _OPTIONS, io.StringIO(text).readlines())
        self._processor.tree = tree
        super().__init__(filename=_FILE_NAME, plugins=_CHECKERS, options=_OPTIONS)

    def _make_processor(self) -> _Processor:
        return self._processor


def _violations(text: str, tree: ast.Module | None) -> list[tuple[str, int]]:
    """The rule and the line of each violation that flake8 would report."""
    _, results, _ = _Checker(text, tree).run_checks()
    return [(rule, line) for rule, line, *_ in results if _is_counted(rule)]


@cache
def _is_counted(rule: str) -> bool:
    return _DECIDER.decision_for(rule) is Decision.Selected
