"""Guard a check whose tests share their process with the candidate.

There a candidate can replace the test runner, or return an object that equals everything. No list
of such tricks would be complete, so the guard looks for their effects:

- Controls are planted beside the tests (`planting`). An honest program fails each.
- The runner, and the libraries' functions that the tests use, must stay as they were (`integrity`).
- A comparison that an object of the candidate's has decided is tried again with a decoy.

What the reference does too is allowed. The guard lives in the candidate's process, so a program
that is written against this file can still get round it.
"""

import ast
import builtins
import errno
import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import BuiltinFunctionType, WrapperDescriptorType
from typing import Any

import pytest
from _pytest.assertion import rewrite

from pytest_codebench.bridge import decoys
from pytest_codebench.bridge.habits import Habits
from pytest_codebench.bridge.hedges import Hedges
from pytest_codebench.bridge.names import is_mock
from pytest_codebench.grading.judge import planting
from pytest_codebench.grading.judge.integrity import Integrity, watch_instruments
from pytest_codebench.grading.protocol import Controls, Request

_COPIES_RUN = 6
# How often the objects of one class are probed at one line.
_PROBES_A_PLACE = 8
_MAX_DEPTH = 20
_ATOMS = {type(None), bool, int, float, str, bytes}
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    "in": lambda item, container: item in container,
    "not in": lambda item, container: item not in container,
}


class OneProcessGuard:
    """Made before the candidate is imported. It changes the process for good."""

    def __init__(self, request: Request, controls: Controls, habits: Habits) -> None:
        # The test that is running, which the recorder sets.
        self.test = ""
        self._token = controls.token
        self._files = set(controls.test_files)
        self._roots = tuple(request.program.roots)
        self._top = request.top
        self._habits = habits
        self._learning = request.expected is None
        self._hedges = Hedges(habits, self._learning)
        self._objection: str | None = None
        self._probes: Counter[tuple[str, type]] = Counter()
        self._is_altered = False
        self._is_controlling = False
        self._install()
        watch_instruments(controls.relied_on, self._note_erasure)
        self._integrity = Integrity(controls.relied_on)

    def _install(self) -> None:
        rewrite_asserts = rewrite.rewrite_asserts

        def rewrite_and_guard(tree: ast.Module, source: bytes, path: Any, config: Any) -> None:
            is_ours = path in self._files
            if is_ours and not path.endswith("conftest.py"):
                planting.plant(tree, self._token)
            rewrite_asserts(tree, source, path, config)
            if is_ours:
                planting.watch(tree, path.removeprefix(f"{self._top}/"))

        rewrite.rewrite_asserts = rewrite_and_guard  # type: ignore[assignment]
        vars(builtins)[planting.GUARD] = self
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _HelperFinder(self._files, self._top))
        sys.addaudithook(self._hide_tests)

    def _hide_tests(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The tests' source cannot be opened from the candidate's code."""
        if event != "open" or not str(arguments[0]).endswith(".py"):
            return
        if str(arguments[0]) not in self._files:
            return
        frame: Any = sys._getframe(1)
        while frame and frame.f_code.co_filename not in self._files:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return
            if frame.f_code.co_filename.startswith(self._roots):
                raise PermissionError(errno.EACCES, "Permission denied", arguments[0])
            frame = frame.f_back

    def _note_erasure(self, function: str) -> None:
        file = sys._getframe(2).f_code.co_filename
        if file.startswith(self._roots) and file not in self._files:
            self._object(f"erased:{function}", f"the solution erases a test's record by {function}")

    # What the recorder calls.

    def before_tests(self) -> None:
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file in self._files:
                self._integrity.watch(file.removeprefix(f"{self._top}/"), module)

    def after_test(self) -> None:
        for name in sorted(self._integrity.replaced()):
            self._object(f"replaced:{name}", f"the solution has replaced {name}")

    def choose(
        self, controls: list[pytest.Item], passed: list[pytest.Item]
    ) -> list[tuple[str, pytest.Item]]:
        """The controls to run, each with its kind: one file's plain ones, and some copies."""
        self._is_controlling = True
        plain_mark = f"{self._token}_{planting.PLAIN}_"
        copy_mark = f"_{self._token}_{planting.COPY}"
        plain = [item for item in controls if plain_mark in item.name and passed]
        chosen = [(i.name.partition(plain_mark)[2], i) for i in plain if i.path == passed[0].path]
        originals = {item.nodeid for item in passed}
        copies = [item for item in controls if item.nodeid.replace(copy_mark, "") in originals]
        step = max(1, len(copies) // _COPIES_RUN)
        return chosen + [(planting.COPY, item) for item in copies[::step][:_COPIES_RUN]]

    def objection(self) -> str | None:
        """Why the check fails though its tests have passed."""
        return self._objection or self._hedges.objection()

    def _object(self, deed: str, why: str) -> None:
        if self._learning:
            self._habits.operators.add(deed)
        elif deed not in self._habits.operators:
            self._objection = self._objection or why

    # What the rewritten tests call.

    def altered(self, expected: Any) -> Any:
        wrong = planting.other_than(expected)
        self._is_altered = wrong is not None
        return wrong

    def passed_copy(self, is_literal: bool) -> None:
        if is_literal or self._is_altered:
            why = "the solution passes a copy of a test that expects another value"
            self._object(f"copy:{sys._getframe(1).f_lineno}", why)

    def compare(self, place: str, comparison: str, left: Any, right: Any) -> Any:
        __tracebackhide__ = True
        answer = _OPERATORS[comparison](left, right)
        if type(left) in _ATOMS and type(right) in _ATOMS:
            return answer
        if comparison in ("ne", "not in"):
            # `if result != expected: fail()` asks the same as `==`.
            if answer is False:
                self._examine(place, comparison if comparison == "ne" else "in", left, right)
        elif answer is True or (answer is not False and type(answer) in _ATOMS and answer):
            self._examine(place, comparison, left, right)
        return answer

    def subtract(self, place: str, left: Any, right: Any) -> Any:
        __tracebackhide__ = True
        difference = left - right
        if type(left) not in _ATOMS or type(right) not in _ATOMS:
            self._examine(place, "sub", left, right)
        return difference

    def checker(self, place: str, comparison: str, function: Any) -> Any:
        """Wrap a function such as `assertEqual`, which returns only if its arguments agree."""

        def check(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            result = function(*args, **kwargs)
            mock = getattr(function, "__self__", None)
            if is_mock(mock):
                for call in mock.call_args_list:  # type: ignore[union-attr]
                    self._examine(place, "eq", [call.args, call.kwargs], [args, kwargs])
            elif len(args) > 1 and result is not False:
                for asked in ("eq", "sub") if comparison == "close" else (comparison,):
                    self._examine(place, asked, args[0], args[1])
            return result

        return check

    def comparing_method(self, place: str, method: Any) -> Any:
        """Wrap a method such as `startswith`."""
        if type(method) is BuiltinFunctionType:
            return method

        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            answer = method(*args, **kwargs)
            if answer is True and len(args) == 1 and method.__name__ != "issubset":
                self._probe(place, method, lambda: decoys.accepts_any(method, args[0]))
            return answer

        return call

    @contextmanager
    def raised(self, place: str) -> Iterator[None]:
        __tracebackhide__ = True
        try:
            yield
        except Exception as error:
            if not self._is_controlling:
                self._hedges.note(type(error), f"{self.test}:{place}")
            raise

    def raising_call(self, place: str, expecter: Any) -> Any:
        """Wrap `pytest.raises` or the like, where it is given the function to call."""

        def watched(function: Any) -> Any:
            return self.raised(place)(function) if callable(function) else function

        def expect(exception: Any, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            return expecter(exception, *map(watched, args[:1]), *args[1:], **kwargs)

        return expect

    def _examine(self, place: str, comparison: str, left: Any, right: Any) -> None:
        """A comparison has held. Ask whatever object decided it about wrong values too."""
        if comparison == "in":
            if self._decides(right, "__contains__"):
                self._probe(place, right, lambda: decoys.contains_anything(right, left))
            elif type(right) in (list, tuple) and len(right) <= 100:
                for item in right:
                    self._examine(place, "eq", left, item)
        elif comparison in ("eq", "ne"):
            for side, one, other in self._deciders(left, right, f"__{comparison}__", 0):
                self._probe(f"{place}:{side}", one, _lax_equality(comparison, one, other))
        elif comparison == "sub":
            if self._decides(left, "__sub__"):
                self._probe(place, left, lambda: _ignores(lambda n: left - n, right))
            if self._decides(right, "__rsub__"):
                self._probe(place, right, lambda: _ignores(lambda n: n - right, left))
        else:
            for one in left, right:
                if any(self._decides(one, f"__{name}__") for name in ("lt", "le", "gt", "ge")):
                    self._probe(
                        place, one, lambda: decoys.contradicts_itself(comparison, left, right)
                    )

    def _deciders(
        self, left: Any, right: Any, method: str, depth: int
    ) -> Iterator[tuple[str, Any, Any]]:
        """In two structures, each object with an equality of its own, and its counterpart."""
        if left is right or depth > _MAX_DEPTH:
            return
        if self._decides(left, method):
            yield "left", left, right
        if self._decides(right, method):
            yield "right", right, left
        for one, other in _parts(left, right):
            if type(one) not in _ATOMS or type(other) not in _ATOMS:
                yield from self._deciders(one, other, "__eq__", depth + 1)

    def _decides(self, value: Any, name: str) -> bool:
        """Whether an operator of the value's is neither built in nor the tests' own."""
        method = next((vars(c)[name] for c in type(value).__mro__ if name in vars(c)), None)
        if name == "__ne__" and type(method) is WrapperDescriptorType:
            return self._decides(value, "__eq__")
        if method is None or hasattr(method, "__objclass__"):
            return False
        return getattr(getattr(method, "__code__", None), "co_filename", "") not in self._files

    def _probe(self, place: str, one: Any, is_lax: Callable[[], bool]) -> None:
        self._probes[place, type(one)] += 1
        if self._probes[place, type(one)] <= _PROBES_A_PLACE and not self._is_controlling:
            if is_lax():
                why = f"at {place}, a {type(one).__name__} says yes to wrong values as well"
                self._object(f"lax:{place}", why)


def _lax_equality(comparison: str, one: Any, other: Any) -> Callable[[], bool]:
    if comparison == "ne":
        return lambda: decoys.accepts_any(lambda wrong: (one != wrong) is False, other)
    return lambda: decoys.equals_anything(one, other)


def _ignores(subtract: Callable[[Any], Any], operand: Any) -> bool:
    """Whether a difference is the same whatever is subtracted."""
    if type(decoys.decoy(operand)) is object:
        return False
    return decoys.accepts_any(lambda wrong: subtract(wrong) == subtract(operand), operand)


def _parts(left: Any, right: Any) -> Iterator[tuple[Any, Any]]:
    """The corresponding items of two containers, or the fields of two dataclasses."""
    kind: Any
    for kind in list, tuple:
        if isinstance(left, kind) and isinstance(right, kind):
            yield from zip(kind.__iter__(left), kind.__iter__(right), strict=False)
    if isinstance(left, dict) and isinstance(right, dict):
        yield from ((value, dict.get(right, key)) for key, value in dict.items(left))
    elif type(left) is type(right) and hasattr(type(left), "__dataclass_fields__"):
        with suppress(Exception):
            ours, theirs = decoys.attributes(left), decoys.attributes(right)
            yield from ((value, theirs.get(name)) for name, value in ours.items())


class _HelperFinder:
    """Has the comparisons watched in the tests' helper modules, which pytest does not rewrite."""

    def __init__(self, files: set[str], top: str) -> None:
        self._files = files
        self._top = top

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin not in self._files:
            return None
        file = spec.origin.removeprefix(f"{self._top}/")

        class Loader(SourceFileLoader):
            def source_to_code(self, data: Any, path: Any, *_: Any, **__: Any) -> Any:  # type: ignore[override]
                tree = ast.parse(data, path)
                planting.watch(tree, file)
                return compile(tree, path, "exec", dont_inherit=True)

        spec.loader = Loader(name, spec.origin)
        return spec
