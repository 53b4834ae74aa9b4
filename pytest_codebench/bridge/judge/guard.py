"""The judge's rules for what may cross the bridge, and what it notes of the reference's run."""

from __future__ import annotations

import copy
import enum
import io
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pytest_codebench.bridge.encoding.values import VALUES, type_name
from pytest_codebench.bridge.judge.access import FUNCTIONS, NEVER_SENT, Access
from pytest_codebench.bridge.judge.hedges import Hedges
from pytest_codebench.bridge.names import (
    RUNNERS,
    is_mock,
    is_standard,
    library_of,
    look_up,
)
from pytest_codebench.bridge.objects.mirrors import ABSTRACT_MODULES, is_native
from pytest_codebench.bridge.objects.standins import is_standin, peer_of
from pytest_codebench.bridge.profile import Habits
from pytest_codebench.bridge.wire import Broken, Message, Shape

if TYPE_CHECKING:
    pass

# Past this, a check is quicker and steadier in one process.
MAX_REFERENCE_MESSAGES = 60_000
# Tests that shorten the switch interval and call this often are hunting a race. Across the bridge,
# threads meet inside the candidate's code about a thousand times less often.
_MAX_RACING_MESSAGES = 1000
# The candidate says what the bridge has cost it, and is believed up to this many times the judge's.
_MOST_TIMES_THE_JUDGE = 2
# For the few steps of each call that fall outside both ends' stopwatches.
_UNMEASURED = 1.15
_ALLOWANCE_STEP = 0.05


class Guard(Access):
    """The rules of the judge's end, for one check."""

    def __init__(
        self, habits: Habits, learning: bool, tests_folder: str, allow: Callable[[float], None]
    ) -> None:
        """`allow` is told of the CPU seconds that the bridge costs."""
        super().__init__(habits, learning, tests_folder)
        self._allow = allow
        self._allowed = 0.0
        self._hedges = Hedges(habits, learning)
        # The test that is running, which the recorder sets.
        self.test = ""

    def for_fork(self) -> Guard:
        """The same rules and records, for the bridge to a child of the candidate's."""
        forked = copy.copy(self)
        forked._allowed = 0.0
        return forked

    def objection(self) -> str | None:
        """Why a check fails though its tests have passed."""
        return self._hedges.objection()

    def name_to_send(self, value: Any) -> tuple[str, str] | None:
        """The standard library's functions run where they are called, with the caller's rights."""
        name = super().name_to_send(value)
        if type(value) is types.ModuleType and is_standard(value.__name__):
            name = value.__name__, ""
        elif type(value) in FUNCTIONS and is_standard(value.__module__):
            found = look_up(value.__module__, value.__qualname__)
            name = (value.__module__, value.__qualname__) if found is value else None
        if name:
            self._by_name.add(id(value))
        return name

    def sending(self, value: Any) -> None:
        cls = type(value)
        # What `capsys` puts in place of a stream is of a class of pytest's, and leads nowhere.
        is_capture = library_of(cls) == "_pytest" and issubclass(cls, io.IOBase)
        if issubclass(cls, BaseException) or is_mock(value) or is_capture:
            return
        libraries = set(map(library_of, cls.__mro__))
        if isinstance(value, NEVER_SENT) or libraries & {*RUNNERS, "logging"} - {"hypothesis"}:
            if type_name(cls) == "unittest._SentinelObject":
                return
            raise Broken("unsupported", f"a {cls.__name__} of the tests cannot be handed over")
        if self.learning:
            self._note_foreign(cls)
        if "sqlite3" in libraries:
            _forbid_attach(value)

    def _note_foreign(self, cls: type) -> None:
        if not is_standard(cls.__module__) and not self.is_of_tests(cls):
            self.habits.foreign.add(library_of(cls))

    def find(self, module: str, qualname: str) -> Any:
        library = module.partition(".")[0]
        real: Any = None if library in RUNNERS else look_up(module, qualname)
        if not issubclass(type(real), type) or is_standin(real) or library_of(real) in RUNNERS:
            return None
        if issubclass(real, BaseException):
            steers = any(library_of(base) in RUNNERS for base in real.__mro__)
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
            or type_name(real) == "typing.Any"
        )

    def described(self, shape: Shape, real: Any) -> None:
        if not self.learning:
            return
        # A library's errors cross as they are, and what they carry is only read.
        library = shape.module.partition(".")[0]
        if real is None and "in_error" not in shape.traits:
            if library not in self.own_modules and not is_standard(library):
                self.habits.foreign.add(library)
        if shape.tuple_fields:
            stated = [name for name in shape.tuple_fields if name in self.habits.stated]
            self.habits.tuple_fields[shape.qualname] = stated

    def after_message(self, message: Message) -> None:
        self._spies.check_copies()
        ours = self.peer.spent
        owed = _UNMEASURED * (ours + min(_MOST_TIMES_THE_JUDGE * ours, message.spent))
        if owed > self._allowed + _ALLOWANCE_STEP:
            self._allow(owed - self._allowed)
            self._allowed = owed
        if not self.learning:
            return
        if self.peer.codec.seen > MAX_REFERENCE_MESSAGES:
            raise Broken("unsupported", f"the tests make over {MAX_REFERENCE_MESSAGES:,} calls")
        is_racing = "switch_interval" in self.habits.facets and self.peer.has_threads
        if is_racing and self.peer.codec.seen > _MAX_RACING_MESSAGES:
            raise Broken("unsupported", "the tests hunt a race with many calls from threads")

    def raising(self, error: BaseException) -> None:
        self._hedges.note(type(error), f"{self.test}:{self.place()}")

    def may_set(self, generator: str) -> bool:
        return self._is_usual(generator)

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
