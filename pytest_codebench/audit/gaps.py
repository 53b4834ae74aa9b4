"""Find what the hidden tests need and the model is never told.

A test that expects `ValueError`, where the spec says only "reject it", fails right answers. So the
tests' syntax tree is searched for such needs, and each is looked up in all that the model sees.
"""

import ast
import io
import re
import sqlite3
import threading
import unittest.mock
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.answers.patch.tests_layer import tests_layer
from pytest_codebench.audit.records import Problem, Weakness
from pytest_codebench.audit.references import parse_or_empty
from pytest_codebench.suite.examples import as_statement, public_tests
from pytest_codebench.suite.task import Task
from pytest_codebench.syntax import last_name

_STANDARD_TYPES = (
    str,
    bytes,
    list,
    dict,
    set,
    int,
    deque,
    Path,
    datetime,
    Exception,
    Future,
    io.StringIO,
    threading.Thread,
    threading.Event,
    sqlite3.Cursor,
    sqlite3.Connection,
    unittest.mock.Mock,
)
# An attribute with one of these names may well be on a standard object, or on what
# `pytest.raises` gives.
_STANDARD_ATTRIBUTES = {"value", "type", "match"}.union(*map(dir, _STANDARD_TYPES))
# Python raises these by itself for what a spec says in other words: frozen, exhausted, cancelled.
_IMPLIED_ERRORS = {
    "AssertionError",
    "AttributeError",
    "CancelledError",
    "FileNotFoundError",
    "FrozenInstanceError",
    "OSError",
    "StopAsyncIteration",
    "StopIteration",
    "SystemExit",
    "TypeError",
}
_EXPECTS_ERROR = {"raises", "warns", "assertRaises", "assertRaisesRegex", "assertWarns"}
_PATH = re.compile(r"(?:/[\w.-]+)+/?|(?:[\w.-]+/)*[\w-]*\.[a-z][a-z0-9]{1,6}")
# What stands between the literal pieces of a regular expression.
_PATTERN_SYNTAX = re.compile(r"\\[A-Za-z]|\[[^]]*\]|\{[\d,]*\}|\(\?\w*[:)]|[.*+?^$()\\]")
_RETURNS_A_LOOKUP = re.compile(r"return \w[\w.]*\[")
# Shorter text is found in some string of the reference by chance.
_MIN_MESSAGE_CHARACTERS = 3
# The names and keys that cases need show in the first and the small ones.
_MOST_CASES_READ = 500
_MOST_CASE_CHARS = 4000
# A smaller number stands in any code by chance, and a text may spell it out.
_LEAST_TELLING_NUMBER = 13
_GRADING_CHECKS = ("hidden", "oracle", "security")
_MEND_GAP = "State it in spec.md, or change the test so that it does not need it."


@dataclass
class _Need:
    """Something that a test takes for granted, and what would tell it to the model."""

    # Such as "name" or "exception class".
    what: str
    text: str
    # Any one of these tells it, as a whole word in the same case.
    words: list[str] = field(default_factory=list)
    # So does any one of these lists, if all its phrases are said. They are in `_plain` form.
    wordings: list[list[str]] = field(default_factory=list)


def _word_need(what: str, word: str) -> _Need:
    return _Need(what, word, words=[word])


def _phrase_need(what: str, phrase: str) -> _Need:
    return _Need(what, phrase, wordings=[[_plain(phrase)]])


class Gap(NamedTuple):
    """A need of a test's, with the place where it first shows."""

    file: str
    line: int
    need: _Need

    @property
    def text(self) -> str:
        return self.need.text

    def __str__(self) -> str:
        return f"{self.file}:{self.line} needs the {self.need.what} {self.text!r}"


def spec_gaps(task: Task, reference: Iterable[str]) -> list[Problem]:
    """One problem for each gap. `reference` is the text of each file that the answer writes."""
    gaps = _untold(_needs(task, reference, ["hidden"]), _shown(task, task.spec))
    return [
        Problem("spec_gap", f"{gap}, which the model is not told", "spec.md", _MEND_GAP)
        for gap in _each_once(gaps)
    ]


def gaps_of_other_checks(task: Task, reference: Collection[str]) -> list[Weakness]:
    """The gaps that only the oracle or the exploits have. These checks decide no outcome."""
    if "oracle" not in task.checks and "security" not in task.checks:
        return []
    gaps = _untold(_needs(task, reference, _GRADING_CHECKS), _shown(task, task.spec))
    other_files = task.file_of("oracle"), task.file_of("security")
    return [
        Weakness("untold", f"{gap}, which the model is not told", _MEND_GAP)
        for gap in _each_once(gaps)
        if gap.file in other_files
    ]


def left_out_of_turns(task: Task, reference: Collection[str], turns: list[str]) -> list[Gap]:
    """What the tests need and the spec tells, but a model that gets `turns` in its place lacks."""
    needs = _needs(task, reference, _GRADING_CHECKS, with_values=True)
    gaps = _untold(needs, _shown(task, "\n".join(turns)))
    not_in_spec = _untold(gaps, [task.spec])
    return _each_once(gap for gap in gaps if gap not in not_in_spec)


def is_told(task: Task, name: str) -> bool:
    """Whether the model is shown this name anywhere."""
    return not _untold([Gap("", 0, _word_need("name", name))], _shown(task, task.spec))


def _needs(
    task: Task, reference: Iterable[str], checks: Iterable[str], with_values: bool = False
) -> list[Gap]:
    """All that the checks' tests need, whether the model is told of it or not."""
    answer = [node for source in reference for node in ast.walk(parse_or_empty(source))]
    found = []
    for check in checks:
        for file, tests, new in _test_files(task, check):
            finder = _NeedFinder(tests, answer)
            for node in new:
                needs = list(finder.needs_of(node))
                if with_values:
                    needs += finder.values_of(node)
                found += [Gap(file, getattr(node, "lineno", 0), need) for need in needs]
    return found


def _untold(gaps: list[Gap], texts: Iterable[str]) -> list[Gap]:
    search = _Search([gap.need for gap in gaps])
    if gaps:
        search.read(texts)
    return [gap for gap in gaps if not search.is_told(gap.need)]


def _each_once(gaps: Iterable[Gap]) -> list[Gap]:
    first: dict[str, Gap] = {}
    for gap in gaps:
        first.setdefault(gap.text, gap)
    return list(first.values())


def _test_files(task: Task, check: str) -> Iterator[tuple[str, list[ast.AST], list[ast.AST]]]:
    """Each file of a check, with its nodes, and those of them that the model cannot see."""
    if task.config.environment is None or check != "hidden":
        nodes = _nodes(task, check)
        yield task.file_of(check), nodes, nodes
        return
    for name, content in tests_layer(task, "hidden").items():
        if content is None or not name.endswith(".py"):
            continue
        lines, old = content.splitlines(), set(task.code_base.get(name, b"").splitlines())
        nodes = list(ast.walk(parse_or_empty(content)))
        placed = [node for node in nodes if isinstance(node, ast.expr | ast.stmt)]
        new = [
            each for each in placed if not old.issuperset(lines[each.lineno - 1 : each.end_lineno])
        ]
        yield name, nodes, list(new)


def _nodes(task: Task, check: str) -> list[ast.AST]:
    """The nodes of a check's tests. A case that is a call counts as an assertion on its line."""
    case_file = task.case_files.get(check)
    if case_file is None:
        return list(ast.walk(parse_or_empty(task.text(task.file_of(check)) or "")))
    if not case_file.has_calls:
        return []

    nodes: list[ast.AST] = []
    for case in islice(case_file.cases(), _MOST_CASES_READ):
        statement = as_statement(task, case, _MOST_CASE_CHARS)
        if case.is_call and statement:
            nodes += ast.walk(ast.increment_lineno(parse_or_empty(statement), case.line - 1))
    return nodes


def _shown(task: Task, spec: str) -> Iterator[str]:
    """The texts that the model can see. A code base's files are read one at a time."""
    starter = task.starter or ""
    yield spec
    yield starter
    yield public_tests(task)
    # A starter's lookup shows what a missing key does, without naming the class.
    if _RETURNS_A_LOOKUP.search(starter):
        yield "KeyError IndexError"
    code_base = task.code_base
    for name in code_base:
        yield name
        yield code_base[name].decode(errors="replace")


class _Search:
    """Looks for the words and phrases of some needs in texts, and keeps none of the texts."""

    def __init__(self, needs: list[_Need]) -> None:
        self._unseen_words: set[str] = set()
        self._unseen_phrases: set[str] = set()
        for need in needs:
            self._unseen_words.update(need.words)
            self._unseen_phrases.update(*need.wordings)

    def read(self, texts: Iterable[str]) -> None:
        """Read until all is found. A phrase may run on from one text into the next."""
        longest = max(map(len, self._unseen_phrases), default=0)
        previous_end = ""
        for text in texts:
            self._unseen_words.difference_update(re.findall(r"\w+", text))
            if self._unseen_phrases:
                prose = f"{previous_end} {_plain(text)}".strip()
                self._unseen_phrases = {each for each in self._unseen_phrases if each not in prose}
                previous_end = prose[-longest:]
            if not self._unseen_words and not self._unseen_phrases:
                return

    def is_told(self, need: _Need) -> bool:
        if any(word not in self._unseen_words for word in need.words):
            return True
        return any(self._unseen_phrases.isdisjoint(phrases) for phrases in need.wordings)


class _NeedFinder:
    """Tells what a node of the tests needs of an answer.

    Mostly a name or a text counts only if the reference has it too. The rest comes from libraries
    or from the tests' own inputs.
    """

    def __init__(self, tests: list[ast.AST], answer: list[ast.AST]) -> None:
        self._defined_by_tests = _defined(tests)
        self._raised_by_tests = _raised(tests)
        self._imported_by_tests = {
            node.asname or node.name for node in tests if isinstance(node, ast.alias)
        }

        fields = _fields(answer)
        self._members = _defined(answer) | fields
        self._parameters = {node.arg for node in answer if isinstance(node, ast.arg)} | fields
        self._names = {node.id for node in answer if isinstance(node, ast.Name)}
        self._strings = _strings(answer)
        self._constants = {node.value for node in answer if isinstance(node, ast.Constant)}
        self._keys: set[str] = set()
        for node in answer:
            if isinstance(node, ast.Dict):
                self._keys.update(_strings(node.keys))

    def needs_of(self, node: ast.AST) -> Iterator[_Need]:
        match node:
            case ast.ImportFrom():
                yield from self._imported_names(node)
            case ast.Attribute() if self._is_on_the_answer(node):
                yield _word_need("name", node.attr)
            case ast.Call():
                yield from self._keyword_arguments(node)
                yield from self._matched_messages(node)
                yield from self._exception_classes(node)
            case ast.Assert(ast.Compare(left, [ast.Eq() | ast.In()], [right])):
                yield from self._compared_texts([*ast.walk(left), *ast.walk(right)])
            case ast.Constant(str(text)) if self._is_path_of_the_answer(text):
                yield _phrase_need("path", text)

    def values_of(self, node: ast.AST) -> Iterator[_Need]:
        """A number or a text that the reference spells out too, such as a limit or a label.

        The reference may hold it for a reason of its own. So it counts as a need only where the
        spec gives it as well.
        """
        if not isinstance(node, ast.Constant) or node.value not in self._constants:
            return
        match node.value:
            case int(number) if number >= _LEAST_TELLING_NUMBER:
                wordings = [[f"{number:_}".replace("_", " ")]] if number >= 1000 else []
                yield _Need("number", str(number), words=[str(number)], wordings=wordings)
            case str(text) if len(_plain(text)) >= _MIN_MESSAGE_CHARACTERS:
                yield _phrase_need("text", text)

    def _imported_names(self, node: ast.ImportFrom) -> Iterator[_Need]:
        for alias in node.names:
            if alias.name == "*":
                continue
            if node.module == "solution" or alias.name in self._members:
                yield _word_need("name", alias.name)

    def _is_on_the_answer(self, node: ast.Attribute) -> bool:
        """Whether the attribute is one that an answer must have, as in `box.peek`."""
        name = node.attr
        owner = node.value.id if isinstance(node.value, ast.Name) else None
        if owner == "solution" and not name.startswith("__"):
            return True
        if owner in self._imported_by_tests:
            return False
        if name in _STANDARD_ATTRIBUTES or name in self._defined_by_tests:
            return False
        return name in self._members

    def _keyword_arguments(self, call: ast.Call) -> Iterator[_Need]:
        function = last_name(call.func)
        if function not in self._members or function in self._defined_by_tests:
            return
        for keyword in call.keywords:
            if keyword.arg is not None and keyword.arg in self._parameters:
                yield _word_need("keyword argument", keyword.arg)

    def _matched_messages(self, call: ast.Call) -> Iterator[_Need]:
        """The literal pieces of a pattern that an error's message must match.

        For `match="no room.*left|empty"` it is enough that the model is told "empty", or both
        "no room" and "left".
        """
        for pattern in _message_patterns(call):
            alternatives = [_PATTERN_SYNTAX.split(each) for each in pattern.split("|")]
            wordings = [list(map(_plain, pieces)) for pieces in alternatives]
            for pieces in alternatives:
                for piece in filter(self._is_written_by_the_answer, pieces):
                    yield _Need("message", piece.strip(), wordings=[*wordings, [_plain(piece)]])

    def _exception_classes(self, call: ast.Call) -> Iterator[_Need]:
        """The class in `pytest.raises(...)`. Of a tuple of classes, one needs to be told."""
        if last_name(call.func) not in _EXPECTS_ERROR or not call.args:
            return
        expected = call.args[0]
        names = [last_name(option) for option in getattr(expected, "elts", [expected])]
        if names and all(map(self._must_be_named, names)):
            yield _Need("exception class", " or ".join(names), words=names)

    def _must_be_named(self, error_class: str) -> bool:
        if error_class in self._defined_by_tests or error_class in ("Exception", "BaseException"):
            return False
        # What a test raises itself, it expects only to be passed on.
        if error_class in self._raised_by_tests:
            return False
        # A variable, which may hold any class.
        if not error_class[:1].isupper():
            return False
        if error_class in _IMPLIED_ERRORS:
            return error_class in self._names
        return True

    def _compared_texts(self, sides: list[ast.AST]) -> Iterator[_Need]:
        """The message or the dictionary keys in `assert a == b` or `assert a in b`."""
        if any(map(_is_error_text, sides)):
            for text in filter(self._is_written_by_the_answer, _strings(sides)):
                yield _phrase_need("message", text)
            return

        keys: list[ast.AST | None] = [n.slice for n in sides if isinstance(n, ast.Subscript)]
        for node in sides:
            if isinstance(node, ast.Dict):
                keys += node.keys
        for key in _strings(keys):
            if key in self._keys:
                yield _phrase_need("key", key)

    def _is_path_of_the_answer(self, text: str) -> bool:
        """Whether the text is a path that the reference spells out, or the end of one."""
        if not _PATH.fullmatch(text):
            return False
        return any(string == text or string.endswith(f"/{text}") for string in self._strings)

    def _is_written_by_the_answer(self, text: str) -> bool:
        """Whether the text is part of one of the reference's strings, or is built around one.

        "no room for 3" is built around the literal part of `f"no room for {n}"`.
        """
        wanted = _plain(text)
        if len(wanted) < _MIN_MESSAGE_CHARACTERS:
            return False
        for string in map(_plain, self._strings):
            has_several_words = " " in string
            if wanted in string or (has_several_words and string in wanted):
                return True
        return False


def _message_patterns(call: ast.Call) -> list[str]:
    """The patterns in `raises(..., match=P)`, `assertRaisesRegex(E, P)` and `caught.match(P)`."""
    function = last_name(call.func)
    if function not in _EXPECTS_ERROR and function != "match":
        return []
    patterns = [keyword.value for keyword in call.keywords if keyword.arg == "match"]
    if function == "assertRaisesRegex":
        patterns += call.args[1:2]
    elif function == "match" and len(call.args) == 1:
        patterns += call.args
    return _strings(node for pattern in patterns for node in ast.walk(pattern))


def _raised(nodes: Iterable[ast.AST]) -> set[str]:
    """The names of what some code raises or calls, since making an error is a call too."""
    names = set()
    for node in nodes:
        match node:
            case ast.Call(what) | ast.Raise(ast.expr() as what):
                names.add(last_name(what))
            case ast.BinOp(op=ast.Div() | ast.FloorDiv(), left=ast.Constant()):
                names.add("ZeroDivisionError")
    return names


def _plain(text: str) -> str:
    """The text's letters and digits in lower case, with one space for all else between them."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _is_error_text(node: ast.AST) -> bool:
    """Whether the node reads an error's message, as `str(caught.value)` and `error.args` do."""
    match node:
        case ast.Call(ast.Name("str"), [ast.Attribute(attr="value" | "exception")]):
            return True
        case ast.Call(ast.Name("str"), [ast.Name("e" | "err" | "error" | "exc")]):
            return True
        case ast.Attribute(attr="args"):
            return True
    return False


def _strings(nodes: Iterable[ast.AST | None]) -> list[str]:
    """The string constants among the nodes, other than docstrings."""
    nodes = list(nodes)
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = []
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node not in docstrings:
                strings.append(node.value)
    return strings


def _defined(nodes: list[ast.AST]) -> set[str]:
    """The functions, classes and attributes that some code makes."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
    return names


def _fields(nodes: list[ast.AST]) -> set[str]:
    """The names that are assigned or annotated in the body of a class."""
    names = set()
    for node in nodes:
        if not isinstance(node, ast.ClassDef):
            continue
        for statement in node.body:
            if isinstance(statement, ast.AnnAssign):
                names.add(last_name(statement.target))
            elif isinstance(statement, ast.Assign):
                names.add(last_name(statement.targets[0]))
    return names
