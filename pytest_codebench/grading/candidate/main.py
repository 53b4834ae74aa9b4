"""Runs in the candidate's process: imports the solution when the judge asks, and answers calls."""

import socket
import sys
from importlib import import_module
from importlib.util import module_from_spec
from random import seed as seed_random
from types import ModuleType

from pytest_codebench.bridge.forks import follow_forks
from pytest_codebench.bridge.peer import CANDIDATE, Peer
from pytest_codebench.bridge.rules import Rules
from pytest_codebench.grading.candidate.loading import TextLoader
from pytest_codebench.sandbox.inside.fork_server import Server

# Always the same, so that what one solution imports cannot help another.
_PRELOADED = "bisect collections.abc dataclasses functools heapq itertools json math string typing"
Names = tuple[str, ...]


def start(server: Server) -> None:
    for name in _PRELOADED.split():
        import_module(name)
    # Most checks follow this facet.
    import_module("pytest_codebench.bridge.surroundings.replacements")
    sys.dont_write_bytecode = True
    server.serve(_main)


def _main(channel: socket.socket) -> None:
    rules = Rules()
    peer = Peer(channel, CANDIDATE, rules)
    follow_forks(peer)

    def load(name: str, code: str | None, roots: Names, aliases: Names, seed: int) -> ModuleType:
        if rules.code_folder != roots[0]:
            rules.code_folder = roots[0]
            sys.path[:0] = roots
            seed_random(seed)
        if code is None:
            return import_module(name)
        loader = TextLoader(code, f"{roots[0]}/{name}.py", aliases)
        module = sys.modules[name] = module_from_spec(loader.spec(name))
        loader.exec_module(module)
        return module

    peer.service.verbs["import"] = load
    peer.serve()
