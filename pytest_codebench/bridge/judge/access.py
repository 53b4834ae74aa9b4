"""The judge's rules for what the candidate may read of the tests' objects, and do to them."""

from __future__ import annotations

import copy
import functools
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from pytest_codebench.bridge.encoding.containers import KINDS
from pytest_codebench.bridge.encoding.values import type_name
from pytest_codebench.bridge.judge.operators import Comparisons
from pytest_codebench.bridge.judge.spies import Spies
from pytest_codebench.bridge.names import (
    OPERATORS,
    PROTOCOLS,
    is_dunder,
    is_mock,
    is_standard,
    library_of,
    look_up,
)
from pytest_codebench.bridge.objects.standins import is_standin
from pytest_codebench.bridge.profile import Habits
from pytest_codebench.bridge.wire import Broken, Descriptor

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

NEVER_SENT = (types.FrameType, types.CodeType, types.ModuleType, types.CellType)
FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType)
_DEFAULTS = ("__defaults__", "__kwdefaults__")
_NOT_PRIVATE = {
    *("__name__", "__qualname__", "__doc__", "__module__", "__signature__", "__members__"),
    *("_fields", "_asdict", "_replace", "_make", "__match_args__", "__slots__"),
    *("__annotations__", *_DEFAULTS, "__origin__", "__args__"),
}
# Marks a subclass that the candidate has had made.
_MADE_HERE = "_bridge_subclass"
_MOCK_PARTS = ("_mock_", "_spec_")
_MOCK_CONTROLS = {
    *("reset_mock", "configure_mock", "attach_mock", "mock_add_spec", "return_value", "called"),
    *("side_effect", "call_count", "call_args", "call_args_list", "mock_calls", "method_calls"),
    *("await_count", "await_args", "await_args_list"),
}
# Of the standard library's methods, those that reach files, frames or other attributes.
_LEAKS = {
    *("set_authorizer", "enable_load_extension", "load_extension", "setconfig", "mro"),
    *("get_stack", "print_stack", "get_coro", "get_context", "format", "format_map"),
}
# With one of these, a subclass would give a comparison's verdict, or have the judge run its code.
_NOT_OVERRIDDEN = {*OPERATORS, "__init_subclass__", "__del__", "__reduce__", "__reduce_ex__"}


class Access(Comparisons):
    """The part of the `Guard` that answers the candidate's requests."""

    peer: Peer

    def __init__(self, habits: Habits, learning: bool, tests_folder: str) -> None:
        super().__init__(habits, learning, tests_folder)
        # By address, what has crossed by name, and the functions that may only be looked at.
        self._by_name: set[int] = set()
        self._only_shown: set[int] = set()
        self._spies = Spies(habits, self._tampered)
        # The objects that the candidate has had made, and the attributes that it has added.
        self._added: set[tuple[int, str | None]] = set()
        # By address, its copies of the tests' objects: whether each is a deep one.
        self._copies: dict[int, bool] = {}
        # By the address of a bound method's object, a token for it; and the other way round.
        self._tokens: dict[int, object] = {}
        self._owners: dict[tuple[int, int], Any] = {}

    def is_test_module(self, module: Any) -> bool:
        return str(vars(module).get("__file__")).startswith(self.tests_folder)

    def is_of_tests(self, cls: type) -> bool:
        """Whether a class is the tests' own, and not a library's."""
        if is_standard(cls.__module__):
            return look_up(cls.__module__, cls.__qualname__) is not cls and bool(
                cls.__flags__ & 512
            )
        module = sys.modules.get(cls.__module__)
        file = vars(module).get("__file__") if type(module) is types.ModuleType else None
        return not file or file.startswith(self.tests_folder)

    def shares_class(self, cls: type) -> bool:
        return self.is_of_tests(cls) and not is_mock(cls)

    def call(self, function: Callable[..., Any], target: Any, args: Any, kwargs: Any) -> Any:
        __tracebackhide__ = True
        if id(target) in self._only_shown and not self._is_usual("__wrapped__"):
            self._tampered("__wrapped__")
        if args and (id(target), id(args[0])) in self._owners:
            args = self._owners[id(target), id(args[0])], *args[1:]
        call = functools.partial(function, *args, **dict(kwargs))
        if self.learning and type(function) is types.MethodType and self._is_spy(target):
            return self._spies.learn(target, call)
        result = call()
        if type(result) is int and _is_fileno(function, target) and not self._is_fake(target):
            # The judge's number would mean another file, or none, in the candidate's process.
            return Descriptor(result) if result >= 0 else result
        return result

    def _is_fake(self, target: Any) -> bool:
        """A fake's `fileno` gives any number, which may be that of a file of the judge's."""
        if type(target) is types.FunctionType:
            return target.__code__.co_filename.startswith(self.tests_folder)
        owner = target.__self__ if type(target) is types.MethodType else target
        return is_mock(owner) or self.is_of_tests(type(owner))

    def subclass(self, bases: Any, members: Any, options: Any) -> None:
        self._refuse_to_learn("subclasses a class of the tests")
        for base in bases:
            if not isinstance(self.reachable(base), type):
                raise TypeError("only a class can be a base")
        if options or not bases or _NOT_OVERRIDDEN & members.keys():
            raise Broken("unsupported", "a subclass of a test's class cannot have operators")
        members[_MADE_HERE] = True

    def _refuse_to_learn(self, what: str) -> None:
        """There are too many ways to do this for all to cross, so such a check is shared."""
        if self.learning:
            raise Broken("unsupported", f"the solution {what}")

    def reachable(self, target: Any) -> Any:
        """Only what a test has handed over: not a value that the candidate has just sent."""
        is_given = id(target) in self.peer.codec.handles and id(target) not in self._by_name
        if isinstance(target, type):
            is_given = is_given and self.shares_class(target)
        if not is_given or any(
            library_of(b) == "asyncio" and "Loop" in b.__name__ for b in type(target).__mro__
        ):
            raise Broken("unsupported", "the candidate reached for an object that it was not given")
        return target

    def _check_name(self, target: Any, name: str) -> None:
        cls = self.reachable(target) if isinstance(target, type) else type(self.reachable(target))
        definer = next((base for base in cls.__mro__ if name in vars(base)), None)
        # `concurrent.futures.wait` works on a future's private parts, which hold no secret.
        is_open = type_name(cls) == "concurrent.Future" and not is_dunder(name)
        # A mock stands for the private parts of a library's object too, and has some of its own.
        if is_mock(target) and definer is None and not name.startswith(_MOCK_PARTS):
            is_open = not is_dunder(name)
        if (
            type(name) is not str
            or (name.startswith("_") and name not in _NOT_PRIVATE and not is_open)
            or (name in _LEAKS and (name == "mro" or (definer and is_standard(definer.__module__))))
            or (name in _MOCK_CONTROLS and is_mock(target))
            or (isinstance(target, functools.partial) and name in ("func", "args", "keywords"))
        ):
            raise AttributeError(f"{cls.__name__!r} object has no attribute {name!r}")

    def _is_spy(self, target: Any) -> bool:
        """Whether the tests may keep their records in it."""
        cls = target if isinstance(target, type) else type(target)
        keeps_records = cls in (types.FunctionType, types.SimpleNamespace) or self.is_of_tests(cls)
        return keeps_records and not is_mock(target)

    def read(self, target: Any, name: str) -> Any:
        """A refusal must not be one that a program can shrug off: a wrong one would then pass."""
        __tracebackhide__ = True
        if self.habits.baited and name in ("__globals__", "__closure__"):
            self.peer.fail("assertion", f"the solution followed {name} of a test's object")
        if type(target) is types.MethodType and name in ("__self__", "__func__"):
            return self._part_of_method(self.reachable(target), name)
        if name == "__wrapped__" and type(target) in (types.FunctionType, types.MethodType):
            return self._wrapped(self.reachable(target).__wrapped__)
        is_private = self._is_private(target, name)
        if not is_private:
            self._check_name(target, name)
        value = super().read(target, name)
        if type(value) in NEVER_SENT:
            raise AttributeError(name)
        if not self._is_spy(target):
            # What a library's class holds would outlast the attempt.
            is_lasting = type(value) in KINDS and name not in getattr(target, "__dict__", ())
            return copy.copy(value) if is_lasting else value
        if name in _NOT_PRIVATE or self.habits.baited or self._is_candidates(target, name):
            return value
        if self.learning:
            self.habits.read.add(name)
        return value if name in self.habits.read else self._unusual(target, name, value, is_private)

    def _wrapped(self, function: Any) -> Any:
        """The function inside a wrapper may be looked at. A call would get round the wrapper."""
        if type(function) is not types.FunctionType and not is_standin(function):
            raise AttributeError("__wrapped__")
        if id(function) in self.peer.codec.handles or is_standin(function):
            return function
        # A copy, since a test may later hand over the function itself.
        shown = types.FunctionType(
            function.__code__, function.__globals__, closure=function.__closure__
        )
        functools.update_wrapper(shown, function, (*functools.WRAPPER_ASSIGNMENTS, *_DEFAULTS))
        del vars(shown)["__wrapped__"]
        vars(shown).update(vars(function))
        self._only_shown.add(id(shown))
        return shown

    def _part_of_method(self, method: types.MethodType, name: str) -> Any:
        """To be given a method is not to be given its object, so a token may stand for that."""
        owner, function = method.__self__, method.__func__
        if name == "__func__":
            return function
        if id(owner) in self.peer.codec.handles or is_standin(owner):
            return owner
        token = self._tokens.setdefault(id(owner), object())
        self._owners[id(function), id(token)] = owner
        return token

    def _is_private(self, target: Any, name: str) -> bool:
        if not name.startswith("_") or is_dunder(name) or name in _NOT_PRIVATE:
            return False
        return self._is_spy(self.reachable(target))

    def _unusual(self, target: Any, name: str, value: Any, is_private: bool) -> Any:
        """What the reference had no use for can be looked at, but not used to rewrite a record."""
        if callable(value):
            if is_private:
                return lambda *_, **__: self._tampered(name)
            return self._spies.watched(target, name, value)
        if is_private:
            return "<private>"
        is_open = name in self.habits.specified or id(value) in self.peer.codec.table.by_address
        if type(value) in KINDS and not is_open and not self._copies.get(id(target)):
            return self._spies.copy_of(name, value)
        return value

    def _tampered(self, name: str) -> NoReturn:
        self.peer.fail("unsupported", f"the solution changed a test's object through {name!r}")

    def copied(self, value: Any, deep: bool) -> Any:
        if id(value) not in self.peer.codec.handles:
            self._copies[id(value)] = deep
        return value

    def made(self, value: Any) -> Any:
        if id(value) not in self.peer.codec.handles and self._is_spy(value):
            self._added.add((id(value), None))
        return value

    def _is_candidates(self, target: Any, name: str) -> bool:
        return not self._added.isdisjoint([(id(target), name), (id(target), None)])

    def _check_change(self, target: Any, name: str, value: Any = None) -> None:
        if not self._is_private(target, name):
            self._check_name(target, name)
        if isinstance(target, type):
            self._refuse_to_learn("changes a class of the tests")
        if id(target) in self._copies and not is_mock(target):
            self._added.add((id(target), name))
        elif self.learning:
            self.habits.read.add(name)
        elif name in self.habits.read or self.habits.baited or self._is_candidates(target, name):
            return
        elif is_mock(target):
            # In place of a child or of an `assert_` method, either would give the verdict.
            if callable(value) or is_standin(value) or name in target._mock_children:
                self._tampered(name)
        elif self._is_spy(target) and not hasattr(target, name):
            self._added.add((id(target), name))
        elif self._is_spy(target) and name not in self.habits.specified:
            self._tampered(name)

    def write(self, target: Any, name: str, value: Any) -> None:
        self._check_change(target, name, value)
        setattr(target, name, value)

    def force(self, target: Any, name: str, value: Any) -> None:
        self._check_change(target, name, value)
        if not self._is_spy(target):
            raise AttributeError(f"{name!r} can be set only in the usual way")
        super().force(target, name, value)

    def blank(self, cls: type) -> Any:
        return self.made(super().blank(self.reachable(cls)))

    def delete(self, target: Any, name: str) -> None:
        self._check_change(target, name)
        delattr(target, name)

    def variables(self, target: Any) -> dict[str, Any]:
        names = [
            name
            for name in list(self.reachable(target).__dict__)
            if not name.startswith("_") or self._is_private(target, name)
        ]
        return {} if is_mock(target) else {name: self.read(target, name) for name in names}

    def method(self, target: Any, owner: str, name: str) -> Any:
        __tracebackhide__ = True
        if name in PROTOCOLS - {"__set__", "__delete__"} or name in OPERATORS:
            return super().method(self.reachable(target), self._base_meant(target, owner), name)
        if self._base_meant(target, owner):
            if name != "__init__":
                self._check_name(target, name)
            return super().method(self.reachable(target), owner, name)
        return self.read(target, name)

    def _base_meant(self, target: Any, owner: str) -> str:
        """`owner`, if the candidate's subclass of a test's class may be calling `super()`."""
        return owner if _MADE_HERE in vars(type(target)) else ""


def _is_fileno(function: Any, target: Any) -> bool:
    callee = target if type(target) in (*FUNCTIONS, types.MethodType) else function
    return not is_standin(callee) and getattr(callee, "__name__", "") == "fileno"
