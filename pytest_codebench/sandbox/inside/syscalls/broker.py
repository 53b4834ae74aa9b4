"""Runs in the launcher, and answers the system calls that seccomp refers to it.

A caller can change its memory after the warden has read it. So a call is let through on the
strength of a path only where Landlock will judge it again; otherwise the warden makes the call.
"""

import errno
import os
import threading
from collections.abc import Callable

from pytest_codebench.sandbox.inside import linux
from pytest_codebench.sandbox.inside.syscalls import moves, own_signals, restarts, unix_sockets
from pytest_codebench.sandbox.inside.syscalls.calls import CWD, Call, as_int
from pytest_codebench.sandbox.inside.syscalls.own_signals import OwnSignals
from pytest_codebench.sandbox.processes import descendants

FORKS = "fork vfork clone"
METADATA = "chmod fchmod fchmodat chown fchown lchown fchownat utimensat"
SHARED_MEMORY = f"{moves.LINKS} unlink unlinkat"
SIGNALS = " ".join(own_signals.SENDERS)
# The calls that wait for nothing but the warden, so that no signal should interrupt them.
PROMPT = [
    *f"{FORKS} {METADATA} {SHARED_MEMORY} {SIGNALS} {moves.RENAMES} rt_sigaction".split(),
    *own_signals.TO_THE_CALLER,
    *("pidfd_send_signal", "setrlimit", "prlimit64"),
]
CALLS = [*PROMPT, "openat", "connect", "fcntl"]

_NO_FOLLOW = 0x100
_SHM = "/dev/shm/"


class Warden:
    """Watches what one server starts."""

    def __init__(
        self,
        listener: int,
        server: int,
        numbers: dict[str, int],
        root: str,
        processes: int,
        abi: int,
    ) -> None:
        """`numbers` are those of `CALLS`, and `abi` is the version of Landlock that is in use."""
        self.listener = listener
        self.server = server
        # Of the server's latest child.
        self.own_signals = OwnSignals()
        self._numbers = numbers
        self._names = {number: name for name, number in numbers.items()}
        self._writable = [f"{root}/work", f"{root}/tmp"]
        self._shm = f"{root}/shm/"
        self._processes = processes
        self._abi = abi

    def answer(self) -> None:
        try:
            call = Call(self.listener, self._names, self._writable)
        except OSError:
            # The caller was killed or interrupted meanwhile.
            return
        if call.name != "connect":
            call.settle(self._decide)
            return
        try:
            threading.Thread(target=call.settle, args=[unix_sockets.connect], daemon=True).start()
        except RuntimeError:
            call.settle(_try_again)

    def _decide(self, call: Call) -> int | None:
        """The call's result, or None to let the kernel make it."""
        if call.caller == self.server:
            if call.name in FORKS.split():
                self.own_signals = OwnSignals()
            return None
        if call.name in METADATA.split():
            self._change_metadata(call)
            return 0
        if call.name in ("openat", *SHARED_MEMORY.split()):
            if (result := self._share_memory(call)) is not None:
                return result
        if call.name in f"{moves.RENAMES} {moves.LINKS}".split() and self._abi < linux.ABI_MOVES:
            return moves.move(call, self._numbers["renameat2"])
        if call.name in FORKS.split() and len(descendants(self.server)) >= self._processes:
            raise OSError(errno.EAGAIN, "too many processes")
        if call.name in SIGNALS.split() and self._abi < linux.ABI_SIGNALS:
            self._check_signal(as_int(call.args[0]))
        if call.name == "rt_sigaction":
            restarts.trace_if_needed(call)
        self.own_signals.note(call)
        return None

    def _check_signal(self, target: int) -> None:
        family = descendants(self.server)
        if target == -1:
            raise PermissionError(errno.EPERM, "not the attempt's")
        if target > 0:
            os.kill(target, 0)
            if not any(os.path.exists(f"/proc/{pid}/task/{target}") for pid in family):
                raise PermissionError(errno.EPERM, "not the attempt's")
        elif target and -target not in map(os.getpgid, family):
            raise ProcessLookupError(errno.ESRCH, "not the attempt's")

    def _change_metadata(self, call: Call) -> None:
        name, args = call.name, call.args
        if name in ("fchmod", "fchown"):
            args = [args[0], 0, *args[1:3], 0]
        elif name in ("chmod", "chown", "lchown"):
            args = [CWD, *args[:3], _NO_FOLLOW if name == "lchown" else 0]
        flags = 0 if "chmod" in name else args[4] if "chown" in name else args[3]
        file = call.text(args[1]) if args[1] else ""
        with call.pinned(as_int(args[0]), file, follow=not flags & _NO_FOLLOW) as path:
            if "chmod" in name:
                os.chmod(path, args[2] & 0o7777)
            elif "chown" in name:
                user, group = as_int(args[2]), as_int(args[3])
                if user not in (-1, os.getuid()) or group not in (-1, os.getgid()):
                    raise PermissionError(errno.EPERM, "another owner")
            else:
                times = call.memory(args[2], 32).ljust(32, b"\0") if args[2] else None
                linux.checked(linux.libc.utimensat(CWD, path.encode(), times, 0))

    def _share_memory(self, call: Call) -> int | None:
        """Give the cell a `/dev/shm` of its own, which `multiprocessing` needs for its locks."""
        places = {"link": (0, 1), "linkat": (1, 3), "unlink": (0,)}.get(call.name, (1,))
        names = [call.text(call.args[place]) for place in places]
        if not all(name.startswith(_SHM) and "/" not in name[len(_SHM) :] for name in names):
            return None
        paths = [self._shm + name[len(_SHM) :] for name in names]
        if call.name != "openat":
            act: Callable[..., None] = os.unlink if call.name.startswith("unlink") else os.link
            act(*paths)
            return 0
        if os.path.isdir(paths[0]):
            return None
        handle = os.open(paths[0], call.args[2] & (os.O_ACCMODE | os.O_CREAT | os.O_EXCL), 0o600)
        try:
            return call.give(handle, flags=os.O_CLOEXEC)
        finally:
            os.close(handle)


def _try_again(call: Call) -> int:
    raise BlockingIOError(errno.EAGAIN, "the warden has no thread to spare")
