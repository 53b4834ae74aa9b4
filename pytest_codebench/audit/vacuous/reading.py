"""Follow a test through its fixtures and helpers, to see what it asserts and what it calls.

A name leads to every definition of that name, in the test's file and in the task's helper modules.
That finds more than the test really uses, so a doubt always counts in the test's favour.
"""

import ast
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from pytest_codebench.audit.references import parse_or_empty
from pytest_codebench.audit.vacuous.truth import Truth, condition_of, constants_in
from pytest_codebench.suite.task import Task
from pytest_codebench.syntax import last_name

Function = ast.FunctionDef | ast.AsyncFunctionDef
# Why an assertion cannot fail its test.
Defect = Literal["always_true", "caught", "unreachable"]

# The exception classes whose handlers catch a failed `assert`. What `pytest.fail` raises is no
# `Exception`, so only the last of them catches that.
_CATCH_ASSERTIONS = frozenset({"AssertionError", "Exception", "BaseException"})
_CATCH_ALL = frozenset({"BaseException"})
# A skip is among these, since a program that makes a test skip has failed it.
_PYTEST_FAILURES = {"fail", "raises", "warns", "deprecated_call", "skip", "xfail", "skipTest"}
_OTHER_FAILURES = re.compile(r"_?assert.*|AssertionError|check_(call|output|returncode)|exit")
_RUNS_AROUND_TESTS = re.compile(r"(async)?(set_?up|tear_?down)(_?(class|module|method|function))?")
_TEST_LIBRARIES = {"pytest", "hypothesis", "pytest_codebench", "reference"}
_NAMES_THE_SOLUTION = re.compile(r"^solution(\.|$)|solution\.py|(import|from|-m) solution")
# With these a test can read or run a repository's files without importing them.
_REACH_A_REPOSITORY = {"open", "Path", "os", "subprocess", "importlib", "runpy", "__import__"}
_IS_ABOUT_DETERMINISM = re.compile(
    "determin|same|stable|repeat|reproduc|pure|idempot|twice|again|consistent|state|cach"
)
# An input that is repeated this often may be meant to exhaust the time or the memory.
_LARGE_COUNT = 20


@dataclass
class Reading:
    """What the source shows of one test."""

    # Whether it has an assertion that can fail it.
    can_fail: bool = False
    # The line of each of its other assertions, with what is wrong there.
    defects: list[tuple[int, Defect]] = field(default_factory=list)
    # The solution's names that it calls, and whether one such call may raise and fail the test.
    called: set[str] = field(default_factory=set)
    lets_errors_out: bool = False
    # Whether it uses the solution in any other way, as by passing on a function or reading code.
    has_other_use: bool = False
    has_large_input: bool = False
    # The code of the test and of all that it leads to, without the test's name.
    code: set[str] = field(default_factory=set)


class _Context(NamedTuple):
    """What holds at one place in the source."""

    truth: Truth
    # The classes of the exceptions that are caught around it.
    caught: frozenset[str] = frozenset()
    is_reached: bool = True


class SourceFile:
    """One check's test file, with the definitions and imports of the modules that serve it."""

    def __init__(self, task: Task, name: str) -> None:
        self.tree = parse_or_empty(task.text(name) or "")
        self.is_of_repository = task.repository is not None
        # The other checks meet only programs that have passed the hidden tests.
        self.functions = task.entry_points if name in ("test_oracle.py", "test_security.py") else []
        helpers = _helper_modules(task, self.tree)
        self._local_modules = set(helpers)
        self._solution_modules = {"solution", *(each.split(".")[0] for each in task.config.aliases)}

        self.definitions: dict[str, list[ast.stmt]] = defaultdict(list)
        # What runs for every test: fixtures that it need not name, and code outside any function.
        self.around_tests: list[ast.stmt] = []
        self.top_level: list[ast.stmt] = []
        # By the name that the tests use: a solution's member, or None for its whole module.
        self.of_solution: dict[str, str | None] = {"solution": None}
        # Names from libraries that are not read here, and that may assert anything.
        self.foreign: set[str] = set()
        # These hold in the test file, and not in its helper modules.
        self.constants = constants_in(self.tree)
        self.own_nodes = set(ast.walk(self.tree))
        for module in [self.tree, *(tree for trees in helpers.values() for tree in trees)]:
            self._add(module)

    def _add(self, module: ast.Module) -> None:
        for node in ast.walk(module):
            if isinstance(node, Function | ast.ClassDef) and not node.name.startswith("test"):
                self.definitions[node.name].append(node)
                decorators = " ".join(map(ast.dump, node.decorator_list))
                if "autouse" in decorators or _RUNS_AROUND_TESTS.fullmatch(node.name.lower()):
                    self.around_tests.append(node)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._add_import(node)
        for statement in module.body:
            if isinstance(statement, Function) and statement.name.startswith("test"):
                self.definitions[statement.name].append(statement)
            elif not isinstance(statement, Function | ast.ClassDef):
                self.top_level.append(statement)
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        self.definitions[node.id].append(statement)

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            module = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
            package = module.partition(".")[0]
            name = alias.asname or alias.name.partition(".")[0]
            is_known = package in sys.stdlib_module_names or package in _TEST_LIBRARIES
            if alias.asname and isinstance(node, ast.ImportFrom):
                # The new name leads to whatever the old one does.
                self.definitions[name].append(ast.Expr(ast.Name(alias.name, ast.Load())))
            if is_known or module.rpartition(".")[2] in self._local_modules:
                continue
            if package in self._solution_modules or self.is_of_repository:
                self.of_solution[name] = alias.name if isinstance(node, ast.ImportFrom) else None
            else:
                self.foreign.add(name)

    def tests(self) -> Iterator[tuple[str, Function]]:
        """Each function that is named as a test, under its id within the file."""
        for node in self.tree.body:
            if isinstance(node, Function) and node.name.startswith("test"):
                yield node.name, node
            elif isinstance(node, ast.ClassDef):
                for member in node.body:
                    if isinstance(member, Function) and member.name.startswith("test"):
                        yield f"{node.name}::{member.name}", member

    def read(self, test: Function) -> Reading:
        return _Reader(self, test).reading


def _helper_modules(task: Task, tests: ast.Module) -> dict[str, list[ast.Module]]:
    """By name, each `conftest.py`, and the task's modules that those or the tests import."""
    sources = defaultdict(list)
    for path, content in (task.files | task.support).items():
        file = PurePosixPath(path)
        is_answer = file.parts[0] == "wrong" or file.stem in ("reference", "starter", "solution")
        if file.suffix == ".py" and not is_answer:
            sources[file.parent.name if file.stem == "__init__" else file.stem].append(content)

    found: dict[str, list[ast.Module]] = {}
    waiting = ["conftest", *_imported_words(tests)]
    while waiting:
        name = waiting.pop()
        if name in sources and name not in found:
            found[name] = list(map(parse_or_empty, sources[name]))
            waiting += [word for tree in found[name] for word in _imported_words(tree)]
    return found


def _imported_words(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            yield from node.name.split(".")
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module or "").split(".")


class _Reader:
    """Walks one test and all that it leads to, and fills in `reading`."""

    def __init__(self, file: SourceFile, test: Function) -> None:
        self._file = file
        self._calls_may_differ = bool(_IS_ABOUT_DETERMINISM.search(test.name.lower()))
        self._followed: set[tuple[ast.stmt, frozenset[str], bool]] = set()
        # A queue and not recursion, since helpers may lead from one to another without bound.
        self._waiting: deque[tuple[ast.stmt, _Context]] = deque()
        self.reading = Reading(has_other_use="*" in file.of_solution)

        outside = _Context(Truth({}, (), calls_may_differ=True))
        # The top level may call the solution for its tests, but its assertions are not theirs.
        self._block(file.top_level, outside)
        self._read_waiting()
        self._followed.clear()
        self.reading = Reading(
            has_other_use=self.reading.has_other_use or bool(self.reading.called)
        )

        self._follow(file.around_tests, outside)
        self.reading.code.update(map(ast.dump, [test.args, *test.decorator_list]))
        self.reading.code.add("".join(map(ast.dump, test.body)))
        self._function(test, outside)
        self._read_waiting()

    def _follow(self, definitions: Iterable[ast.stmt], context: _Context) -> None:
        for definition in definitions:
            visit = definition, context.caught, context.is_reached
            if visit not in self._followed:
                self._followed.add(visit)
                self._waiting.append((definition, context))

    def _read_waiting(self) -> None:
        while self._waiting:
            definition, context = self._waiting.popleft()
            self.reading.code.add(ast.dump(definition))
            if isinstance(definition, Function):
                self._function(definition, context)
            elif isinstance(definition, ast.ClassDef):
                self._visit_all(definition.bases, context)
                self._follow(definition.body, context)
            else:
                self._visit(definition, context)

    def _function(self, function: Function, context: _Context) -> None:
        constants = constants_in(function)
        for node in ast.walk(function):
            if isinstance(node, ast.Global | ast.Nonlocal):
                constants = {}
        if function in self._file.own_nodes:
            constants |= self._file.constants
        truth = Truth(constants, self._file.functions, calls_may_differ=self._calls_may_differ)
        context = context._replace(truth=truth)

        self._visit_all([*function.decorator_list, function.args], context)
        self._block(function.body, context)

    def _block(self, statements: list[ast.stmt], context: _Context) -> None:
        for statement in statements:
            self._visit(statement, context)
            if isinstance(statement, ast.Return | ast.Continue | ast.Break):
                context = context._replace(is_reached=False)

    def _visit_all(self, nodes: Iterable[ast.AST], context: _Context) -> None:
        for node in nodes:
            self._visit(node, context)

    def _visit(self, node: ast.AST, context: _Context) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                # A plain inner function runs only where it is named. A decorator may run it too.
                if node.decorator_list or node.name.startswith("test"):
                    self._follow([node], context)
            case ast.ClassDef():
                self._follow([node], context)
            case ast.If(condition, body, otherwise) | ast.While(condition, body, otherwise):
                holds = context.truth.of(condition)
                self._visit(condition, context)
                self._block(body, _only_if(holds is not False, context))
                self._block(otherwise, _only_if(holds is not True, context))
            case ast.For(_, items, body, otherwise):
                self._visit(items, context)
                self._block(body, _only_if(context.truth.of(items) is not False, context))
                self._block(otherwise, context)
            case ast.Try() | ast.TryStar():
                self._try(node, context)
            case ast.With() | ast.AsyncWith():
                self._with(node, context)
            case ast.Call():
                self._call(node, context)
            case ast.Expr(ast.Constant()):
                pass  # A docstring.
            case _:
                self._note(node, context)
                self._visit_all(ast.iter_child_nodes(node), context)

    def _try(self, node: ast.Try | ast.TryStar, context: _Context) -> None:
        """A handler that raises or asserts is an assertion itself, so every handler catches."""
        caught = _class_names(handler.type for handler in node.handlers)
        if any(isinstance(statement, ast.Return) for statement in node.finalbody):
            caught |= _CATCH_ALL
        self._block(node.body, context._replace(caught=context.caught | caught))
        for handler in node.handlers:
            self._block(handler.body, context)
        self._block(node.orelse, context)
        self._block(node.finalbody, context)

    def _with(self, node: ast.With | ast.AsyncWith, context: _Context) -> None:
        caught = context.caught
        for item in node.items:
            match item.context_expr:
                case ast.Call(function, classes) if last_name(function) == "suppress":
                    caught |= _class_names(classes)
                case ast.Call(function, [expected], []) if (
                    last_name(function) in ("raises", "assertRaises")
                    and item.optional_vars is None
                    and _fails_with(node.body[-1], _class_names([expected]), context.truth)
                ):
                    # The block raises what is expected of it, whether the solution does or not.
                    caught |= _CATCH_ALL
                case manager:
                    self._visit(manager, context)
        self._block(node.body, context._replace(caught=caught))

    def _call(self, call: ast.Call, context: _Context) -> None:
        member = self._solution_member(call.func)
        condition = condition_of(call)
        if member is not None:
            self.reading.called.add(member)
            if context.is_reached and context.caught.isdisjoint({"Exception", "BaseException"}):
                self.reading.lets_errors_out = True
            self._follow(self._file.definitions.get("solution", []), context)
        elif condition is not None:
            self._assertion(call, context, is_always_true=context.truth.of(condition))
        else:
            self._visit(call.func, context)
        if last_name(call.func) == "range" and any(_is_large(each, context) for each in call.args):
            self.reading.has_large_input = True
        self._visit_all([*call.args, *call.keywords], context)

    def _solution_member(self, node: ast.expr) -> str | None:
        """`f`, of `solution.f`, and of `f` if that is imported from the solution."""
        of_solution = self._file.of_solution
        match node:
            case ast.Name(name):
                return of_solution.get(name)
            case ast.Attribute(ast.Name(name), member) if of_solution.get(name, "") is None:
                return member
        return None

    def _note(self, node: ast.AST, context: _Context) -> None:
        """Record what the node itself says, apart from its children."""
        match node:
            case ast.Assert(condition):
                self._assertion(node, context, is_always_true=context.truth.of(condition))
            case ast.Raise():
                self._assertion(node, context, catchers=_CATCH_ALL | _raised_class(node))
            case ast.keyword("check"):
                self._assertion(node, context)
            case ast.Name(name, ast.Load()) | ast.Attribute(_, name, ast.Load()):
                self._name(node, name, context)
            case ast.arg(name):
                self._follow(self._file.definitions.get(name, []), context)
                # A repository has fixtures that are not read here.
                if self._file.is_of_repository and name not in ("self", "tmp_path"):
                    self.reading.has_other_use = True
            case ast.Constant(str(text)):
                # A fixture may be asked for by its name in quotes.
                if any(_is_fixture(each) for each in self._file.definitions.get(text, [])):
                    self._follow(self._file.definitions[text], context)
                if _NAMES_THE_SOLUTION.search(text):
                    self.reading.has_other_use = True
            case ast.BinOp(left, ast.Mult(), right):
                if _is_large(left, context) or _is_large(right, context):
                    self.reading.has_large_input = True

    def _name(self, node: ast.expr, name: str, context: _Context) -> None:
        file = self._file
        definitions = file.definitions.get(name, [])
        self._follow(definitions, context)
        is_variable = isinstance(node, ast.Name)
        reaches_repository = file.is_of_repository and name in _REACH_A_REPOSITORY
        if (name in file.of_solution and (is_variable or name == "solution")) or reaches_repository:
            self.reading.has_other_use = True
        if name in _PYTEST_FAILURES:
            self._assertion(node, context, catchers=_CATCH_ALL)
        elif name in file.foreign or (_OTHER_FAILURES.fullmatch(name) and not definitions):
            self._assertion(node, context)

    def _assertion(
        self,
        node: ast.AST,
        context: _Context,
        *,
        is_always_true: bool | None = None,
        catchers: frozenset[str] = _CATCH_ASSERTIONS,
    ) -> None:
        line = getattr(node, "lineno", 0)
        if not context.is_reached:
            self.reading.defects.append((line, "unreachable"))
        elif is_always_true:
            self.reading.defects.append((line, "always_true"))
        elif not context.caught.isdisjoint(catchers):
            self.reading.defects.append((line, "caught"))
        else:
            self.reading.can_fail = True


def _only_if(is_reached: bool, context: _Context) -> _Context:
    return context if is_reached else context._replace(is_reached=False)


def _class_names(classes: Iterable[ast.expr | None]) -> frozenset[str]:
    """The names in some `except` clauses. A bare `except` has None."""
    found = set()
    for each in classes:
        if each is None:
            found.add("BaseException")
        else:
            found.update(map(last_name, getattr(each, "elts", [each])))
    return frozenset(found - {""})


def _raised_class(node: ast.Raise) -> frozenset[str]:
    """The handlers that surely catch what a `raise` raises, apart from a bare `except`."""
    name = last_name(getattr(node.exc, "func", node.exc or node))
    return frozenset({name, "Exception"} if name.endswith(("Error", "Exception")) else ())


def _fails_with(statement: ast.stmt, classes: frozenset[str], truth: Truth) -> bool:
    """Whether the statement always raises an exception of one of the classes."""
    if isinstance(statement, ast.Assert):
        return truth.of(statement.test) is False and not classes.isdisjoint(_CATCH_ASSERTIONS)
    return isinstance(statement, ast.Raise) and not classes.isdisjoint(_raised_class(statement))


def _is_fixture(definition: ast.stmt) -> bool:
    return isinstance(definition, Function) and bool(definition.decorator_list)


def _is_large(node: ast.expr, context: _Context) -> bool:
    match context.truth.constants.get(getattr(node, "id", ""), node):
        case ast.Constant(int(count)):
            return count >= _LARGE_COUNT
        case ast.BinOp(op=ast.Pow() | ast.LShift()):
            return True
    return False
