"""What a lean candidate sends to its worker: one frame for each call, of a kind and its content.

A returned value is pickled, with no reference to any class or function, so the judge's unpickler
builds nothing but plain data. The pickle has no memo either, so equal values that were built alike
give equal bytes, and the worker can pass a known result without reading it.
"""

# The C module alone, since `pickle` would make the fork server larger.
from _pickle import Pickler
from collections import UserList, UserString
from collections.abc import Iterable, Mapping, Set
from io import BytesIO
from itertools import islice
from numbers import Number
from typing import Any

# The call returned plain data; or other objects, which were converted as far as they could be; or
# other objects, where no conversion was asked for.
PLAIN = b"p"
CONVERTED = b"c"
NOT_PLAIN = b"n"
# The call returned plain data that is too large to send. What follows is the hash of its outcome.
HASHED = b"#"
# The call raised an exception, or the program's import did. What follows is a `failure_text`.
RAISED = b"r"
NOT_LOADED = b"i"
# Comes before the outcome of a call that was the slowest so far. What follows is its CPU seconds.
SLOWEST = b"t"
# The compiled program, which a script sends before it runs, so that its next case need not compile.
COMPILED = b"b"

# In a converted value, each other object is a persistent id, whose first item is one of these.
LIKE = "like"  # the plain data that it equals
COMPLEX = "complex"  # its two parts
OTHER = "other"  # its `repr`, and its items if they were asked for and it has any

MAX_RESULT_MB = 256
_PROTOCOL = 5
_BASES: tuple[type[Any], ...] = (
    int,
    float,
    str,
    bytes,
    bytearray,
    list,
    tuple,
    dict,
    set,
    frozenset,
)
_PLAIN_TYPES = {*_BASES, bool, type(None)}
_MOST_ITEMS = 1_000_000
_TEXT_CHARS = 4000
_FRAMES_SHOWN = 4
_LINE_CHARS = 400


class _NotPlain(Exception):
    """A value holds an object that is no plain data."""


class _PlainPickler(Pickler):
    def reducer_override(self, value: object) -> Any:
        # The pickler asks only about the objects that it has no code of its own for.
        raise _NotPlain


class _ConvertingPickler(Pickler):
    lists_items = False

    def persistent_id(self, value: Any) -> Any:
        if type(value) in _PLAIN_TYPES:
            return None
        if isinstance(value, complex):
            return COMPLEX, float(value.real), float(value.imag)
        equal = _equal_plain_data(value)
        if equal is not None:
            return LIKE, equal
        return OTHER, repr(value)[:_TEXT_CHARS], _items(value) if self.lists_items else None


class Encoder:
    """Makes the outcome of each value that a call returns."""

    def __init__(self, *, converts: bool, lists_items: bool = False) -> None:
        """`lists_items` is for a checker, which may accept any iterable, such as a generator."""
        self.converts = converts
        self.lists_items = lists_items
        self._buffer = BytesIO()
        self._pickler = _PlainPickler(self._buffer, _PROTOCOL)
        self._pickler.fast = True

    def encode(self, value: object) -> bytes:
        try:
            outcome = self._pickled(PLAIN, self._pickler, value)
            return outcome if len(outcome) <= MAX_RESULT_MB << 20 else hashed(outcome)
        except (_NotPlain, RecursionError, ValueError):
            # The last two are for a value that is very deep, or that holds itself.
            if not self.converts:
                return NOT_PLAIN
        pickler = _ConvertingPickler(self._buffer, _PROTOCOL)
        pickler.lists_items = self.lists_items
        return self._pickled(CONVERTED, pickler, value)

    def _pickled(self, kind: bytes, pickler: Pickler, value: object) -> bytes:
        buffer = self._buffer
        buffer.seek(0)
        buffer.truncate()
        buffer.write(kind)
        pickler.dump(value)
        return buffer.getvalue()


def hashed(outcome: bytes | bytearray) -> bytes:
    """Stands for an outcome. Only a program that has the value can make it."""
    # Imported late, since it would make the fork server larger.
    from hashlib import sha256

    return HASHED + sha256(outcome).digest()


def _equal_plain_data(value: Any) -> Any:
    """The plain data that an honest object of this class equals. None if there is none."""
    if isinstance(value, str | UserString):
        # `str` itself would give an enum's name.
        return str.__str__(value) if isinstance(value, str) else value.data
    for base in _BASES:
        if isinstance(value, base):
            return base(value)
    for kind, base in (Mapping, dict), (Set, set), (UserList, list):
        if isinstance(value, kind):
            return base(value)
    if type(value).__module__ == "numpy" and getattr(value, "size", None) == 1:
        listed = value.tolist()
        return listed if type(listed) in _PLAIN_TYPES else None
    if isinstance(value, Number):
        return _equal_number(value)
    return None


def _equal_number(value: Any) -> int | float | None:
    """For a `Decimal`, a `Fraction` and their like."""
    for base in int, float:
        try:
            number: int | float = base(value)
        except (ArithmeticError, TypeError, ValueError):
            continue
        if number == value:
            return number
    return None


def _items(value: object) -> list[object] | None:
    if not isinstance(value, Iterable):
        return None
    return list(islice(value, _MOST_ITEMS))


def failure_text(error: BaseException, path: str, source: str) -> bytes:
    """The attempt's reason on one line, and then the program's last frames and the error."""
    reason = "exception"
    if isinstance(error, MemoryError):
        reason = "memory"
    elif isinstance(error, SyntaxError) and error.filename == path:
        reason = "syntax"

    places = []
    traceback = error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename == path:
            places.append((traceback.tb_lineno, traceback.tb_frame.f_code.co_name))
        traceback = traceback.tb_next
    # The frames may hold what filled the memory.
    error.__traceback__ = None

    text = f"{reason}\n"
    lines = source.split("\n")
    for number, function in places[-_FRAMES_SHOWN:]:
        text += f"{path}:{number}: in {function}\n"
        if number and 0 < number <= len(lines):
            text += f"    {lines[number - 1].strip()[:_LINE_CHARS]}\n"
    text += "".join(f"E   {line}\n" for line in headline(error).splitlines())
    return text.encode(errors="backslashreplace")


def headline(error: BaseException) -> str:
    """The error's class and the start of its message."""
    try:
        message = str(error)[:_TEXT_CHARS]
    except BaseException:
        message = "<its message cannot be read>"
    return f"{type(error).__name__}: {message}".removesuffix(": ")
