"""The judges' fork server, and what a judge does with a request.

The server starts pytest and takes over at its collection hook, so that every judge is forked with a
configured session. A judge runs one check after another for as long as each leaves it as it was.
"""

import _thread
import os
import random
import resource
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module

# Bound on import, since a test may patch them and leave them so.
from time import process_time, sleep

import msgspec
import pytest

from pytest_codebench.bridge.judge.confinement import confine
from pytest_codebench.bridge.judge.guard import Guard
from pytest_codebench.bridge.peer import JUDGE, Peer
from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.framing import framed, receive
from pytest_codebench.grading.candidate.printing import Output
from pytest_codebench.grading.judge import cold, properties
from pytest_codebench.grading.judge.imports import Finder
from pytest_codebench.grading.judge.one_process.guard import OneProcessGuard
from pytest_codebench.grading.judge.protocol import Done, Overhead, Request
from pytest_codebench.grading.judge.pytest_internals import check_pytest
from pytest_codebench.grading.judge.recorder import Recorder
from pytest_codebench.grading.judge.warm import WarmSession
from pytest_codebench.private_interfaces import InterfaceGone
from pytest_codebench.sandbox.inside.fork_server import ForkServer

# The plugins of pytest's own that the warm session does without. Tests that need one run cold.
_PLUGINS_LEFT_OUT = """
    cacheprovider capture doctest faulthandler junitxml logging pastebin setuponly setupplan
    stepwise threadexception unraisableexception warnings
""".split()
# The server imports these once, where each new judge would: a facet that most checks follow, and a
# library whose tests never get a judge that has been used.
_PRELOADED = ("pytest_codebench.bridge.surroundings.replacements", "sqlite3")
# Once the bridge is closed, its threads get so many pauses of this length in which to end.
_PAUSES_FOR_THREADS = 20
_PAUSE_SECONDS = 0.0005
# A judge that has held this much is not used again, or what earlier checks left behind could bring
# a later one near its memory limit.
_MAX_REUSED_BYTES = 300 << 20
_MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def start(server: ForkServer, cache: str) -> None:
    """Become the fork server of judges. The sandbox's launcher calls this.

    `cache` is a folder for Hypothesis's tables.
    """
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    for name in _PRELOADED:
        # Python can be built without SQLite.
        with suppress(ImportError):
            import_module(name)
    judge = _Judge(server, cache)
    options = [*judge.options, "--assert=plain", "--noconftest", "-c", os.devnull, "--rootdir=/"]
    options += [f"-pno:{name}" for name in _PLUGINS_LEFT_OUT]
    pytest.main(options, plugins=[judge, judge.recorder])
    # pytest has swallowed it, and the worker reports the last line that this process prints.
    if judge.interface_gone:
        raise judge.interface_gone


class _Judge:
    """A pytest plugin that turns its process into the fork server. Each judge inherits it."""

    def __init__(self, server: ForkServer, cache: str) -> None:
        self.recorder = Recorder()
        # The options that warm and cold runs have in common.
        self.options = ["-qq", "--color=no", f"--basetemp={os.environ['TMPDIR']}/pytest"]
        self.interface_gone: InterfaceGone | None = None
        self._server = server
        self._cache = cache
        self._output = Output()
        self._output.install()

    def pytest_collection(self, session: pytest.Session) -> None:
        """Serve in place of collecting, since pytest is configured here. This never returns."""
        try:
            check_pytest(session)
            self._session = WarmSession(session)
        except InterfaceGone as gone:
            self.interface_gone = gone
            raise
        # pytest has set it, and a judge must start with the same environment as a candidate.
        os.environ.pop("PYTEST_VERSION", None)
        self._server.serve(self._serve, partial(properties.load, self._cache))

    def _serve(self, channel: socket.socket) -> None:
        """The life of one judge: run checks until the worker goes, or one leaves a trace."""
        while True:
            message, descriptors = receive(channel)
            if not message:
                return
            request = msgspec.msgpack.decode(message, type=Request)
            is_reusable = self._check(channel, request, descriptors)
            if not is_reusable:
                # Stay until the worker has counted the processes that this one started.
                channel.recv(1)
                return

    def _check(self, channel: socket.socket, request: Request, descriptors: list[int]) -> bool:
        """Run one check and report it on `channel`. Returns whether this judge can run another."""
        profile = request.profile or ReferenceProfile()
        guard: Guard | OneProcessGuard | None = None
        peer = None
        compiled = None
        with _prepared_process(request):
            if request.split:
                bridge = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptors[0])
                guard = _connect(bridge, request, profile, channel)
                peer = guard.peer
            elif request.controls:
                guard = OneProcessGuard(request, request.controls, profile)
            if request.cold:
                # The fixtures of the server's recorder belong to the warm session.
                self.recorder = Recorder()
            self.recorder.begin(channel, request, guard)
            with Finder(request, peer):
                if request.cold:
                    cold.run(request, self.recorder, self.options)
                else:
                    compiled = self._session.run(request, self.recorder)

        objection = guard.objection() if guard else None
        is_reusable = self._is_as_new(request, peer)
        if peer:
            _disconnect(peer, bridge)
        is_reusable = is_reusable and _threads_end()
        done = Done(
            cpu_seconds=process_time(),
            reusable=is_reusable,
            notes=self.recorder.notes,
            profile=profile if request.is_reference_run else None,
            compiled=compiled,
            objection=objection,
        )
        self._output.flush()
        self.recorder.send(done)
        return is_reusable

    def _is_as_new(self, request: Request, peer: Peer | None) -> bool:
        """Whether the check has left nothing here that the next could meet, threads apart."""
        # Without a bridge, the candidate's code has run here.
        if peer is None or request.cold or peer.fault:
            return False
        peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _MAXRSS_UNIT_BYTES
        if peak_bytes >= _MAX_REUSED_BYTES:
            return False
        return self.recorder.was_orderly and self._session.is_at_rest


def _connect(
    bridge: socket.socket, request: Request, profile: ReferenceProfile, channel: socket.socket
) -> Guard:
    """Open the judge's end of the bridge to the candidate. Returns its guard, with `peer` set."""

    def report_overhead(seconds: float) -> None:
        channel.sendall(framed(Overhead(seconds)))

    guard = Guard(profile, request.is_reference_run, request.top, report_overhead)
    guard.own_modules.update(request.program.packages)
    bridge.set_inheritable(False)
    guard.peer = Peer(bridge, JUDGE, guard, profile.facets)
    if "patches" in profile.facets:
        confine(guard.peer, request.top)
    return guard


def _disconnect(peer: Peer, bridge: socket.socket) -> None:
    """Close the bridge, and put back the libraries' functions that it had made into tripwires."""
    if tripwires := peer.surroundings.facets.get("replacements"):
        tripwires.remove()  # type: ignore[attr-defined]
    peer.close()
    bridge.close()


def _threads_end() -> bool:
    """Whether every other thread has ended, or does so within a moment."""
    for _ in range(_PAUSES_FOR_THREADS):
        if not _thread._count():
            return True
        sleep(_PAUSE_SECONDS)
    return False


@contextmanager
def _prepared_process(request: Request) -> Iterator[None]:
    """Set the import path, the working folder and the seeds for one check.

    They are restored afterwards only if this judge may be used again.
    """
    path_before = sys.path[:]
    folder_before = os.getcwd()
    module_count = len(sys.modules)
    max_digits = sys.get_int_max_str_digits()

    sys.path[:0] = _test_folders(request)
    if not request.split:
        sys.path[:0] = request.program.roots
    os.chdir(request.program.folder or folder_before)
    random.seed(request.seed)
    if "hypothesis" in sys.modules:
        properties.seed(request.seed)
    try:
        yield
    finally:
        if request.split and not request.cold:
            sys.path[:] = path_before
            os.chdir(folder_before)
            sys.set_int_max_str_digits(max_digits)
            _forget_helpers(request.top, module_count)


def _test_folders(request: Request) -> list[str]:
    """The task's folder and those above it, from all of which its tests may import helpers."""
    folders = []
    folder = request.folder
    while folder.startswith(request.top):
        folders.append(folder)
        folder = os.path.dirname(folder)
    return folders


def _forget_helpers(top: str, module_count: int) -> None:
    """Remove the modules from under `top` that came after the first `module_count`."""
    if len(sys.modules) <= module_count:
        return
    for name in list(sys.modules)[module_count:]:
        # A spec's text has the module's file, and a namespace package's folders.
        if top in str(getattr(sys.modules[name], "__spec__", None)):
            del sys.modules[name]
