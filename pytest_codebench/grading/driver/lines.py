"""Record which lines of a few files run. The environment need not have `coverage` for it."""

import sys
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def record(paths: "list[str]") -> "dict[str, set[int]]":
    """By path, a set that fills with the numbers of the lines as they run."""
    executed: dict[str, set[int]] = {path: set() for path in paths}

    def on_line(frame: "Any", event: str, argument: object) -> "Any":
        if event == "line":
            executed[frame.f_code.co_filename].add(frame.f_lineno)
        return on_line

    def on_call(frame: "Any", event: str, argument: object) -> "Any":
        return on_line if frame.f_code.co_filename in executed else None

    threading.settrace(on_call)
    sys.settrace(on_call)
    return executed
