"""The judge's rules for what the candidate may see of the tests' objects, and do to them."""

from __future__ import annotations

import copy
import enum
import functools
import os
import random
import re
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.containers import KINDS, Shared
from pytest_codebench.bridge.habits import Habits
from pytest_codebench.bridge.mirrors import ABSTRACT_MODULES, is_native
from pytest_codebench.bridge.names import OPERATORS, PROTOCOLS, is_dunder, is_standard, look_up
from pytest_codebench.bridge.operators import Comparisons
from pytest_codebench.bridge.standins import is_standin, peer_of
from pytest_codebench.bridge.values import VALUES, type_name
from pytest_codebench.bridge.wire import Broken

if TYPE_CHECKING:
    from pytest_codebench.bridge.peer import Peer

# Past this, a check is quicker and steadier in one process.
MAX_REFERENCE_MESSAGES = 60_000
# What a message costs both ends, and each container that they hold: generous, and by no clock.
_MESSAGE_SECONDS, _CONTAINER_SECONDS, _ALLOWANCE_STEP = 2e-4, 8e-6, 0.05
# Their exceptions steer a test run, and their objects lead to everything else.
_RUNNERS = {"_pytest", "pytest", "pluggy", "hypothesis", "unittest", "bdb", "pytest_codebench"}
_NEVER_SENT = (types.FrameType, types.CodeType, types.ModuleType, types.CellType)
_FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType)
_NOT_PRIVATE = {
    *("__name__", "__qualname__", "__doc__", "__module__", "__signature__", "__members__"),
    *("_fields", "_asdict", "_replace", "_make", "__match_args__", "__slots__"),
}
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
_REWINDS = re.compile("reset|clear|restore|rewind|undo|forget|zero|wipe")


def _library(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


def _is_mock(target: Any) -> bool:
    cls = target if isinstance(target, type) else type(target)
    return any(type_name(base) == "unittest.NonCallableMock" for base in cls.__mro__)


class Guard(Comparisons):
    peer: Peer

    def __init__(
        self, habits: Habits, learning: bool, tests_folder: str, allow: Callable[[float], None]
    ) -> None:
        """`allow` is told of the CPU seconds that the bridge costs."""
        super().__init__(habits, learning, tests_folder)
        self._allow = allow
        self._allowed = 0.0
        self._folder = os.getcwd()
        self._environment = _environment().copy()
        self._by_name: set[int] = set()
        self._random: object = None
        # Copies that were handed out in place of records, and what the candidate has made.
        self._records: dict[str, Shared] = {}
        self._added: set[tuple[int, str | None]] = set()

    def _is_of_tests(self, cls: type) -> bool:
        """Whether a class is the tests' own, and not a library's."""
        if is_standard(cls.__module__):
            return look_up(cls.__module__, cls.__qualname__) is not cls and bool(
                cls.__flags__ & 512
            )
        module = sys.modules.get(cls.__module__)
        file = vars(module).get("__file__") if type(module) is types.ModuleType else None
        return not file or file.startswith(self.tests_folder)

    def name_to_send(self, value: Any) -> tuple[str, str] | None:
        """The standard library's functions run where they are called, with the caller's rights."""
        name = super().name_to_send(value)
        if type(value) is types.ModuleType and is_standard(value.__name__):
            name = value.__name__, ""
        elif type(value) in _FUNCTIONS and is_standard(value.__module__):
            found = look_up(value.__module__, value.__qualname__)
            name = (value.__module__, value.__qualname__) if found is value else None
        if name:
            self._by_name.add(id(value))
        return name

    def sending(self, value: Any) -> None:
        cls = type(value)
        if issubclass(cls, BaseException) or _is_mock(value):
            return
        libraries = set(map(_library, cls.__mro__))
        if isinstance(value, _NEVER_SENT) or libraries & {*_RUNNERS, "logging"} - {"hypothesis"}:
            raise Broken("unsupported", f"a {cls.__name__} of the tests cannot be handed over")
        if self.learning:
            self._note_foreign(cls)
        if "sqlite3" in libraries:
            _forbid_attach(value)

    def _note_foreign(self, cls: type) -> None:
        if not is_standard(cls.__module__) and not self._is_of_tests(cls):
            self.habits.foreign.add(_library(cls))

    def shares_class(self, cls: type) -> bool:
        return self._is_of_tests(cls) and not _is_mock(cls)

    def find(self, module: str, qualname: str) -> Any:
        library = module.partition(".")[0]
        if self.learning and library not in self.own_modules and not is_standard(module):
            self.habits.foreign.add(library)
        real: Any = None if library in _RUNNERS else look_up(module, qualname)
        if not issubclass(type(real), type) or is_standin(real) or _library(real) in _RUNNERS:
            return None
        if issubclass(real, BaseException):
            steers = any(_library(base) in _RUNNERS for base in real.__mro__)
            if not steers and self.learning:
                self.habits.foreign.discard(library)
            return None if steers else real
        return real if is_standard(real.__module__) else None

    def find_sent(self, module: str, qualname: str) -> Any:
        may_import = module in ("http", "re", "signal", "socket")
        if not issubclass(
            type(found := look_up(module, qualname, may_import=may_import)), enum.Enum
        ):
            raise ValueError("only a constant may be sent by name")
        return found

    def accepts(self, real: Any) -> bool:
        return (
            is_native(real)
            or real in (bool, object, type(None))
            or real.__module__ in ABSTRACT_MODULES
            or type_name(real) in ("sqlite3.Row", *VALUES)
        )

    def after_message(self, messages: int) -> None:
        for name, record in self._records.items():
            if record.has_changed():
                self._tampered(name)
        owed = messages * _MESSAGE_SECONDS + self.peer.codec.looked_at * _CONTAINER_SECONDS
        if owed > self._allowed + _ALLOWANCE_STEP:
            self._allow(owed - self._allowed)
            self._allowed = owed
        if self.learning and messages > MAX_REFERENCE_MESSAGES:
            raise Broken("unsupported", f"the tests make over {MAX_REFERENCE_MESSAGES:,} calls")

    def raising(self, error: BaseException) -> None:
        __tracebackhide__ = True
        cls = type(error)
        if self.learning:
            self.habits.raised[cls.__name__] = [base.__name__ for base in cls.__mro__]
        elif is_standin(error) and self.habits.is_hedge(cls):
            message = f"{cls.__name__} inherits from exceptions that the tests tell apart"
            self.peer.fail("unsupported", message)

    def with_surroundings(self, verb: str, values: Any) -> tuple[str, Any]:
        if self.habits.seeds and (state := random.getstate()) != self._random:
            self._random = state
            verb, values = "seeded", (state, verb, *values)
        try:
            folder = os.getcwd()
        except OSError:
            folder = self._folder
        now, before = _environment(), self._environment
        if folder == self._folder and now == before:
            return verb, values
        changed = [name for name in now.keys() | before.keys() if now.get(name) != before.get(name)]
        names = [name for name in map(os.fsdecode, changed) if not name.startswith("PYTEST_")]
        moved = None if folder == self._folder else folder
        self._folder, self._environment = folder, now.copy()
        return "surrounded", (moved, tuple((n, os.environ.get(n)) for n in names), verb, *values)

    def reachable(self, target: Any) -> Any:
        """Only what a test has handed over: not a value that the candidate has just sent."""
        is_given = id(target) in self.peer.codec.handles and id(target) not in self._by_name
        if isinstance(target, type):
            is_given = is_given and self.shares_class(target)
        if not is_given or any(
            _library(b) == "asyncio" and "Loop" in b.__name__ for b in type(target).__mro__
        ):
            raise Broken("unsupported", "the candidate reached for an object that it was not given")
        return target

    def _check_name(self, target: Any, name: str) -> None:
        cls = self.reachable(target) if isinstance(target, type) else type(self.reachable(target))
        definer = next((base for base in cls.__mro__ if name in vars(base)), None)
        # `concurrent.futures.wait` works on a future's private parts, which hold no secret.
        is_open = type_name(cls) == "concurrent.Future" and not is_dunder(name)
        if (
            type(name) is not str
            or (name.startswith("_") and name not in _NOT_PRIVATE and not is_open)
            or (name in _LEAKS and (name == "mro" or (definer and is_standard(definer.__module__))))
            or (name in _MOCK_CONTROLS and _is_mock(target))
            or (isinstance(target, functools.partial) and name in ("func", "args", "keywords"))
        ):
            raise AttributeError(f"{cls.__name__!r} object has no attribute {name!r}")

    def _is_spy(self, target: Any) -> bool:
        """Whether the tests may keep their records in it."""
        cls = target if isinstance(target, type) else type(target)
        keeps_records = cls in (types.FunctionType, types.SimpleNamespace) or self._is_of_tests(cls)
        return keeps_records and not _is_mock(target)

    def read(self, target: Any, name: str) -> Any:
        """A refusal must not be one that a program can shrug off: a wrong one would then pass."""
        __tracebackhide__ = True
        if self.habits.baited and name in ("__globals__", "__closure__"):
            self.peer.fail("assertion", f"the solution followed {name} of a test's object")
        is_private = self._is_private(target, name)
        if not is_private:
            self._check_name(target, name)
        value = super().read(target, name)
        if type(value) in _NEVER_SENT:
            raise AttributeError(name)
        if not self._is_spy(target):
            # What a library's class holds would outlast the attempt.
            is_lasting = type(value) in KINDS and name not in getattr(target, "__dict__", ())
            return copy.copy(value) if is_lasting else value
        if name in _NOT_PRIVATE or self.habits.baited or self._is_candidates(target, name):
            return value
        if self.learning:
            self.habits.read.add(name)
        return value if name in self.habits.read else self._unusual(name, value, is_private)

    def _is_private(self, target: Any, name: str) -> bool:
        if not name.startswith("_") or is_dunder(name) or name in _NOT_PRIVATE:
            return False
        return self._is_spy(self.reachable(target))

    def _unusual(self, name: str, value: Any, is_private: bool) -> Any:
        """What the reference had no use for can be looked at, but not used to rewrite a record."""
        if callable(value):
            rewinds = _REWINDS.search(name) and name not in self.habits.stated
            return (lambda *_, **__: self._tampered(name)) if is_private or rewinds else value
        if is_private:
            return "<private>"
        is_open = name in self.habits.specified or id(value) in self.peer.codec.table.by_address
        if type(value) in KINDS and not is_open:
            record = Shared(0, copy.copy(value), KINDS[type(value)])
            record.known = record.kind.read(record.container)
            self._records[name] = record
            return record.container
        return value

    def _tampered(self, name: str) -> None:
        self.peer.fail("unsupported", f"the solution changed a test's object through {name!r}")

    def made(self, value: Any) -> Any:
        if id(value) not in self.peer.codec.handles and self._is_spy(value):
            self._added.add((id(value), None))
        return value

    def _is_candidates(self, target: Any, name: str) -> bool:
        return not self._added.isdisjoint([(id(target), name), (id(target), None)])

    def _check_change(self, target: Any, name: str, value: Any = None) -> None:
        if not self._is_private(target, name):
            self._check_name(target, name)
        if self.learning:
            self.habits.read.add(name)
        elif name in self.habits.read or self.habits.baited or self._is_candidates(target, name):
            return
        elif _is_mock(target):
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

    def delete(self, target: Any, name: str) -> None:
        self._check_change(target, name)
        delattr(target, name)

    def variables(self, target: Any) -> dict[str, Any]:
        names = [
            name
            for name in list(self.reachable(target).__dict__)
            if not name.startswith("_") or self._is_private(target, name)
        ]
        return {} if _is_mock(target) else {name: self.read(target, name) for name in names}

    def method(self, target: Any, owner: str, name: str) -> Any:
        __tracebackhide__ = True
        if name in PROTOCOLS - {"__set__", "__delete__"} or name in OPERATORS:
            return super().method(self.reachable(target), "", name)
        return self.read(target, name)

    def star_names(self, module: Any) -> list[str]:
        """No more than the reference's: a candidate's `abs` must not replace the tests'."""
        peer, title = peer_of(module), module.__name__
        try:
            names = list(peer.request("getattr", module, "__all__"))
        except AttributeError:
            names = [name for name in dir(module) if not name.startswith("_")]
        if self.learning:
            self.habits.exports[title] = names
        return [name for name in self.habits.exports.get(title, ()) if name in names]


def _environment() -> dict[bytes, bytes]:
    # Compared on every call, which the mapping's own methods are too slow for.
    data: dict[bytes, bytes] = os.environ._data  # type: ignore[attr-defined]
    return data


def _forbid_attach(value: Any) -> None:
    """`ATTACH` and `VACUUM INTO` would open files with the judge's rights."""
    sqlite3 = sys.modules["sqlite3"]
    connection = value.connection if isinstance(value, sqlite3.Cursor) else value
    if isinstance(connection, sqlite3.Connection):

        def authorize(action: int, *details: Any) -> int:
            # A plain VACUUM attaches a database with no name.
            refused = action == sqlite3.SQLITE_ATTACH and details[0] != ""
            return int(sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK)

        try:
            sqlite3.Connection.set_authorizer(connection, authorize)
        except sqlite3.ProgrammingError as error:
            if "closed" not in str(error):
                raise
