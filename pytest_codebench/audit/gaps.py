"""What the hidden tests need and nothing that the model sees states."""

import ast
import io
import re
import sqlite3
import threading
import unittest.mock
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from datetime import datetime
from pathlib import Path

from pytest_codebench.audit.records import Problem
from pytest_codebench.audit.sources import parse
from pytest_codebench.suite.task import Task

# An attribute with one of these names may well be on a standard object.
_STANDARD_TYPES = (
    *(str, bytes, list, dict, set, int, deque, Path, datetime, Exception, Future, io.StringIO),
    *(threading.Thread, threading.Event, sqlite3.Cursor, sqlite3.Connection, unittest.mock.Mock),
)
_STANDARD = {"value", "type", "match", *(name for kind in _STANDARD_TYPES for name in dir(kind))}
# Python raises these by itself for what a spec says in other words: frozen, exhausted, cancelled.
_IMPLIED = {
    *("AttributeError", "FrozenInstanceError", "TypeError", "StopIteration", "StopAsyncIteration"),
    *("CancelledError", "AssertionError", "SystemExit", "OSError", "FileNotFoundError"),
}
_RAISES = {"raises", "warns", "assertRaises", "assertRaisesRegex", "assertWarns"}
_PATH = re.compile(r"(?:/[\w.-]+)+/?|(?:[\w.-]+/)*[\w-]*\.[a-z][a-z0-9]{1,6}")
_PATTERN_SYNTAX = re.compile(r"\\[A-Za-z]|\[[^]]*\]|\{[\d,]*\}|\(\?\w*[:)]|[.*+?^$()\\]")

Gap = tuple[str, str, int]


def spec_gaps(task: Task, reference: Iterable[str]) -> list[Problem]:
    """`reference` is the text of each file that the right answer writes."""
    tests = parse(task.text("test_hidden.py") or "")
    answer = [node for source in reference for node in ast.walk(parse(source))]
    reader = _Reader(_shown(task), list(ast.walk(tests)), answer)
    first: dict[str, Problem] = {}
    for what, text, line in reader.gaps():
        message = f"test_hidden.py:{line} needs the {what} {text!r}, which the model is not told"
        first.setdefault(text, Problem("spec_gap", message))
    return list(first.values())


def _shown(task: Task) -> str:
    files = [task.spec, task.starter or "", task.text("test_public.py") or ""]
    # A starter's lookup shows what a missing key does, without naming the class.
    if re.search(r"return \w[\w.]*\[", task.starter or ""):
        files.append("KeyError IndexError")
    for name, content in task.under("repo").items():
        files += [name, content.decode(errors="replace")]
    return "\n".join(files)


class _Reader:
    def __init__(self, shown: str, tests: list[ast.AST], answer: list[ast.AST]) -> None:
        self._words = set(re.findall(r"\w+", shown))
        self._prose = f" {_plain(shown)} "
        self._tests = tests
        self._own = _defined(tests)
        self._imported = {n.asname or n.name for n in tests if isinstance(n, ast.alias)}
        self._members = _defined(answer) | _fields(answer)
        self._names = {n.id for n in answer if isinstance(n, ast.Name)}
        self._parameters = {n.arg for n in answer if isinstance(n, ast.arg)} | _fields(answer)
        self._strings = _strings(answer)
        self._keys = {s for n in answer if isinstance(n, ast.Dict) for s in _strings(n.keys)}

    def gaps(self) -> Iterator[Gap]:
        for node in self._tests:
            line = getattr(node, "lineno", 0)
            for what, words in self._identifiers(node):
                yield from ((what, word, line) for word in words if word not in self._words)
            for what, texts in self._texts(node):
                yield from ((what, text, line) for text in texts if not self._is_said(text))
            if missing := self._exception(node):
                yield "exception class", missing, line

    def _identifiers(self, node: ast.AST) -> Iterator[tuple[str, list[str]]]:
        match node:
            case ast.ImportFrom(module, names):
                found = [n.name for n in names if module == "solution" or n.name in self._members]
                yield "name", [name for name in found if name != "*"]
            case ast.Attribute(ast.Name("solution"), name) if not name.startswith("__"):
                yield "name", [name]
            case ast.Attribute(owner, name) if name in self._members:
                from_module = isinstance(owner, ast.Name) and owner.id in self._imported
                if not from_module and name not in _STANDARD and name not in self._own:
                    yield "name", [name]
            case ast.Call(function, _, keywords) if _last(function) in self._members:
                if _last(function) not in self._own:
                    given = [word.arg or "" for word in keywords]
                    yield "keyword argument", [n for n in given if n in self._parameters]

    def _texts(self, node: ast.AST) -> Iterator[tuple[str, list[str]]]:
        """Only text that the reference spells out: the rest comes from the tests' own inputs."""
        match node:
            case ast.Call(function, arguments, keywords) if _last(function) in _RAISES | {"match"}:
                patterns = [word.value for word in keywords if word.arg == "match"]
                if _last(function) == "assertRaisesRegex":
                    patterns += arguments[1:2]
                elif _last(function) == "match" and len(arguments) == 1:
                    patterns += arguments
                for pattern in _strings(n for p in patterns for n in ast.walk(p)):
                    options = [_PATTERN_SYNTAX.split(option) for option in pattern.split("|")]
                    if not any(all(map(self._is_said, pieces)) for pieces in options):
                        yield "message", [p.strip() for o in options for p in o if self._writes(p)]
            case ast.Assert(ast.Compare(one, [ast.Eq() | ast.In()], [other])):
                sides = [*ast.walk(one), *ast.walk(other)]
                if any(_is_error_text(side) for side in sides):
                    yield "message", [text for text in _strings(sides) if self._writes(text)]
                else:
                    keys = [n.slice for n in sides if isinstance(n, ast.Subscript)]
                    keys += [k for n in sides if isinstance(n, ast.Dict) for k in n.keys if k]
                    yield "key", [key for key in _strings(keys) if key in self._keys]
            case ast.Constant(str(text)) if _PATH.fullmatch(text):
                own = any(f"/{string}".endswith(f"/{text}") for string in self._strings)
                yield "path", [text] if own or text in self._strings else []

    def _exception(self, node: ast.AST) -> str | None:
        match node:
            case ast.Call(function, [expected, *_]) if _last(function) in _RAISES:
                names = [_last(option) for option in getattr(expected, "elts", [expected])]
                if names and all(map(self._is_unstated_class, names)):
                    return " or ".join(names)
        return None

    def _is_unstated_class(self, name: str) -> bool:
        if name in self._words or name in self._own or name in ("Exception", "BaseException"):
            return False
        # What a test raises itself, it expects only to be passed on.
        if name in _raised(self._tests):
            return False
        return name[:1].isupper() and (name not in _IMPLIED or name in self._names)

    def _is_said(self, text: str) -> bool:
        return _plain(text) in self._prose

    def _writes(self, text: str) -> bool:
        """Whether the text is the reference's own, whole or around a value that it fills in."""
        wanted = _plain(text)
        own = (_plain(string) for string in self._strings)
        return len(wanted) > 2 and any(wanted in s or (" " in s and s in wanted) for s in own)


def _raised(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        match node:
            case ast.Call(what) | ast.Raise(ast.expr() as what):
                names.add(_last(what))
            case ast.BinOp(op=ast.Div() | ast.FloorDiv(), left=ast.Constant()):
                names.add("ZeroDivisionError")
    return names


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _last(node: ast.expr) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", None) or ""


def _is_error_text(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("str"), [ast.Attribute(attr="value" | "exception")]):
            return True
        case ast.Call(ast.Name("str"), [ast.Name("e" | "err" | "error" | "exc")]):
            return True
    return isinstance(node, ast.Attribute) and node.attr == "args"


def _strings(nodes: Iterable[ast.AST | None]) -> list[str]:
    nodes = list(nodes)
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    constants = (n for n in nodes if isinstance(n, ast.Constant) and id(n) not in docstrings)
    return [node.value for node in constants if isinstance(node.value, str)]


def _defined(nodes: list[ast.AST]) -> set[str]:
    """The functions, classes and attributes that some code makes."""
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    names = {node.name for node in nodes if isinstance(node, kinds)}
    attributes = (node for node in nodes if isinstance(node, ast.Attribute))
    return names | {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}


def _fields(nodes: list[ast.AST]) -> set[str]:
    rows = [row for node in nodes if isinstance(node, ast.ClassDef) for row in node.body]
    targets = [row.target for row in rows if isinstance(row, ast.AnnAssign)]
    return {_last(t) for t in targets + [r.targets[0] for r in rows if isinstance(r, ast.Assign)]}
