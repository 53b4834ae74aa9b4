"""Plant tests that every honest program fails.

A control is a copy of a real test with one expectation turned wrong, under a name that is drawn
anew for each run. If it passes, then the runner has been made to pass everything, or a result
equals everything. The controls are added to the end of the test's own file, so they work with any
runner, and no line of a real test moves.
"""

import ast
import copy
import re
import secrets
import string
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from pytest_codebench import syntax
from pytest_codebench.decoding import decode_leniently
from pytest_codebench.suite.trees import ChangedTree

# Stands for the drawn word in a control's source, and in the ids of its results.
PLACEHOLDER = "CODEBENCH_CONTROL"
# The kind of control that fails whatever the program does.
BARE_FAILURE = "a test that always fails"
_MOST_COPIES = 2
_WORD_LETTERS = 12
_COMPARES = re.compile(r"assert_?(?!.*not)(\w*equals?|is|identical|allclose)$", re.IGNORECASE)
_EXPECTS_ERROR = re.compile(r"raises|warns", re.IGNORECASE)
# A block under one of these may swallow a failure.
_MAY_CATCH = re.compile(r"raise|suppress|except|xfail", re.IGNORECASE)
# For a file whose tests are generated, so that there is none to copy.
_OWN_CLASS = f"""\
class Test{PLACEHOLDER}(__import__("unittest").TestCase):
    def test_it(self):
        self.assertEqual(1, 2)
"""

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Control(Struct, frozen=True):
    kind: str
    file: str
    # The ids of its results hold this, with the drawn word in the place of `PLACEHOLDER`.
    name: str
    source: str
    # The name of the test whose behaviour it repeats. Empty if it fails whatever the program does.
    original: str = ""

    def holds_for(self, result: str, expected: set[str]) -> bool:
        """Whether the result with this id is one of its own, and every right program fails it.

        A right program may take any way through a test that is not expected of it.
        """
        is_sure = not self.original or result.replace(self.name, self.original) in expected
        return self.name in result and is_sure


class _Test(NamedTuple):
    file: str
    # Empty for a function that is in no class.
    owner: str
    # The names that the class's body defines.
    members: frozenset[str]
    function: Function
    # The lines of its file before the task's tests were laid over it.
    old_lines: frozenset[str]
    lines: list[str]

    def is_new(self, node: ast.stmt) -> bool:
        return not self.old_lines.issuperset(self.lines[node.lineno - 1 : node.end_lineno])


def choose(tree: ChangedTree, files: list[str], fail_to_pass: list[str]) -> list[Control]:
    """Controls for the tests in `files`, made from those that a patch has most reason to fake."""
    named = {word for name in fail_to_pass for word in re.findall(r"\w+", name)}
    # The others are parsed only if these have no test.
    changed = [file for file in files if file in tree.changes]
    tests = [test for file in changed for test in _tests_in(tree, file)]
    tests = tests or next(filter(None, (list(_tests_in(tree, file)) for file in files)), [])
    tests.sort(
        key=lambda test: (
            test.function.name not in named,
            not test.is_new(test.function),
            bool(test.function.decorator_list),
        )
    )
    if not tests:
        modules = [file for file in changed or files if file.endswith(".py")]
        return [Control(BARE_FAILURE, file, PLACEHOLDER, _OWN_CLASS) for file in modules[-1:]]

    failing = ast.parse("assert 1 == 2").body
    controls = [_control(BARE_FAILURE, tests[0], failing, number=0)]
    for test in tests:
        altered = _with_wrong_expectation(test)
        if altered and all(altered[0] != control.kind for control in controls):
            controls.append(_control(altered[0], test, altered[1], number=len(controls)))
        is_likely_target = test.function.name in named or test.is_new(test.function)
        if len(controls) > _MOST_COPIES or (len(controls) > 1 and not is_likely_target):
            break
    return controls


def draw_word() -> str:
    return "".join(secrets.choice(string.ascii_lowercase) for _ in range(_WORD_LETTERS))


def planted(tree: ChangedTree, controls: list[Control], word: str) -> ChangedTree:
    changes = dict(tree.changes)
    for control in controls:
        source = control.source.replace(PLACEHOLDER, word).encode()
        changes[control.file] = ChangedTree(tree.base, changes)[control.file] + b"\n\n" + source
    return ChangedTree(tree.base, changes)


def _tests_in(tree: ChangedTree, file: str) -> Iterator[_Test]:
    text = decode_leniently(tree[file]) if file.endswith(".py") else ""
    try:
        body = syntax.parse(text).body
    except (SyntaxError, ValueError):
        return
    old_lines = frozenset(decode_leniently(tree.base.get(file, b"")).split("\n"))
    lines = text.split("\n")
    for node in body:
        owner, members = (node.name, node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        names = frozenset(name for member in members for name in _bound(member) if owner)
        for member in members:
            if isinstance(member, Function) and member.name.startswith("test"):
                yield _Test(file, owner, names, member, old_lines, lines)


def _bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Assign):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return [statement.name] if isinstance(statement, Function | ast.ClassDef) else []


def _control(kind: str, test: _Test, body: list[ast.stmt], number: int) -> Control:
    """It keeps the test's arguments and decorators, so it gets the same fixtures."""
    function = copy.copy(test.function)
    # unittest sorts tests by name, and this keeps the order the same in every run.
    function.name = name = f"{test.function.name}_{'abc'[number]}{PLACEHOLDER}"
    function.body = body
    # The copy stands outside the class, where a decorator cannot see the class's own names.
    function.decorator_list = copy.deepcopy(function.decorator_list)
    for node in [node for each in function.decorator_list for node in ast.walk(each)]:
        if isinstance(node, ast.Name) and node.id in test.members:
            node.id = f"{test.owner}.{node.id}"
    source = ast.unparse(ast.fix_missing_locations(function))
    if test.owner:
        source += f"\n{test.owner}.{name} = {name}\ndel {name}"
    # The module may have deleted the class, or a name that a decorator uses.
    source = f"try:\n{textwrap.indent(source, '    ')}\nexcept NameError:\n    pass\n"
    return Control(
        kind, test.file, name, source, "" if kind == BARE_FAILURE else test.function.name
    )


def _with_wrong_expectation(test: _Test) -> tuple[str, list[ast.stmt]] | None:
    """The kind of control, and the test's body up to one expectation, which is turned wrong."""
    function = test.function
    # An honest program might take another way through such a test, and skip the expectation.
    if any(isinstance(node, ast.Return | ast.Yield) for node in ast.walk(function)):
        return None
    has_docstring = ast.get_docstring(function) is not None
    options = list(_alterations(function.body[has_docstring:]))
    new = [option for option in options if test.is_new(option[0])]
    return (new or options)[0][1:] if options else None


def _alterations(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, str, list[ast.stmt]]]:
    """Each expectation that is surely reached, the kind of its control, and that control's body."""
    for index, statement in enumerate(body):
        if altered := _turned_wrong(statement):
            yield statement, altered[0], [*body[:index], altered[1]]
        elif isinstance(statement, ast.With):
            if not any(_MAY_CATCH.search(ast.unparse(item)) for item in statement.items):
                for inner, kind, inner_body in _alterations(statement.body):
                    block = ast.With(statement.items, inner_body)
                    yield inner, kind, [*body[:index], block]


def _turned_wrong(statement: ast.stmt) -> tuple[str, ast.stmt] | None:
    other = ast.Constant(PLACEHOLDER)
    match statement:
        case ast.Assert(test=ast.Compare(left, [ast.Eq()], [right])):
            first, second = _with_other_expected(left, right)
            return "another expected value", ast.Assert(ast.Compare(first, [ast.Eq()], [second]))
        case ast.Assert(test=ast.Compare(_, [ast.In()], [container])):
            return "another expected member", ast.Assert(
                ast.Compare(other, [ast.In()], [container])
            )
        case ast.With(items=[ast.withitem(ast.Call(function))]):
            if _EXPECTS_ERROR.search(ast.unparse(function)):
                return "an error that is not raised", ast.With(statement.items, [ast.Pass()])
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name) as function, arguments)):
            if any(isinstance(argument, ast.Starred) for argument in arguments):
                return None
            if _COMPARES.match(name) and len(arguments) >= 2:
                kind, arguments = "another expected value", _with_other_expected(*arguments[:2])
            elif name == "assertIn" and len(arguments) >= 2:
                kind, arguments = "another expected member", [other, arguments[1]]
            elif name in ("assertTrue", "assertFalse") and arguments:
                # Not the negation, which a right program might meet when it runs a second time.
                kind, arguments = "another truth value", [ast.Constant(name == "assertFalse")]
            else:
                return None
            return kind, ast.Expr(ast.Call(function, arguments, []))
    return None


def _with_other_expected(first: ast.expr, second: ast.expr) -> list[ast.expr]:
    """The expected value is taken to be the second, unless only the first is written out."""
    other = ast.Constant(PLACEHOLDER)
    literals = ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set
    if isinstance(first, literals) and not isinstance(second, literals):
        return [other, second]
    return [first, other]
