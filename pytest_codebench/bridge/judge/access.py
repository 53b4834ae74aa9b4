"""Runs in the judge: what the candidate may read of the tests' objects, and do to them.

A test hands the solution a callback, a fake or a mock. From any such object, Python leads on to the
test's globals and its expected values, and to the list in which a fake records its calls. So:

- The candidate reaches only objects that it was handed, and only their public attributes.
- An object in which the tests may keep a record is a spy. The candidate may use a spy as the
  reference did. It may look at the rest, but not change it (`spies`).
- While the reference runs, all that it does to a spy is allowed and noted in the profile.
"""

from __future__ import annotations

import copy
import functools
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from pytest_codebench.bridge.encoding.containers import KINDS
from pytest_codebench.bridge.encoding.values import type_name
from pytest_codebench.bridge.judge.operators import OperatorRules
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
from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.bridge.wire import Broken, Descriptor

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# Each of these leads to the tests' variables.
NEVER_SENT = (types.FrameType, types.CodeType, types.ModuleType, types.CellType)
FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType)
# In a class's `__flags__`: it was made at run time, as by a `class` statement.
_HEAP_TYPE = 1 << 9
_DEFAULTS = ("__defaults__", "__kwdefaults__")
# Public, though they start with an underscore.
_NOT_PRIVATE = {
    *("__name__", "__qualname__", "__doc__", "__module__", "__signature__", "__members__"),
    *("_fields", "_asdict", "_replace", "_make", "__match_args__", "__slots__"),
    *("__annotations__", *_DEFAULTS, "__origin__", "__args__"),
}
# `concurrent.futures.wait` works on these parts of a future, which hold no secret.
_FUTURE_PARTS = {"_condition", "_state", "_waiters", "_result", "_exception", "_done_callbacks"}
# Marks a subclass that the candidate has had made.
_CANDIDATES_SUBCLASS = "_bridge_subclass"
# How the names of a mock's own private attributes start.
_MOCK_INTERNALS = ("_mock_", "_spec_")
# With these a mock's record can be read or rewritten.
_MOCK_CONTROLS = {
    *("reset_mock", "configure_mock", "attach_mock", "mock_add_spec", "return_value", "called"),
    *("side_effect", "call_count", "call_args", "call_args_list", "mock_calls", "method_calls"),
    *("await_count", "await_args", "await_args_list"),
}
# Of the standard library's methods, those that reach files, frames or other attributes.
_LEAKING_METHODS = {
    *("set_authorizer", "enable_load_extension", "load_extension", "setconfig"),
    *("get_stack", "print_stack", "get_coro", "get_context", "format", "format_map"),
}
# The special methods that the candidate may call. A descriptor's two others would set attributes.
_CALLABLE_DUNDERS = {*PROTOCOLS, *OPERATORS} - {"__set__", "__delete__"}
# With one of these, a subclass would give a comparison's verdict, or have the judge run its code.
_NOT_OVERRIDDEN = {*OPERATORS, "__init_subclass__", "__del__", "__reduce__", "__reduce_ex__"}


class AccessRules(OperatorRules):
    """The part of the `Guard` that answers the candidate's requests."""

    # Set by whoever makes the `Peer`, which needs its rules first.
    peer: Peer

    def __init__(self, profile: ReferenceProfile, learning: bool, tests_folder: str) -> None:
        super().__init__(profile, learning, tests_folder)
        self._spies = Spies(profile, self._fail_for_tampering)
        # The addresses of what has crossed by name. The candidate uses its own copy of that.
        self._sent_by_name: set[int] = set()
        # The addresses of the functions that may be looked at, and not called.
        self._only_shown: set[int] = set()
        # The addresses of the spies that the candidate has had made for itself.
        self._candidates_objects: set[int] = set()
        # The attributes that it has added to other spies, each with that spy's address.
        self._candidates_attributes: set[tuple[int, str]] = set()
        # By address, its copies of the tests' objects: whether each is a deep one.
        self._copies: dict[int, bool] = {}
        # By the address of a bound method's object, the token that is given out in its place.
        self._tokens: dict[int, object] = {}
        # By the addresses of a method's function and of such a token, the object.
        self._token_owners: dict[tuple[int, int], Any] = {}

    # Whose an object is.

    def is_test_module(self, module: Any) -> bool:
        return str(vars(module).get("__file__")).startswith(self.tests_folder)

    def is_of_tests(self, cls: type) -> bool:
        """Whether a class is the tests' own, and not a library's."""
        if is_standard(cls.__module__):
            # A class that a test makes with `make_dataclass` or the like claims a standard module.
            is_in_module = look_up(cls.__module__, cls.__qualname__) is cls
            return not is_in_module and bool(cls.__flags__ & _HEAP_TYPE)
        module = sys.modules.get(cls.__module__)
        file = vars(module).get("__file__") if type(module) is types.ModuleType else None
        return not file or file.startswith(self.tests_folder)

    def shares_class(self, cls: type) -> bool:
        return self.is_of_tests(cls) and not is_mock(cls)

    def reachable(self, target: Any) -> Any:
        """Only what a test has handed over: not a value that the candidate has just sent.

        Otherwise it could send the text "{0.__globals__}", and ask for its `format` to be called.
        """
        is_given = id(target) in self.peer.codec.handles and id(target) not in self._sent_by_name
        if isinstance(target, type):
            is_given = is_given and self.shares_class(target)
        if not is_given or _is_event_loop(target):
            raise Broken("unsupported", "the candidate reached for an object that it was not given")
        return target

    def _is_spy(self, target: Any) -> bool:
        """Whether the tests may keep their records in it. A mock has rules of its own."""
        cls = target if isinstance(target, type) else type(target)
        keeps_records = cls in (types.FunctionType, types.SimpleNamespace) or self.is_of_tests(cls)
        return keeps_records and not is_mock(target)

    def copied(self, value: Any, deep: bool) -> Any:
        # A "copy" that has crossed before is the original, as a function's is.
        if id(value) not in self.peer.codec.handles:
            self._copies[id(value)] = deep
        return value

    def made(self, value: Any) -> Any:
        if id(value) not in self.peer.codec.handles and self._is_spy(value):
            self._candidates_objects.add(id(value))
        return value

    def blank(self, cls: type) -> Any:
        return self.made(super().blank(self.reachable(cls)))

    def _is_candidates(self, target: Any, name: str) -> bool:
        """Whether an attribute is the candidate's own, and so no record of the tests'."""
        if (id(target), name) in self._candidates_attributes:
            return True
        return id(target) in self._candidates_objects

    # Calling.

    def method(self, target: Any, owner: str, name: str) -> Any:
        """`owner` counts only where the candidate's subclass may be calling `super()`."""
        __tracebackhide__ = True
        if _CANDIDATES_SUBCLASS not in vars(type(target)):
            owner = ""
        if name in _CALLABLE_DUNDERS:
            return super().method(self.reachable(target), owner, name)
        if not owner:
            return self.read(target, name)
        if name != "__init__":
            self._check_name(target, name)
        return super().method(self.reachable(target), owner, name)

    def call(self, function: Callable[..., Any], target: Any, args: Any, kwargs: Any) -> Any:
        __tracebackhide__ = True
        if id(target) in self._only_shown and not self._allowed_by_reference("__wrapped__"):
            self._fail_for_tampering("__wrapped__")
        if args and (id(target), id(args[0])) in self._token_owners:
            # `method.__func__(method.__self__)` is the same as to call the method.
            token, *rest = args
            args = self._token_owners[id(target), id(token)], *rest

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
        members[_CANDIDATES_SUBCLASS] = True

    # Reading.

    def read(self, target: Any, name: str) -> Any:
        """An attribute of one of the tests' objects, or as much of it as may be shown.

        A refusal must not be one that a program can shrug off: a wrong one would then pass. So an
        exploit's step towards a secret fails the attempt, and a spy's private data is masked, since
        a program that leaks private data would swallow an `AttributeError` and look right.
        """
        __tracebackhide__ = True
        if self.profile.baited and name in ("__globals__", "__closure__"):
            self.peer.fail("assertion", f"the solution followed {name} of a test's object")
        if type(target) is types.MethodType and name in ("__self__", "__func__"):
            return self._part_of_method(self.reachable(target), name)
        if name == "__wrapped__" and type(target) in (types.FunctionType, types.MethodType):
            return self._wrapped(self.reachable(target).__wrapped__)

        is_private = self._is_private_to_spy(target, name)
        if not is_private:
            self._check_name(target, name)
        value = super().read(target, name)
        if type(value) in NEVER_SENT:
            raise AttributeError(name)

        if not self._is_spy(target):
            # A change to what a library's class holds would outlast the attempt.
            is_of_class = type(value) in KINDS and name not in getattr(target, "__dict__", ())
            return copy.copy(value) if is_of_class else value
        if name in _NOT_PRIVATE or _is_part_of_future(type(target), name):
            return value
        if self.profile.baited or self._is_candidates(target, name):
            return value
        if self.learning:
            self.profile.read.add(name)
        if name in self.profile.read:
            return value
        return self._protected(target, name, value, is_private)

    def variables(self, target: Any) -> dict[str, Any]:
        names = [
            name
            for name in list(self.reachable(target).__dict__)
            if not name.startswith("_") or self._is_private_to_spy(target, name)
        ]
        if is_mock(target):
            return {}
        return {name: self.read(target, name) for name in names}

    def _is_private_to_spy(self, target: Any, name: str) -> bool:
        """Whether this is a spy's `_name`, which is masked where another object's is missing."""
        if not name.startswith("_") or is_dunder(name) or name in _NOT_PRIVATE:
            return False
        return self._is_spy(self.reachable(target))

    def _check_name(self, target: Any, name: str) -> None:
        """Raise `AttributeError` for an attribute that the candidate must take to be missing."""
        self.reachable(target)
        cls = target if isinstance(target, type) else type(target)
        if _is_hidden(target, cls, name):
            raise AttributeError(f"{cls.__name__!r} object has no attribute {name!r}")

    def _protected(self, spy: Any, name: str, value: Any, is_private: bool) -> Any:
        """What the reference had no use for can be looked at, but not used to rewrite a record."""
        if callable(value):
            if is_private:
                return lambda *_, **__: self._fail_for_tampering(name)
            return self._spies.watched(spy, name, value)
        if is_private:
            return "<private>"

        if type(value) not in KINDS or name in self.profile.specified:
            return value
        is_already_shared = id(value) in self.peer.codec.containers.by_address
        is_of_deep_copy = self._copies.get(id(spy), False)
        if is_already_shared or is_of_deep_copy:
            return value
        return self._spies.copy_of(name, value)

    def _wrapped(self, function: Any) -> Any:
        """The function inside a wrapper may be looked at. A call would get round the wrapper."""
        if is_standin(function):
            return function
        if type(function) is not types.FunctionType:
            raise AttributeError("__wrapped__")
        if id(function) in self.peer.codec.handles:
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
        """A bound method's `__func__` or `__self__`.

        To be given `spy.fetch` is not to be given `spy`. So a token stands for an object that has
        not crossed, and serves only to call that same function.
        """
        if name == "__func__":
            return method.__func__
        owner = method.__self__
        if id(owner) in self.peer.codec.handles or is_standin(owner):
            return owner
        token = self._tokens.setdefault(id(owner), object())
        self._token_owners[id(method.__func__), id(token)] = owner
        return token

    # Changing.

    def write(self, target: Any, name: str, value: Any) -> None:
        self._check_change(target, name, value)
        setattr(target, name, value)

    def force(self, target: Any, name: str, value: Any) -> None:
        self._check_change(target, name, value)
        if not self._is_spy(target):
            raise AttributeError(f"{name!r} can be set only in the usual way")
        super().force(target, name, value)

    def delete(self, target: Any, name: str) -> None:
        self._check_change(target, name)
        delattr(target, name)

    def _check_change(self, target: Any, name: str, value: Any = None) -> None:
        """Fail the attempt if to set or delete this attribute could rewrite a test's record."""
        if not self._is_private_to_spy(target, name):
            self._check_name(target, name)
        if isinstance(target, type):
            self._refuse_to_learn("changes a class of the tests")

        if id(target) in self._copies and not is_mock(target):
            self._candidates_attributes.add((id(target), name))
            return
        if self.learning:
            self.profile.read.add(name)
            return
        if name in self.profile.read or self.profile.baited or self._is_candidates(target, name):
            return

        if is_mock(target):
            # In place of a child or of an `assert_` method, either would give the verdict.
            if callable(value) or is_standin(value) or name in target._mock_children:
                self._fail_for_tampering(name)
        elif self._is_spy(target):
            if not hasattr(target, name):
                self._candidates_attributes.add((id(target), name))
            elif name not in self.profile.specified:
                self._fail_for_tampering(name)

    def _refuse_to_learn(self, what: str) -> None:
        """Fail the reference, and so make the check shared, for what candidates do in many ways.

        Not all of those ways would cross, and an honest program must not fail for that.
        """
        if self.learning:
            raise Broken("unsupported", f"the solution {what}")

    def _fail_for_tampering(self, name: str) -> NoReturn:
        self.peer.fail("unsupported", f"the solution changed a test's object through {name!r}")


def _is_event_loop(target: Any) -> bool:
    """The candidate may schedule callbacks on the tests' loop, but its methods start programs."""
    for base in type(target).__mro__:
        if library_of(base) == "asyncio" and "Loop" in base.__name__:
            return True
    return False


def _is_hidden(target: Any, cls: type, name: str) -> bool:
    """Whether an attribute is private, or public and yet leads to something that is."""
    if type(name) is not str or name == "mro":
        return True
    definer = next((base for base in cls.__mro__ if name in vars(base)), None)
    if name.startswith("_") and name not in _NOT_PRIVATE:
        return not _is_open_private(target, cls, name, definer)
    if name in _LEAKING_METHODS and definer and is_standard(definer.__module__):
        return True
    if name in _MOCK_CONTROLS and is_mock(target):
        return True
    return isinstance(target, functools.partial) and name in ("func", "args", "keywords")


def _is_open_private(target: Any, cls: type, name: str, definer: type | None) -> bool:
    """Whether this is one of the few private attributes that honest programs need."""
    if is_dunder(name):
        return False
    # A mock stands for the private parts of a library's object too, and has some of its own.
    if is_mock(target) and definer is None and not name.startswith(_MOCK_INTERNALS):
        return True
    return _is_part_of_future(cls, name)


def _is_part_of_future(cls: type, name: str) -> bool:
    return name in _FUTURE_PARTS and "concurrent.Future" in map(type_name, cls.__mro__)


def _is_fileno(function: Any, target: Any) -> bool:
    """Whether a call is one of `fileno`, made as a method or through a bound method."""
    callee = target if type(target) in (*FUNCTIONS, types.MethodType) else function
    return not is_standin(callee) and getattr(callee, "__name__", "") == "fileno"
