"""A system call that seccomp has stopped, as the broker sees it."""

import errno
import fcntl
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pytest_codebench.sandbox.policy import is_below

# In place of a folder's descriptor, this stands for the working folder.
AT_FDCWD = -100

# The requests on a listener that `man seccomp_unotify` describes, each with its structure.
_RECEIVE = 0xC0502100
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
_SEND = 0xC0182101
_RESPONSE = struct.Struct("QqiI")
_ADD_DESCRIPTOR = 0x40182103
_ADDITION = struct.Struct("QIIII")
_FLAG_CONTINUE = 1
_FLAG_SET_DESCRIPTOR = 1

_MAX_PATH_BYTES = 4096


class Outside(PermissionError):
    """The caller named a file that is not in its scratch folder."""

    def __init__(self) -> None:
        super().__init__(errno.EPERM, "outside the scratch folder")


class Call:
    """The next call that waits on a listener. Its caller may be killed at any point."""

    def __init__(self, listener: int, names: dict[int, str], writable: list[str]) -> None:
        """`names` are those of the calls by number, and `writable` the folders of scratch."""
        notification = bytearray(_NOTIFICATION.size)
        fcntl.ioctl(listener, _RECEIVE, notification)
        self._id, caller, _, number, _, _, *args = _NOTIFICATION.unpack(notification)
        # The id of the thread that made the call.
        self.caller: int = caller
        self.name = names[number]
        # All six registers, as unsigned numbers, however many the call uses.
        self.args: list[int] = args
        self._listener = listener
        self._writable = writable

    def settle(self, decide: Callable[["Call"], int | None]) -> None:
        """Answer with what `decide` returns or raises. None lets the kernel make the call."""
        try:
            result = decide(self)
        except OSError as refusal:
            self._respond(error=refusal.errno or errno.EPERM)
        except (ValueError, OverflowError):
            self._respond(error=errno.EINVAL)
        else:
            if result is None:
                self._respond(flags=_FLAG_CONTINUE)
            else:
                self._respond(result=result)

    def _respond(self, *, result: int = 0, error: int = 0, flags: int = 0) -> None:
        with suppress(OSError):
            fcntl.ioctl(self._listener, _SEND, _RESPONSE.pack(self._id, result, -error, flags))

    def give(self, handle: int, *, in_place_of: int | None = None, flags: int = 0) -> int:
        """Copy a descriptor into the caller, and return its number there."""
        if in_place_of is None:
            addition = _ADDITION.pack(self._id, 0, handle, 0, flags)
        else:
            addition = _ADDITION.pack(self._id, _FLAG_SET_DESCRIPTOR, handle, in_place_of, flags)
        return int(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, bytearray(addition)))

    def memory(self, address: int, size: int) -> bytes:
        """Up to `size` bytes of the caller's memory, which it may change at any time."""
        with open(f"/proc/{self.caller}/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, address)

    def text(self, address: int) -> str:
        """The path that lies at an address of the caller's."""
        path, _, _ = self.memory(address, _MAX_PATH_BYTES).partition(b"\0")
        return os.fsdecode(path)

    @contextmanager
    def pinned(
        self, folder: int, name: str, *, follow: bool = True, or_top: bool = False
    ) -> Iterator[str]:
        """A safe path to the file that the caller means. Raises `Outside` unless it is in scratch.

        If the broker checked `work/a` and then used that name, the caller could make it a link to
        another file in between. So the file is opened first, the check is on what was opened, and
        the path that is given leads through that descriptor.

        `folder` is the caller's descriptor that `name` starts from, and with no name it is the file
        itself. `follow` says whether a link at the end of `name` is followed. With `or_top`, a
        writable folder itself will do as well as what is in it.
        """
        caller = f"/proc/{self.caller}"
        meant = f"{caller}/cwd" if folder == AT_FDCWD else f"{caller}/fd/{folder}"
        flags = os.O_PATH
        if name:
            # To the broker, /proc/self would be the launcher.
            meant = os.path.join(meant, name.replace("/proc/self/", f"{caller}/", 1))
            if not follow:
                flags |= os.O_NOFOLLOW

        handle = os.open(meant, flags)
        try:
            path = f"/proc/self/fd/{handle}"
            real_path = os.readlink(path)
            is_inside = any(is_below(real_path, top) for top in self._writable)
            is_allowed_top = or_top and real_path in self._writable
            if not is_inside and not is_allowed_top:
                raise Outside
            yield path
        finally:
            os.close(handle)


def as_int(register: int) -> int:
    """An argument of type `int`: the lower half of its register, with a sign."""
    return (register + 2**31) % 2**32 - 2**31
