"""Send the host one line of JSON for each event. `execution.Event` describes them."""

import os
from json.encoder import JSONEncoder

from .integrity import Integrity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .debugger import Debugger

_MESSAGE_CHARS = 6000


class Reporter:
    """Tests replace the library's functions with mocks, so this keeps its own references."""

    def __init__(self, channel: int, token: str) -> None:
        """`token` begins each line. Code that only writes to every descriptor does not know it."""
        self.integrity = Integrity()
        self._channel = channel
        self._token = token
        self._encode = JSONEncoder().encode
        self._write = os.write
        self._own_id = os.getpid
        self._process = os.getpid()
        # If the run is for a debugger: that, and the id of the test to debug. None is the first.
        self.debugger: Debugger | None = None
        self.debugged_test: str | None = None
        self._running: str | None = None

    def start(self, test: str) -> None:
        self._running = test
        self._send({"type": "Start", "test": test})
        if self.debugger:
            self.debugged_test = self.debugged_test or test
            self.debugger.begin_test(is_chosen=test == self.debugged_test)

    def raised(self, error: BaseException) -> None:
        """The running test has failed with this exception or, if none is running, an import has."""
        if self.debugger and self._running in (None, self.debugged_test):
            self.debugger.after_failure(error)

    def result(
        self,
        test: str,
        outcome: str,
        message: str = "",
        description: str = "",
        printed: "str | None" = None,
    ) -> None:
        """`outcome` is `passed`, `failed`, `skipped` or `xfailed`."""
        self.integrity.look()
        event = {"type": "Result", "test": test, "outcome": outcome, "description": description}
        printed = printed and printed[-_MESSAGE_CHARS:]
        self._send({"message": _shortened(message), "printed": printed, **event})

    def error(self, where: str, message: str) -> None:
        """A failure outside any test, such as a test file that cannot be imported."""
        self._send({"type": "Error", "where": where, "message": _shortened(message)})

    def done(self, lines: "dict[str, list[int]]") -> None:
        self.integrity.look()
        self._send({"type": "Done", "changed": sorted(self.integrity.changed), "lines": lines})

    def _send(self, event: "dict[str, object]") -> None:
        # A test's fork runs on through the runner's code, and has nothing to report.
        if self._own_id() != self._process:
            return
        for name, value in event.items():
            if isinstance(value, str):
                event[name] = value.encode("utf-8", "backslashreplace").decode()
        data = (self._token + self._encode(event) + "\n").encode()
        while data:
            data = data[self._write(self._channel, data) :]


def _shortened(message: str) -> str:
    if len(message) <= _MESSAGE_CHARS:
        return message
    half = _MESSAGE_CHARS // 2
    return message[:half] + "\n[...]\n" + message[-half:]
