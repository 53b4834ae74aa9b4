"""Runs in the judge: the rules for what may cross the bridge, in either direction.

`Guard` is the whole of the judge's rules. It inherits those for the candidate's requests from
`access`, and those for operators on the candidate's objects from `operators`.
"""

from __future__ import annotations

import copy
import enum
import io
import sys
import types
from collections.abc import Callable
from typing import Any

from pytest_codebench.bridge.encoding.values import VALUES, type_name
from pytest_codebench.bridge.judge.access import FUNCTIONS, NEVER_SENT, AccessRules
from pytest_codebench.bridge.judge.hedges import Hedges
from pytest_codebench.bridge.names import (
    ENUM_MODULES,
    RUNNERS,
    is_mock,
    is_standard,
    library_of,
    look_up,
)
from pytest_codebench.bridge.objects.mirrors import ABSTRACT_MODULES, is_native
from pytest_codebench.bridge.objects.standins import is_standin, peer_of
from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.bridge.wire import Broken, Message, Shape

# Past this, a check is quicker and steadier in one process.
_MAX_REFERENCE_MESSAGES = 60_000
# Tests that shorten the switch interval and call this often are hunting a race. Across the bridge,
# threads meet inside the candidate's code about a thousand times less often.
_MAX_RACING_MESSAGES = 1000
# The candidate says what the bridge has cost it, and is believed up to this many times the judge's.
_MOST_TIMES_THE_JUDGE = 2
# For the few steps of each call that fall outside both ends' stopwatches.
_UNMEASURED = 1.15
# The CPU seconds that are left to add up before the worker is told.
_ALLOWANCE_STEP = 0.05
# The objects of these libraries lead to the rest of the judge. Hypothesis's are handed over, since
# its strategies make arguments of its own classes, such as `randoms()`.
_NOT_HANDED_OVER = {*RUNNERS, "logging"} - {"hypothesis"}


class Guard(AccessRules):
    """The rules of the judge's `Peer`, for one check of one program."""

    def __init__(
        self,
        profile: ReferenceProfile,
        learning: bool,
        tests_folder: str,
        allow: Callable[[float], None],
    ) -> None:
        """With `learning`, the program is the reference, and `profile` is filled in.

        `allow` is told of the CPU seconds that the bridge costs, which are added to the limit.
        """
        super().__init__(profile, learning, tests_folder)
        self._allow = allow
        self._allowed = 0.0
        self._hedges = Hedges(profile, learning)
        # The test that is running, which the recorder sets.
        self.test = ""
        # The top-level modules that are the solution's own, and so no library's.
        self.own_modules = {"solution", "tests"}

    def for_fork(self) -> Guard:
        """The same rules and records, for the bridge to a child of the candidate's."""
        forked = copy.copy(self)
        forked._allowed = 0.0
        return forked

    def objection(self) -> str | None:
        """Why a check fails though its tests have passed, or None."""
        return self._hedges.objection()

    # What the judge sends.

    def name_to_send(self, value: Any) -> tuple[str, str] | None:
        """The standard library's functions run where they are called, with the caller's rights."""
        name = super().name_to_send(value)
        if type(value) is types.ModuleType and is_standard(value.__name__):
            name = value.__name__, ""
        elif type(value) in FUNCTIONS and is_standard(value.__module__):
            if look_up(value.__module__, value.__qualname__) is value:
                name = value.__module__, value.__qualname__
        if name:
            self._sent_by_name.add(id(value))
        return name

    def sending(self, value: Any) -> None:
        """Refuse to hand over an object from which the tests or their runner can be reached."""
        cls = type(value)
        # What `capsys` puts in place of a stream is of a class of pytest's, and leads nowhere.
        is_capture = library_of(cls) == "_pytest" and issubclass(cls, io.IOBase)
        if issubclass(cls, BaseException) or is_mock(value) or is_capture:
            return

        libraries = set(map(library_of, cls.__mro__))
        if isinstance(value, NEVER_SENT) or libraries & _NOT_HANDED_OVER:
            if type_name(cls) == "unittest._SentinelObject":
                return
            raise Broken("unsupported", f"a {cls.__name__} of the tests cannot be handed over")

        if self.learning and not is_standard(cls.__module__) and not self.is_of_tests(cls):
            self.profile.foreign.add(library_of(cls))
        if "sqlite3" in libraries:
            _forbid_attach(value)

    # What the candidate sends.

    def find(self, module: str, qualname: str) -> Any:
        """A standard class or an exception that the judge has loaded. It imports nothing.

        A runner's exception is never found, or a candidate could skip a test by raising one.
        """
        if module.partition(".")[0] in RUNNERS:
            return None
        real: Any = look_up(module, qualname)
        if not issubclass(type(real), type) or is_standin(real) or library_of(real) in RUNNERS:
            return None
        if issubclass(real, BaseException):
            steers_the_run = any(library_of(base) in RUNNERS for base in real.__mro__)
            return None if steers_the_run else real
        return real if is_standard(real.__module__) else None

    def find_sent(self, module: str, qualname: str) -> Any:
        """Only a member of an enum. A function, such as `eval`, would run in the judge."""
        found = look_up(module, qualname, may_import=module in ENUM_MODULES)
        if not issubclass(type(found), enum.Enum):
            raise ValueError("only a constant may be sent by name")
        return found

    def accepts(self, real: Any) -> bool:
        """Only a class of plain data, since a test may call what it is given, as a factory."""
        if is_native(real) or real in (bool, object, type(None)):
            return True
        if real.__module__ in ABSTRACT_MODULES:
            return True
        name = type_name(real)
        return name in VALUES or name in ("sqlite3.Row", "typing.Any")

    def described(self, shape: Shape, real: Any) -> None:
        """Note the reference's use of other libraries, and the fields of its named tuples."""
        if not self.learning:
            return
        # A library's errors cross as they are, and what they carry is only read.
        library = shape.module.partition(".")[0]
        if real is None and "in_error" not in shape.traits:
            if library not in self.own_modules and not is_standard(library):
                self.profile.foreign.add(library)
        if shape.tuple_fields:
            stated = [name for name in shape.tuple_fields if name in self.profile.stated]
            self.profile.tuple_fields[shape.qualname] = stated

    def after_message(self, message: Message) -> None:
        """See that no record was changed, and allow for the time that the bridge has cost."""
        self._spies.check_copies()

        judges_seconds = self.peer.spent
        candidates_seconds = min(_MOST_TIMES_THE_JUDGE * judges_seconds, message.spent)
        owed = _UNMEASURED * (judges_seconds + candidates_seconds)
        if owed > self._allowed + _ALLOWANCE_STEP:
            self._allow(owed - self._allowed)
            self._allowed = owed

        if self.learning:
            self._check_reference_calls()

    def _check_reference_calls(self) -> None:
        """Fail the reference, and so make the check shared, if the tests call it too often."""
        messages = self.peer.codec.seen
        if messages > _MAX_REFERENCE_MESSAGES:
            raise Broken("unsupported", f"the tests make over {_MAX_REFERENCE_MESSAGES:,} calls")
        is_racing = "switch_interval" in self.profile.facets and self.peer.has_threads
        if is_racing and messages > _MAX_RACING_MESSAGES:
            raise Broken("unsupported", "the tests hunt a race with many calls from threads")

    def raising(self, error: BaseException) -> None:
        self._hedges.note(type(error), f"{self.test}:{self.test_line()}")

    def may_set(self, generator: str) -> bool:
        return self._allowed_by_reference(generator)

    def star_names(self, module: Any) -> list[str]:
        """No more than the reference's: a candidate's `abs` must not replace the tests'."""
        module_name = module.__name__
        try:
            offered = list(peer_of(module).request("getattr", module, "__all__"))
        except AttributeError:
            offered = [name for name in dir(module) if not name.startswith("_")]
        if self.learning:
            self.profile.exports[module_name] = offered
        return [name for name in self.profile.exports.get(module_name, ()) if name in offered]


def _forbid_attach(value: Any) -> None:
    """`ATTACH` and `VACUUM INTO` would open files with the judge's rights."""
    sqlite3 = sys.modules["sqlite3"]
    connection = value.connection if isinstance(value, sqlite3.Cursor) else value
    if isinstance(connection, sqlite3.Connection):

        def authorize(action: int, file_name: str | None, *details: Any) -> int:
            # A plain VACUUM attaches a database with no name.
            refused = action == sqlite3.SQLITE_ATTACH and file_name != ""
            return int(sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK)

        try:
            sqlite3.Connection.set_authorizer(connection, authorize)
        except sqlite3.ProgrammingError as error:
            if "closed" not in str(error):
                raise
