"""A fork server: has one confined child at a time, and never learns what the child is given."""

import gc
import os
import resource
import socket
import struct
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from pytest_codebench.sandbox.host.endings import exit_status
from pytest_codebench.sandbox.processes import end_descendants, kill

# What to do, and for a new child its bytes of memory and of a file.
ORDER = struct.Struct("cqq")
SPAWN, PROBE, REAP, WARM = b"s", b"p", b"r", b"w"
# A child's id; then, once reaped, its exit code, the CPU seconds of all that it started, and
# whether it had ended before the server came to end it.
ANSWER = struct.Struct("qd?")


class Server:
    def __init__(self, control: socket.socket, restrict: Callable[[], None], work: str) -> None:
        self._control = control
        self._restrict = restrict
        self._work = work

    def serve(
        self, main: Callable[[socket.socket], None], warm: Callable[[], None] = lambda: None
    ) -> NoReturn:
        """Run `main` in each child, with its channel. `warm` loads what few children need."""
        os.chdir(self._work)
        gc.freeze()
        child = 0
        try:
            while (received := socket.recv_fds(self._control, ORDER.size, 2))[0]:
                order, memory, file_size = ORDER.unpack(received[0])
                if order == WARM:
                    warm()
                    gc.freeze()
                    self._control.sendall(ANSWER.pack(0, 0, False))
                elif order == REAP:
                    self._control.sendall(_reap(child))
                else:
                    run = main if order == SPAWN else _load_probes()
                    if not (child := os.fork()):
                        self._become_child(run, received[1], memory, file_size)
                    for descriptor in received[1]:
                        os.close(descriptor)
                    self._control.sendall(ANSWER.pack(child, 0, False))
        except ConnectionError:
            pass
        except BaseException:
            traceback.print_exc()
        end_descendants()
        os._exit(0)

    def _become_child(
        self, main: Callable[[socket.socket], None], fds: list[int], memory: int, file_size: int
    ) -> NoReturn:
        try:
            channel, output = fds
            os.setpgid(0, 0)
            self._control.close()
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.close(output)
            os.set_inheritable(channel, False)
            limits = (resource.RLIMIT_DATA, memory), (resource.RLIMIT_FSIZE, file_size)
            for kind, most in limits:
                try:
                    resource.setrlimit(kind, (most, most))
                except (ValueError, OSError):
                    # macOS rejects a memory limit. The watch from outside still holds.
                    continue
            self._restrict()
            main(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, channel))
            os._exit(0)
        except BaseException:
            with suppress(BaseException):
                os.write(2, traceback.format_exc().encode())
        finally:
            os._exit(70)


def _load_probes() -> Callable[[socket.socket], None]:
    from pytest_codebench.sandbox.inside.escapes import main

    return main


def _reap(child: int) -> bytes:
    collected, status, usage = os.wait4(child, os.WNOHANG)
    status_before = status if collected else exit_status(child)
    kill(-child)
    if not collected:
        kill(child)
        _, status, usage = os.wait4(child, 0)
    seconds = usage.ru_utime + usage.ru_stime + end_descendants()
    return ANSWER.pack(os.waitstatus_to_exitcode(status), seconds, status == status_before)
