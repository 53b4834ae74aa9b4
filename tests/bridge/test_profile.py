"""A reference profile is stored as JSON, and used in another sandbox on a later run."""

import socket
import threading

import msgspec
import pytest

from pytest_codebench.bridge.judge.guard import Guard
from pytest_codebench.bridge.peer import CANDIDATE, JUDGE, Peer
from pytest_codebench.bridge.profile import ReferenceProfile
from pytest_codebench.bridge.rules import Rules
from pytest_codebench.bridge.wire import Broken

SOLUTION = """
import collections, types

Pair = collections.namedtuple("Pair", "x y")

class Parity:
    def __init__(self, x): self.x = x % 2
    def __eq__(self, other): return self.x == other.x
    def __contains__(self, number): return number % 2 == self.x
    def __lt__(self, text): return text == "two"

def drain(spy):
    spy.clear()
    raise KeyError

solution = types.ModuleType("solution")
vars(solution).update(Pair=Pair, Parity=Parity, drain=drain)
"""
TESTS = """
class Spy:
    def __init__(self): self.items = [1]
    def clear(self): self.items.clear()

assert "Pair" in solution.__all__
assert solution.Pair(1, 2).x == 1
assert solution.Parity(1) == solution.Parity(3)
assert solution.Parity(1) < "two"
try:
    solution.drain(Spy())
except KeyError:
    pass
"""


def run_tests(profile, folder, *, learning=False):
    """Run `TESTS` from `folder` against `SOLUTION`, which a thread serves."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        namespace = {"__name__": "solution"}
        exec(SOLUTION, namespace)
        candidate = Peer(theirs, CANDIDATE, Rules())
        candidate.service.verbs["import"] = lambda: namespace["solution"]
        server = threading.Thread(target=candidate.serve, args=[candidate._thread_state.chain])
        server.start()

        guard = Guard(profile, learning, folder, lambda seconds: None)
        guard.peer = Peer(ours, JUDGE, guard)
        try:
            code = compile(TESTS, f"{folder}/task/test_hidden.py", "exec")
            exec(code, {"__name__": "test_hidden", "solution": guard.peer.request("import")})
        finally:
            guard.peer.close()
            server.join()


def test_a_profile_holds_no_path_and_serves_in_another_folder():
    learned = ReferenceProfile(stated={"x"})
    run_tests(learned, "/first/tests/secret", learning=True)
    fields = "operators equal_fields tuple_fields read lowered raised raised_at exports"
    assert [name for name in fields.split() if not getattr(learned, name)] == []

    stored = msgspec.json.encode(learned)
    assert b"/" not in stored
    loaded = msgspec.json.decode(stored, type=ReferenceProfile)
    assert loaded == learned

    run_tests(loaded, "/second/tests/other")
    assert loaded == learned
    with pytest.raises(Broken, match="where the reference has data"):
        run_tests(msgspec.structs.replace(loaded, operators=set()), "/second/tests/other")
