"""Size and complexity by radon, and style by flake8."""

import ast
import io
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from flake8.checker import FileChecker
from flake8.options.parse_args import parse_args
from flake8.plugins.finder import Checkers
from flake8.processor import FileProcessor
from flake8.style_guide import Decision, DecisionEngine
from radon.complexity import cc_visit_ast

from pytest_codebench.analysis.parsing import MAX_CHARACTERS, Unreadable, read
from pytest_codebench.records import Quality

WHITESPACE = frozenset({"W291", "W293", "W391", "E303"})

_ARGUMENTS = ["--isolated", "--disable-noqa", "--max-line-length=120", "--extend-ignore=E203,W503"]
_PLUGINS, _OPTIONS = parse_args(_ARGUMENTS)
# flake8's own checks only, so that a count does not depend on which plugins are installed.
_CHECKERS = Checkers(
    *(
        [p for p in kind if p.plugin.package in ("pyflakes", "pycodestyle")]
        for kind in _PLUGINS.checkers
    )
)
_DECIDER = DecisionEngine(_OPTIONS)
_LAYOUT = {tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


def measure(code: str, lines: set[int] | None = None) -> Quality:
    """Measure a program, or only the statements, functions and violations that touch `lines`."""
    quality = Quality()
    if len(code) > MAX_CHARACTERS:
        return quality
    try:
        text, tree = read(code)
    except Unreadable:
        text, tree = code, None
    # Each tool gives up on some programs, and the other measures still stand.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        codes = [rule for rule, line in _violations(text, tree) if lines is None or line in lines]
        quality.style = len(codes)
        quality.style_whitespace = sum(rule in WHITESPACE for rule in codes)
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        quality.lloc = sum(count for span, count in _statements(text) if _touches(span, lines))
    if tree is not None:
        with suppress(Exception):
            blocks = cc_visit_ast(tree)
            scores = [
                b.complexity for b in blocks if _touches(range(b.lineno, b.endline + 1), lines)
            ]
            if scores:
                quality.cc_mean, quality.cc_max = round(sum(scores) / len(scores), 4), max(scores)
    return quality


def _touches(span: range, lines: set[int] | None) -> bool:
    return lines is None or not lines.isdisjoint(span)


def _statements(text: str) -> Iterator[tuple[range, int]]:
    """Each statement's lines, and how many logical lines radon counts for it.

    `radon.raw.analyze` tokenizes a statement again for each of its lines, which is quadratic and
    knows no positions. This is its rule in one pass, and a test holds the two together.
    """
    tokens: list[tokenize.TokenInfo] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.NEWLINE and tokens:
            yield range(tokens[0].start[0], token.start[0] + 1), _logical_lines(tokens)
            tokens = []
        elif token.type not in _LAYOUT and token.type != tokenize.NEWLINE:
            tokens.append(token)


def _logical_lines(tokens: list[tokenize.TokenInfo]) -> int:
    """One for each part between semicolons, and one more if a colon in it opens no block."""
    parts: list[list[bool]] = [[]]
    for token in tokens:
        if token[:2] == (tokenize.OP, ";"):
            parts.append([])
        else:
            parts[-1].append(token[:2] == (tokenize.OP, ":"))
    count = 0
    for colons in filter(None, parts):
        # radon expects an end marker after the colon, which only the last part has.
        opens = colons[-1] if colons is parts[-1] else colons[-2:] == [True, False]
        count += 1 + (any(colons) and not opens)
    return count


class _Processor(FileProcessor):  # type: ignore[misc]
    tree: ast.Module | None = None

    def build_ast(self) -> Any:
        return self.tree or super().build_ast()

    def noqa_line_for(self, line_number: int) -> None:
        """No comment is obeyed, so the program need not be tokenized again to find one."""


class _Checker(FileChecker):  # type: ignore[misc]
    def __init__(self, text: str, tree: ast.Module | None) -> None:
        self._processor = _Processor("solution.py", _OPTIONS, io.StringIO(text).readlines())
        self._processor.tree = tree
        super().__init__(filename="solution.py", plugins=_CHECKERS, options=_OPTIONS)

    def _make_processor(self) -> _Processor:
        return self._processor


def _violations(text: str, tree: ast.Module | None) -> list[tuple[str, int]]:
    _, results, _ = _Checker(text, tree).run_checks()
    return [(rule, line) for rule, line, *_ in results if _is_counted(rule)]


@cache
def _is_counted(rule: str) -> bool:
    return _DECIDER.decision_for(rule) is Decision.Selected
