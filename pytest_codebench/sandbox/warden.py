"""Runs in the launcher, and answers the system calls that seccomp refers to it.

A caller can change its memory after the warden has read it. So a call is let through on the
strength of a path only where Landlock will judge it again; otherwise the warden makes the call.
"""

import errno
import fcntl
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pytest_codebench.sandbox import linux
from pytest_codebench.sandbox.policy import is_below
from pytest_codebench.sandbox.processes import descendants

METADATA = "chmod fchmod fchmodat chown fchown lchown fchownat utimensat"
SHARED_MEMORY = "link linkat unlink unlinkat"
SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
CALLS = f"fork vfork clone openat {METADATA} {SHARED_MEMORY} {SIGNALS}".split()

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_REQUEST, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_CONTINUE = 1
_CWD, _NO_FOLLOW = -100, 0x100
_SHM = "/dev/shm/"


class Warden:
    """Watches what one server starts."""

    def __init__(
        self, listener: int, server: int, names: dict[int, str], root: str, processes: int
    ) -> None:
        self.listener = listener
        self._server = server
        self._names = names
        self._writable = [f"{root}/work", f"{root}/tmp"]
        self._shm = f"{root}/shm/"
        self._processes = processes
        self._id = self._caller = 0

    def answer(self) -> None:
        request = bytearray(_REQUEST.size)
        # The caller may be killed at any point.
        with suppress(OSError):
            fcntl.ioctl(self.listener, _RECEIVE, request)
            self._id, self._caller, _, call, _, _, *args = _REQUEST.unpack(request)
            error = 0
            try:
                trusted = self._caller == self._server
                value = None if trusted else self._decide(self._names[call], args)
            except OSError as refusal:
                value, error = 0, -(refusal.errno or errno.EPERM)
            except (ValueError, OverflowError):
                value, error = 0, -errno.EINVAL
            flags = _CONTINUE if value is None else 0
            fcntl.ioctl(self.listener, _SEND, _RESPONSE.pack(self._id, value or 0, error, flags))

    def _decide(self, call: str, args: list[int]) -> int | None:
        """The call's result, or None to let the kernel make it."""
        if call in ("fork", "vfork", "clone"):
            if len(descendants(self._server)) >= self._processes:
                raise OSError(errno.EAGAIN, "too many processes")
            return None
        if call in SIGNALS.split():
            self._check_signal(_int(args[0]))
            return None
        if call in METADATA.split():
            self._change_metadata(call, args)
            return 0
        return self._share_memory(call, args)

    def _check_signal(self, target: int) -> None:
        family = descendants(self._server)
        if target == -1:
            raise PermissionError(errno.EPERM, "not the attempt's")
        if target > 0:
            os.kill(target, 0)
            if not any(os.path.exists(f"/proc/{pid}/task/{target}") for pid in family):
                raise PermissionError(errno.EPERM, "not the attempt's")
        elif target and -target not in map(os.getpgid, family):
            raise ProcessLookupError(errno.ESRCH, "not the attempt's")

    def _change_metadata(self, call: str, args: list[int]) -> None:
        if call in ("fchmod", "fchown"):
            args = [args[0], 0, *args[1:3], 0]
        elif call in ("chmod", "chown", "lchown"):
            args = [_CWD, *args[:3], _NO_FOLLOW if call == "lchown" else 0]
        flags = 0 if "chmod" in call else args[4] if "chown" in call else args[3]
        with self._pinned(_int(args[0]), args[1], follow=not flags & _NO_FOLLOW) as path:
            if "chmod" in call:
                os.chmod(path, args[2] & 0o7777)
            elif "chown" in call:
                if {_int(args[2])} - {-1, os.getuid()} or {_int(args[3])} - {-1, os.getgid()}:
                    raise PermissionError(errno.EPERM, "another owner")
            else:
                times = self._memory(args[2], 32).ljust(32, b"\0") if args[2] else None
                linux.checked(linux.libc.utimensat(_CWD, path.encode(), times, 0))

    @contextmanager
    def _pinned(self, folder: int, address: int, *, follow: bool) -> Iterator[str]:
        """A name that cannot be redirected for the file that the caller means, if it is its own."""
        caller = f"/proc/{self._caller}"
        start = f"{caller}/cwd" if folder == _CWD else f"{caller}/fd/{folder}"
        name = self._text(address).replace("/proc/self/", f"{caller}/", 1) if address else ""
        flags = os.O_PATH | (0 if follow or not name else os.O_NOFOLLOW)
        handle = os.open(os.path.join(start, name) if name else start, flags)
        try:
            path = f"/proc/self/fd/{handle}"
            if not any(is_below(os.readlink(path), own) for own in self._writable):
                raise PermissionError(errno.EPERM, "outside the scratch folder")
            yield path
        finally:
            os.close(handle)

    def _share_memory(self, call: str, args: list[int]) -> int | None:
        """Give the cell a `/dev/shm` of its own, which `multiprocessing` needs for its locks."""
        places = {"link": (0, 1), "linkat": (1, 3), "unlink": (0,)}.get(call, (1,))
        names = [self._text(args[place]) for place in places]
        if not all(name.startswith(_SHM) and "/" not in name[len(_SHM) :] for name in names):
            return None
        paths = [self._shm + name[len(_SHM) :] for name in names]
        if call != "openat":
            act: Callable[..., None] = os.unlink if call.startswith("unlink") else os.link
            act(*paths)
            return 0
        if os.path.isdir(paths[0]):
            return None
        handle = os.open(paths[0], args[2] & (os.O_ACCMODE | os.O_CREAT | os.O_EXCL), 0o600)
        try:
            request = bytearray(struct.pack("QIIII", self._id, 0, handle, 0, os.O_CLOEXEC))
            return int(fcntl.ioctl(self.listener, _ADD_DESCRIPTOR, request))
        finally:
            os.close(handle)

    def _memory(self, address: int, size: int) -> bytes:
        with open(f"/proc/{self._caller}/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, address)

    def _text(self, address: int) -> str:
        return os.fsdecode(self._memory(address, 4096).partition(b"\0")[0])


def _int(register: int) -> int:
    return (register + 2**31) % 2**32 - 2**31
