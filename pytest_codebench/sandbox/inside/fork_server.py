"""A fork server: a process that has loaded what its role needs, and forks a child on each order.

A fork costs far less than a new interpreter with the same imports. The server never reads a child's
channel, so nothing that one child is given can reach the next.

This code runs for every attempt. Keep it short, and import nothing more.
"""

import gc
import os
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from resource import RLIMIT_DATA, RLIMIT_FSIZE, setrlimit
from typing import Any, NoReturn

from pytest_codebench.sandbox.orders import ANSWER, ORDER, REAP, SPAWN, WARM
from pytest_codebench.sandbox.processes import end_descendants, exit_status, kill

# What a child runs once it is confined. It is given its channel to the host.
ChildMain = Callable[[socket.socket], None]

# A child's channel and its output pipe.
_DESCRIPTORS = struct.Struct("ii")
_ROOM_FOR_DESCRIPTORS = socket.CMSG_SPACE(_DESCRIPTORS.size)
# The exit code of a child whose `main` raised an exception: EX_SOFTWARE.
_CHILD_FAILED = 70


class ForkServer:
    """The launcher makes one in each server's process, and gives it to the role's `start`.

    It has one child at a time, so every process below it belongs to that child.
    """

    def __init__(
        self,
        control: socket.socket,
        restrict: Callable[[], None],
        work: str,
        cores: tuple[int, ...],
    ) -> None:
        """`restrict` holds a child to its files. It works in `work`, and on any `cores`."""
        self._cores = cores
        self._control = control
        self._restrict = restrict
        self.work = work
        _reopen_streams_for_pipes()

    def serve(self, main: ChildMain, warm: Callable[[], None] = lambda: None) -> NoReturn:
        """Carry out the host's orders until it goes away, and then exit.

        Each child runs `main`. `warm` loads what only some children need, if the host asks.
        """
        self.serve_by_descriptor(partial(_with_socket, main), warm)

    def serve_by_descriptor(
        self, main: Callable[[int], None], warm: Callable[[], None] = lambda: None
    ) -> NoReturn:
        """As `serve`, for children that are spared the making of a socket object."""
        os.chdir(self.work)
        # Otherwise a child's garbage collector would write to every page, and so copy it. It has
        # been off since the launcher started.
        gc.freeze()
        gc.enable()
        # After a fork, each page that either side writes to costs a fault, even for a reference
        # count. So this loop calls the system directly, and through none of the library's wrappers.
        receive, send = self._control.recvmsg, self._control.sendall
        child = 0
        try:
            while True:
                message, attached, _, _ = receive(ORDER.size, _ROOM_FOR_DESCRIPTORS)
                if not message:
                    break
                order, memory, file_size = ORDER.unpack(message)
                if order == WARM:
                    warm()
                    gc.freeze()
                    send(ANSWER.pack(0, 0, False))
                elif order == REAP:
                    send(_reap(child))
                else:
                    channel, output = _DESCRIPTORS.unpack(attached[0][2])
                    limits = (memory, memory), (file_size, file_size)
                    child = os.fork()
                    if child == 0:
                        self._become_child(
                            main if order == SPAWN else None, channel, output, *limits
                        )
                    os.close(channel)
                    os.close(output)
                    send(ANSWER.pack(child, 0, False))
        except ConnectionError:
            pass
        except BaseException:
            sys.excepthook(*sys.exc_info())
        end_descendants()
        os._exit(0)

    def _become_child(
        self,
        main: Callable[[int], None] | None,
        channel: int,
        output: int,
        memory: tuple[int, int],
        file_size: tuple[int, int],
    ) -> NoReturn:
        """In the new process: let go of the server's socket, take on the limits, and run `main`.

        With no `main` the child is a probe.
        """
        try:
            main = main or _load_escapes()
            os.setpgid(0, 0)
            os.close(self._control.detach())
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.close(output)
            os.set_inheritable(channel, False)
            for kind, most in (RLIMIT_DATA, memory), (RLIMIT_FSIZE, file_size):
                try:
                    setrlimit(kind, most)
                except (ValueError, OSError):
                    # macOS rejects a memory limit. The host's `Watch` still holds.
                    continue
            if self._cores:
                _run_on(self._cores)
            self._restrict()
            main(channel)
            os._exit(0)
        except BaseException:
            with suppress(BaseException):
                sys.__excepthook__(*sys.exc_info())
        finally:
            os._exit(_CHILD_FAILED)


def _run_on(cores: tuple[int, ...]) -> None:
    try:
        os.sched_setaffinity(0, cores)
    except OSError:
        # The container has been moved to other cores, which is no fault of the child's.
        return


def _with_socket(main: ChildMain, channel: int) -> None:
    # Naming the family and the type saves the system calls that would find them out.
    main(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, channel))


def _reopen_streams_for_pipes() -> None:
    """Make `sys.stdout` and `sys.stderr` as Python would if they were pipes, as a child's are.

    The server's own are a file. A stream remembers that it could seek, and a program that wraps
    `sys.stdout.buffer` anew would then fail on the pipe.
    """
    reader, writer = os.pipe()
    for name in "stdout", "stderr":
        old = getattr(sys, name)
        descriptor = old.fileno()
        log = os.dup(descriptor)
        os.dup2(writer, descriptor)
        new: Any = open(descriptor, "w", encoding=old.encoding, errors=old.errors, closefd=False)  # noqa: SIM115
        new.buffer.raw.name = old.name
        new.reconfigure(line_buffering=old.line_buffering)
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)
        os.dup2(log, descriptor)
        os.close(log)
    os.close(reader)
    os.close(writer)


def _load_escapes() -> Callable[[int], None]:
    """What a probe's child runs. The child loads it, so that the server stays small."""
    from pytest_codebench.sandbox.inside.escapes import main

    return partial(_with_socket, main)


def _reap(child: int) -> bytes:
    """End a child and all that it started, and return the `ANSWER` that says how it ended."""
    collected, status, usage = os.wait4(child, os.WNOHANG)
    # A child that is still ending has its status already, and the kill below cannot change it.
    status_before = status if collected else exit_status(child)
    kill(-child)
    if not collected:
        # It may have left its process group.
        kill(child)
        _, status, usage = os.wait4(child, 0)
    had_ended = status == status_before
    cpu_seconds = usage.ru_utime + usage.ru_stime + end_descendants()
    return ANSWER.pack(os.waitstatus_to_exitcode(status), cpu_seconds, had_ended)
