"""A system call that seccomp has stopped, as the warden sees it."""

import errno
import fcntl
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pytest_codebench.sandbox.policy import is_below

CWD = -100

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_REQUEST, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_CONTINUE = 1
_SET_DESCRIPTOR = 1


class Outside(PermissionError):
    """The caller named a file that is not in its scratch folder."""

    def __init__(self) -> None:
        super().__init__(errno.EPERM, "outside the scratch folder")


class Call:
    """The next call that waits on a listener. Its caller may be killed at any point."""

    def __init__(self, listener: int, names: dict[int, str], writable: list[str]) -> None:
        request = bytearray(_REQUEST.size)
        fcntl.ioctl(listener, _RECEIVE, request)
        self._id, caller, _, number, _, _, *args = _REQUEST.unpack(request)
        # The id of the thread that made the call.
        self.caller: int = caller
        self.name = names[number]
        self.args: list[int] = args
        self._listener = listener
        self._writable = writable

    def settle(self, decide: Callable[["Call"], int | None]) -> None:
        """Answer with what `decide` returns or raises. None lets the kernel make the call."""
        error = 0
        try:
            value = decide(self)
        except OSError as refusal:
            value, error = 0, -(refusal.errno or errno.EPERM)
        except (ValueError, OverflowError):
            value, error = 0, -errno.EINVAL
        flags = _CONTINUE if value is None else 0
        with suppress(OSError):
            fcntl.ioctl(self._listener, _SEND, _RESPONSE.pack(self._id, value or 0, error, flags))

    def give(self, handle: int, *, in_place_of: int | None = None, flags: int = 0) -> int:
        """Copy a descriptor into the caller, and return its number there."""
        how = 0 if in_place_of is None else _SET_DESCRIPTOR
        request = struct.pack("QIIII", self._id, how, handle, in_place_of or 0, flags)
        return int(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, bytearray(request)))

    def memory(self, address: int, size: int) -> bytes:
        with open(f"/proc/{self.caller}/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, address)

    def text(self, address: int) -> str:
        return os.fsdecode(self.memory(address, 4096).partition(b"\0")[0])

    @contextmanager
    def pinned(
        self, folder: int, name: str, *, follow: bool = True, or_top: bool = False
    ) -> Iterator[str]:
        """A name that cannot be redirected for the file that the caller means, if it is its own.

        `folder` is the caller's descriptor that `name` starts from. With `or_top`, a writable
        folder itself will do as well as what is in it.
        """
        caller = f"/proc/{self.caller}"
        start = f"{caller}/cwd" if folder == CWD else f"{caller}/fd/{folder}"
        name = name.replace("/proc/self/", f"{caller}/", 1)
        flags = os.O_PATH | (0 if follow or not name else os.O_NOFOLLOW)
        handle = os.open(os.path.join(start, name) if name else start, flags)
        try:
            path = f"/proc/self/fd/{handle}"
            real = os.readlink(path)
            is_inside = any(is_below(real, own) for own in self._writable)
            if not is_inside and not (or_top and real in self._writable):
                raise Outside
            yield path
        finally:
            os.close(handle)


def as_int(register: int) -> int:
    """An argument of type `int`, of which the kernel ignores the upper half."""
    return (register + 2**31) % 2**32 - 2**31
