"""Move the clock that Python code sees, to find the tests whose names or results hold the date."""

import datetime
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SECONDS_A_DAY = 86_400


def move(days: float) -> None:
    """Call it before anything has imported these functions by name."""
    real_time, real_datetime = time.time, datetime.datetime

    def moved_time() -> float:
        return real_time() + days * _SECONDS_A_DAY

    class _AlsoTheReal(type):
        def __instancecheck__(cls, value: object) -> bool:
            if cls is Moved:
                return isinstance(value, real_datetime)
            return type.__instancecheck__(cls, value)

    class Moved(datetime.datetime, metaclass=_AlsoTheReal):
        @classmethod
        def now(cls, tz: "Any" = None) -> "Any":
            return real_datetime.fromtimestamp(moved_time(), tz)

        @classmethod
        def utcnow(cls) -> "Any":
            return cls.now(datetime.timezone.utc).replace(tzinfo=None)

    def defaulting_to_now(function: "Any") -> "Any":
        return lambda seconds=None: function(moved_time() if seconds is None else seconds)

    format_time, local_time = time.strftime, defaulting_to_now(time.localtime)
    replacements = {
        "time": moved_time,
        "localtime": local_time,
        "gmtime": defaulting_to_now(time.gmtime),
        "ctime": defaulting_to_now(time.ctime),
        "strftime": lambda form, moment=None: format_time(form, moment or local_time()),
    }
    vars(time).update(replacements)
    Moved.__name__ = Moved.__qualname__ = Moved.__module__ = "datetime"
    vars(datetime).update(datetime=Moved)
