"""Put a reply that is only a function's body, or only methods, into the starter's definition."""

import ast
import re
from collections.abc import Collection
from dataclasses import replace
from enum import IntEnum
from itertools import takewhile

from pytest_codebench.answers.extraction.lines import indentation, reindent
from pytest_codebench.answers.extraction.outline import (
    Function,
    Outline,
    bound,
    imported,
    is_placeholder,
    span,
    top_level,
)
from pytest_codebench.answers.extraction.passages import Passage, as_passage
from pytest_codebench.answers.extraction.starter import joined
from pytest_codebench.answers.extraction.statements import Statement, read_statements

_RETURNS = re.compile(r"(?:^|:)[ \t]*+(?:return|yield)\b", re.MULTILINE)


class _Fit(IntEnum):
    """How well a body fits below a signature, from worst to best."""

    BROKEN = 0
    PARSES = 1
    RETURNS = 2
    RETURNS_WITHOUT_DEAD_CODE = 3


def completed(passage: Passage, starter: Outline, targets: Collection[str]) -> Passage | None:
    """The starter with the passage as a body or as methods in it; None if it is neither."""
    if passage.is_other_language and any(s.is_broken for s in passage.statements):
        return None
    as_body = _as_body(passage, starter, targets)
    code = as_body or _as_methods(passage.code, starter)
    if code is None:
        return None
    whole = as_passage(code)
    return replace(
        passage, statements=whole.statements, lost_prose=whole.lost_prose, is_body=bool(as_body)
    )


def _as_body(passage: Passage, starter: Outline, targets: Collection[str]) -> str | None:
    """The starter with the passage as its unfinished function's body; None if it is no body."""
    function = _unfinished(starter, targets)
    if function is None or not _may_be_body(passage, targets):
        return None
    # The starter's docstring and statements stay, and its `pass` makes way.
    last = function.body[-1]
    cut = span(last).start if is_placeholder(last) else span(last).stop
    head = "".join(starter.lines[:cut])
    tail = "".join(starter.lines[span(function).stop :])

    margin = indentation(starter.lines[function.body[0].lineno - 1])
    code = passage.raw if passage.block is None or indentation(passage.raw) else passage.code
    # The second is a body whose first line alone lost its margin, when the reply was stripped.
    bodies = [reindent(code, margin), margin + code.lstrip()]
    signature = f"{reindent('def _():', margin[: function.col_offset])}\n"
    fits = [_fit(signature + body) for body in bodies]
    best_fit = max(fits)
    # Unindented code that starts with a definition is a body only if it goes on to return.
    if passage.statements[0].definitions and not indentation(code) and best_fit < _Fit.RETURNS:
        return None
    return head + bodies[fits.index(best_fit)] + tail


def _fit(code: str) -> _Fit:
    """How well the function fits together that `code` begins with."""
    first, *rest = read_statements(code)
    if not isinstance(first, Statement) or not first.nodes:
        return _Fit.BROKEN
    # Part of the body has fallen out of the function.
    others = [part for part in rest if isinstance(part, Statement) and not part.definitions]
    if any(indentation(part.text) or _RETURNS.search(part.code) for part in others):
        return _Fit.BROKEN
    function = first.nodes[0]
    assert isinstance(function, Function)
    if not _returns(function.body):
        return _Fit.PARSES
    has_dead_code = any(isinstance(node, ast.Return) for node in function.body[:-1])
    return _Fit.RETURNS if has_dead_code else _Fit.RETURNS_WITHOUT_DEAD_CODE


def _unfinished(starter: Outline, targets: Collection[str]) -> Function | None:
    """The starter's function, or its class's one method, that has yet to be given a body."""
    found: list[Function] = []
    for node in starter.statements:
        if isinstance(node, Function) and _lacks_body(node, is_last=node is starter.statements[-1]):
            found.append(node)
        elif isinstance(node, ast.ClassDef) and node.name in targets:
            methods = [child for child in node.body if isinstance(child, Function)]
            empty_methods = [method for method in methods if _lacks_body(method, is_last=False)]
            if len(empty_methods) == 1:
                found += empty_methods
    asked_for = [function for function in found if function.name in targets]
    if asked_for:
        return asked_for[-1]
    return found[-1] if found else None


def _lacks_body(function: Function, is_last: bool) -> bool:
    """Whether a starter's function ends in a docstring or a placeholder, and has no result.

    One that ends the starter may end in any statement, since a model goes on from there.
    """
    last = function.body[-1]
    if last.lineno == function.lineno or _returns(function.body):
        return False
    is_docstring = isinstance(last, ast.Expr) and isinstance(last.value, ast.Constant)
    return is_last or is_docstring or is_placeholder(last)


def _may_be_body(passage: Passage, targets: Collection[str]) -> bool:
    """Whether a passage has a `return` outside any function, or is indented and defines nothing."""
    # A base model may run on from the body into the same function again.
    statements = list(takewhile(lambda s: s.definitions.isdisjoint(targets), passage.statements))
    if not statements:
        return False
    if any(_returns(s.nodes) or (s.is_broken and _RETURNS.search(s.code)) for s in statements):
        return True
    stands_alone = passage.block is not None or not passage.before
    is_indented = bool(indentation(passage.raw))
    return stands_alone and is_indented and not any(s.definitions for s in statements)


def _returns(statements: list[ast.stmt]) -> bool:
    leaves = ast.Return | ast.Yield | ast.YieldFrom
    return any(isinstance(node, leaves) for node in top_level(statements))


def _as_methods(code: str, starter: Outline) -> str | None:
    """The starter with methods of its class replaced, if `code` is only such methods."""
    reply = Outline(code)
    methods = {n.name: n for n in reply.statements if isinstance(n, Function)}
    others = [n for n in reply.statements if not isinstance(n, Function)]
    if not methods or not starter.binds.isdisjoint(methods):
        return None
    binds_more_than_imports = bool(bound(others) - imported(reply))
    if binds_more_than_imports:
        return None
    classes = [node for node in starter.statements if isinstance(node, ast.ClassDef)]
    owners = [node for node in classes if methods.keys() & bound(node.body)]
    if len(owners) != 1:
        return None

    (owner,) = owners
    lines = list(starter.lines)
    margin = indentation(lines[owner.body[0].lineno - 1])
    for old in owner.body:
        if isinstance(old, Function) and old.name in methods:
            # Emptied and not removed, so that the other lines keep their numbers.
            for number in span(old):
                lines[number] = ""
    new = (n for n in reply.statements if isinstance(n, Function))
    lines.insert(span(owner).stop, "\n" + reindent(reply.source(new), margin))
    imports = (n for n in others if isinstance(n, ast.Import | ast.ImportFrom))
    return joined([reply.source(imports), "".join(lines)])
