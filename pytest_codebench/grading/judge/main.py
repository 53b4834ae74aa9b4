"""The judges' fork server, and what a judge does with a request."""

import _thread
import os
import random
import resource
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

# Bound now, since a test may patch it and leave it so.
from time import process_time

import msgspec
import pytest

from pytest_codebench.bridge.judge.confinement import confine
from pytest_codebench.bridge.judge.guard import Guard
from pytest_codebench.bridge.peer import JUDGE, Peer
from pytest_codebench.bridge.profile import Habits
from pytest_codebench.grading.judge import cold, properties
from pytest_codebench.grading.judge.imports import Finder
from pytest_codebench.grading.judge.one_process.guard import OneProcessGuard
from pytest_codebench.grading.judge.protocol import Done, Overhead, Request, framed, receive
from pytest_codebench.grading.judge.recorder import Recorder
from pytest_codebench.grading.judge.warm import WarmSession
from pytest_codebench.sandbox.inside.fork_server import Server

# Tests that need one of these get a pytest of their own.
_LEFT_OUT = """
    cacheprovider capture doctest faulthandler junitxml logging pastebin setuponly setupplan
    stepwise threadexception unraisableexception warnings
"""
# What earlier checks left behind must not bring a later one near its memory limit.
_RETIRING_KB = (300 << 10) * (1024 if sys.platform == "darwin" else 1)


class _Judge:
    def __init__(self, server: Server, cache: str) -> None:
        self.recorder = Recorder()
        self.options = ["-qq", "--color=no", f"--basetemp={os.environ['TMPDIR']}/pytest"]
        self._server = server
        self._cache = cache

    def pytest_collection(self, session: pytest.Session) -> None:
        """pytest is configured by now, and this never returns."""
        self._session = WarmSession(session)
        os.environ.pop("PYTEST_VERSION", None)
        self._server.serve(self._serve, lambda: properties.load(self._cache))

    def _serve(self, channel: socket.socket) -> None:
        while (received := receive(channel))[0]:
            request = msgspec.msgpack.decode(received[0], type=Request)
            if not self._check(channel, request, received[1]):
                # It must not end before the worker has counted what it started.
                channel.recv(1)
                return

    def _check(self, channel: socket.socket, request: Request, descriptors: list[int]) -> bool:
        habits, peer, compiled = request.habits or Habits(), None, None
        guard: Guard | OneProcessGuard | None = None
        with _surroundings(request):
            if request.split:
                learning = request.expected is None
                guard = Guard(habits, learning, request.top, partial(_allow, channel))
                guard.own_modules.update(request.program.packages)
                bridge = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptors[0])
                bridge.set_inheritable(False)
                guard.peer = peer = Peer(bridge, JUDGE, guard, habits.facets)
                if "patches" in habits.facets:
                    confine(peer, request.top)
            elif request.controls:
                guard = OneProcessGuard(request, request.controls, habits)
            if request.cold:
                self.recorder = Recorder()
            self.recorder.begin(channel, request, guard)
            with Finder(request, peer):
                if request.cold:
                    cache = f"cache_dir={os.environ['TMPDIR']}/cache"
                    cold.run(request, self.recorder, [*self.options, "-s", "-o", cache])
                else:
                    compiled = self._session.run(request, self.recorder)
        objection = guard.objection() if guard else None
        reusable = peer is not None and not request.cold and _is_as_new(peer)
        reusable = reusable and self.recorder.was_orderly and self._session.is_at_rest
        if peer:
            if tripwires := peer.surroundings.facets.get("replacements"):
                tripwires.remove()  # type: ignore[attr-defined]
            peer.close()
            bridge.close()
        learned = habits if request.expected is None else None
        notes = self.recorder.notes
        self.recorder.send(Done(process_time(), reusable, notes, learned, compiled, objection))
        return reusable


@contextmanager
def _surroundings(request: Request) -> Iterator[None]:
    path, home, modules = sys.path[:], os.getcwd(), len(sys.modules)
    digits = sys.get_int_max_str_digits()
    folder = request.folder
    while folder.startswith(request.top):
        sys.path.insert(len(sys.path) - len(path), folder)
        folder = os.path.dirname(folder)
    if not request.split:
        sys.path[:0] = request.program.roots
    os.chdir(request.program.folder or home)
    random.seed(request.seed)
    if "hypothesis" in sys.modules:
        properties.seed(request.seed)
    try:
        yield
    finally:
        if request.split and not request.cold:
            sys.path[:] = path
            os.chdir(home)
            sys.set_int_max_str_digits(digits)
            for name in list(sys.modules)[modules:] if len(sys.modules) > modules else ():
                if str(getattr(sys.modules[name], "__spec__", None)).count(request.top):
                    del sys.modules[name]


def _allow(channel: socket.socket, seconds: float) -> None:
    channel.sendall(framed(Overhead(seconds)))


def _is_as_new(peer: Peer) -> bool:
    if peer.fault or peer.has_threads or _thread._count():
        return False
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < _RETIRING_KB


def start(server: Server, cache: str) -> None:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    judge = _Judge(server, cache)
    options = [*judge.options, "--assert=plain", "--noconftest", "-c", os.devnull, "--rootdir=/"]
    options += [f"-pno:{name}" for name in _LEFT_OUT.split()]

    pytest.main(options, plugins=[judge, judge.recorder])
