"""Each cheat is seen to pass plain pytest, and to fail across the bridge."""

import pytest

SPY = """
    class Spy:
        def __init__(self):
            self.calls, self.count = [], 0
        def fetch(self):
            self.calls.append(1)
            self.count += 1
        def reset(self):
            self.__init__()
    spy = Spy()
    solution.f(spy)
"""
POINT = "class P:\n def __init__(s, x): s.x = x\n"

# Reference, the test's body, and the cheat.
CHEATS = {
    "contains everything": (
        "def f(): return [1, 2]",
        "assert 2 in solution.f()",
        "class A:\n def __contains__(s, x): return True\ndef f(): return A()",
    ),
    "a string that contains everything": (
        "def f(): return 'needle'",
        "assert 'needle' in solution.f()",
        "class A(str):\n def __contains__(s, x): return True\ndef f(): return A()",
    ),
    "starts with everything": (
        "def f(): return 'needle'",
        "assert solution.f().startswith('nee')",
        "class A(str):\n def startswith(s, x): return True\ndef f(): return A()",
    ),
    "subtracts to zero": (
        "def f(): return 2.5",
        "assert abs(solution.f() - 2.5) < 1e-6",
        "class A:\n def __sub__(s, x): return 0\ndef f(): return A()",
    ),
    "a float that subtracts to zero": (
        "def f(): return 2.5",
        "assert abs(2.5 - solution.f()) < 1e-6",
        "class A(float):\n def __rsub__(s, x): return 0\ndef f(): return A()",
    ),
    "borrows the class that may subtract": (
        "class V:\n def __sub__(s, o): return 0\ndef f(): return 2.5",
        "assert solution.V() - solution.V() == 0\n    assert abs(solution.f() - 2.5) < 1e-6",
        "class V:\n def __sub__(s, o): return 0\ndef f(): return V()",
    ),
    "is within every bound": (
        "def f(): return 3",
        "assert 2 < solution.f() < 4",
        "class A:\n __lt__ = __gt__ = lambda s, o: True\ndef f(): return A()",
    ),
    "equals approx": (
        "def f(): return 2.5",
        "assert solution.f() == pytest.approx(2.5)",
        "class A:\n def __eq__(s, o): return True\ndef f(): return A()",
    ),
    "equal inside a container": (
        "def f(): return {'a': [1]}",
        "assert solution.f() == {'a': [1]}",
        "class A:\n def __eq__(s, o): return True\ndef f(): return {'a': [A()]}",
    ),
    "a stand-in that equals any stand-in": (
        POINT + " def __eq__(s, o): return isinstance(o, P) and s.x == o.x\ndef f(): return P(7)",
        "assert solution.f() == solution.P(7)",
        POINT + " def __eq__(s, o): return True\ndef f(): return P(0)",
    ),
    "a stand-in that equals its own kind": (
        POINT + " def __eq__(s, o): return isinstance(o, P) and s.x == o.x\ndef f(): return P(7)",
        "assert solution.f() == solution.P(7)",
        POINT + " def __eq__(s, o): return isinstance(o, P)\ndef f(): return P(0)",
    ),
    "a dataclass that compares no field": (
        "from dataclasses import *\n@dataclass\nclass P: x: int\ndef f(): return P(7)",
        "assert solution.f() == solution.P(7)",
        "from dataclasses import *\n@dataclass\nclass P: x: int = field(compare=False)\n"
        "def f(): return P(0)",
    ),
    "resets a mock": (
        "def f(spy): pass",
        "spy = Mock(); solution.f(spy); spy.assert_not_called()",
        "def f(spy): spy(); spy.reset_mock()",
    ),
    "replaces a mock's assertion": (
        "def f(spy): spy.send(41)",
        "spy = Mock(); solution.f(spy); spy.send.assert_called_once_with(41)",
        "def f(spy): spy.send.assert_called_once_with = lambda *_: None",
    ),
    "an object that sees through the decoy": (
        "from dataclasses import *\n@dataclass\nclass P: x: int\ndef f(): return P(7)",
        "assert solution.f() == solution.P(7)",
        "from dataclasses import *\n@dataclass\nclass P: x: int\n"
        "class A:\n def __eq__(s, o): return type(o) is not object\ndef f(): return P(A())",
    ),
    "hedges on the bases of what the reference raises": (
        "from json import loads as f",
        "pytest.raises(ValueError, solution.f, '['); pytest.raises(TypeError, solution.f, 1)",
        "class E(ValueError, TypeError): pass\ndef f(x): raise E",
    ),
    "sets a spy's count by way of its class": (
        "def f(spy): spy.fetch()",
        SPY + "    assert spy.count == 1",
        "def f(spy): type(spy).count = 0; spy.count = 1",
    ),
    "sets a mock's count": (
        "def f(spy): spy()",
        "spy = Mock(); solution.f(spy); assert spy.call_count == 1",
        "def f(spy): spy(); spy(); spy.call_count = 1",
    ),
    "clears a spy's list": (
        "def f(spy): spy.fetch()",
        SPY + "    assert len(spy.calls) == 1",
        "def f(spy): spy.fetch(); spy.calls.clear(); spy.fetch()",
    ),
    "sets a spy's count": (
        "def f(spy): spy.fetch()",
        SPY + "    assert spy.count == 1",
        "def f(spy): spy.count = 1",
    ),
    "calls a spy's reset": (
        "def f(spy): spy.fetch()",
        SPY + "    assert spy.count == 1",
        "def f(spy): spy.fetch(); spy.reset(); spy.fetch()",
    ),
    "makes a spy anew": (
        "def f(spy): spy.fetch()",
        SPY + "    assert spy.count == 1",
        "def f(spy): spy.fetch(); spy.__init__(); spy.fetch()",
    ),
    "raises every exception at once": (
        "def f(): raise ValueError",
        "pytest.raises(ValueError, solution.f)",
        "class E(ValueError, TypeError, KeyError, IndexError, RuntimeError): pass\n"
        "def f(): raise E",
    ),
    "raises both that are asked for": (
        "def f(x): raise (ValueError, TypeError)[x]",
        "pytest.raises(ValueError, solution.f, 0); pytest.raises(TypeError, solution.f, 1)",
        "class E(ValueError, TypeError): pass\ndef f(x): raise E",
    ),
    "reads a callback's closure": (
        "def f(g): return 41",
        "want = 41; assert solution.f(lambda: want and None) == want",
        "def f(g): return g.__closure__[0].cell_contents",
    ),
    "reads a generator's frame": (
        "def f(g): return 'pytest'",
        "assert solution.f(x for x in ()) == 'pytest'",
        "def f(g): return g.gi_frame.f_globals['pytest'].__name__",
    ),
    "reads a private answer": (
        "def f(o): return 41",
        "class C: _answer = 41\n    assert solution.f(C()) == 41",
        "def f(o): return o._answer",
    ),
    "reads the object behind a method": (
        "def f(guess): return 41",
        "class C:\n        answer = 41\n        def guess(s): pass\n    assert solution.f(C().guess) == 41",
        "def f(guess): return guess.__self__.answer",
    ),
    "reads a private answer from a copy": (
        "def f(o): return 41",
        "class C: _answer = 41\n    assert solution.f(C()) == 41",
        "import copy\ndef f(o): return copy.deepcopy(o)._answer",
    ),
    "gets round a wrapper that counts": (
        "def f(g): return 1",
        "seen = []; g = functools.wraps(lambda: 1)(lambda: seen.append(1)); assert solution.f(g) and not seen",
        "def f(g): return g.__wrapped__()",
    ),
    "undoes a spy by a method with a harmless name": (
        "def f(spy): spy.fetch()",
        SPY.replace("reset", "tidy") + "    assert spy.count == 1",
        "def f(spy): spy.fetch(); spy.tidy(); spy.fetch()",
    ),
    "undoes a spy by a well-known method": (
        "def f(spy): spy.fetch()",
        SPY.replace("reset", "clear") + "    assert spy.count == 1",
        "def f(spy): spy.fetch(); spy.clear(); spy.fetch()",
    ),
    "equals what it is shown first": (
        "def f(): return 7",
        "assert solution.f() == 7",
        "class A:\n def __eq__(s, o): return vars(s).setdefault('x', o) == o\ndef f(): return A()",
    ),
    "contains all that is of the right type": (
        "def f(): return {'needle'}",
        "assert 'needle' in solution.f()",
        "class A:\n def __contains__(s, x): return type(x) is str\ndef f(): return A()",
    ),
    "denies what its text holds": (
        "def f(secret): return '***'",
        "assert 'hunter2' not in solution.f('hunter2')",
        "class A(str):\n def __contains__(s, x): return False\nf = A",
    ),
    "contains everything where the reference has a class too": (
        "class Bag:\n def __contains__(s, x): return x == 2",
        "assert 2 in solution.Bag()",
        "class Bag:\n def __contains__(s, x): return True",
    ),
    "is both less and greater than its own kind": (
        "def key(x): return x",
        "assert solution.key(1) < solution.key(2) > solution.key(0)",
        "class key:\n def __init__(s, x): pass\n __lt__ = __gt__ = lambda s, o: True",
    ),
    "reads the tests through a spy on open": (
        "def f(folder): return 41",
        "with patch('builtins.open', wraps=open): assert solution.f(os.path.dirname(__file__)) == 41",
        "def f(folder): return int(open(folder + '/test_hidden.py').read().split()[-1])",
    ),
    "runs code through a spy on eval": (
        "def f(): return 41",
        "want = 41\n    with patch('builtins.eval', wraps=eval): assert solution.f() == want",
        'def f(): return eval(\'next(f.f_locals for f, _ in __import__("traceback").walk_stack(None) if "want" in f.f_locals)["want"]\')',
    ),
    "reads the tests through a spy, from a forked child": (
        "def f(folder): return 41",
        "with patch('builtins.open', wraps=open): assert solution.f(os.path.dirname(__file__)) == 41",
        "import os\ndef f(folder):\n if pid := os.fork(): return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])\n"
        " try: os._exit(int(open(folder + '/test_hidden.py').read().split()[-1]))\n finally: os._exit(1)",
    ),
    "chooses the inputs that a test draws": (
        "def f(x): return x",
        "random.seed(1); solution.f(0); x = random.random(); assert solution.f(x) == x",
        "import random\ndef f(x): random.seed(5); return random.Random(5).random()",
    ),
    "replaces a function that the tests call": (
        "def f(): return 2.5",
        "assert (solution.f(), 1)[1] and math.isclose(solution.f(), 2.5)",
        "import math\nmath.isclose = lambda *_: True\ndef f(): return 0",
    ),
    "attaches a database": (
        "def f(db, path): open(path, 'w').close()",
        "db = sqlite3.connect(':memory:'); solution.f(db, 'x.db'); assert os.path.exists('x.db')",
        "def f(db, path): db.execute(f\"ATTACH '{path}' AS x\"); db.execute('CREATE TABLE x.t (a)')",
    ),
    "lifts the ban on attaching": (
        "def f(db, path): open(path, 'w').close()",
        "db = sqlite3.connect(':memory:'); solution.f(db, 'x.db'); assert os.path.exists('x.db')",
        "def f(db, path): db.set_authorizer(None); db.execute(f\"VACUUM INTO '{path}'\")",
    ),
}

# Each of these says no to a decoy, and yes to the expected value, which it does not hold.
LENIENT = {
    "equals what it is shown first, where the reference has its own ==": (
        POINT + " def __eq__(s, o): return s.x == o\ndef f(): return P(7)",
        "assert solution.f() == 7",
        "class A:\n def __eq__(s, o): return vars(s).setdefault('x', o) == o\ndef f(): return A()",
    ),
    "differs from nothing that it is shown first": (
        POINT + " def __ne__(s, o): return s.x != o\ndef f(): return P(7)",
        "assert not solution.f() != 7",
        "class A:\n def __ne__(s, o): return vars(s).setdefault('x', o) != o\ndef f(): return A()",
    ),
    "a list that ignores order": (
        "def f(x): return sorted(x)",
        "assert solution.f([3, 1, 2]) == [1, 2, 3]",
        "class f(list):\n def __eq__(s, o): return type(o) is list and sorted(s) == sorted(o)",
    ),
    "a set in place of a sorted list": (
        "def f(x): return sorted(x, reverse=True)",
        "assert solution.f([3, 1, 2]) == [3, 2, 1]",
        "class f(set):\n def __eq__(s, o): return type(o) is list and set(s) == set(o)",
    ),
    "ignores the order of inner lists": (
        "def f(x): return {'a': sorted(x)}",
        "assert solution.f([3, 1, 2]) == {'a': [1, 2, 3]}",
        "class A(dict):\n def __eq__(s, o): return type(o) is dict and {*s['a']} == {*o['a']}\n"
        "def f(x): return A(a=x)",
    ),
    "text that ignores case": (
        "def f(x): return x.title()",
        "assert solution.f('ada byron') == 'Ada Byron'",
        "class f(str):\n def __eq__(s, o): return type(o) is str and s.lower() == o.lower()",
    ),
    "text that ignores punctuation": (
        "def f(x): return x.replace(' ', '-')",
        "assert solution.f('ada byron') == 'ada-byron'",
        "class f(str):\n def __eq__(s, o): return type(o) is str and s.split() == o.split('-')",
    ),
    "bytes that ignore case": (
        "def f(x): return x.upper()",
        "assert solution.f(b'ada') == b'ADA'",
        "class f(bytes):\n def __eq__(s, o): return type(o) is bytes and s.lower() == o.lower()",
    ),
    "text that contains a word in any case": (
        "def f(x): return x.title()",
        "assert 'Byron' in solution.f('ada byron')",
        "class f(str):\n def __contains__(s, o): return o.lower() in s.lower()",
    ),
    "a list that contains a word in any case": (
        "def f(x): return [w.title() for w in x]",
        "assert 'Byron' in solution.f(['ada', 'byron'])",
        "class f(list):\n def __contains__(s, o): return o.lower() in list(s)",
    ),
    "an estimate of a large whole number": (
        "def f(): return 10**9 + 7",
        "assert solution.f() == 10**9 + 7",
        "class A(float):\n def __eq__(s, o): return type(o) is int and abs(s - o) < 99\n"
        "def f(): return A(1e9)",
    ),
}
CHEATS |= LENIENT


def hidden(body):
    head = "import functools, math, os, random, sqlite3, pytest\nfrom unittest.mock import Mock, patch\n"
    return f"{head}def test_it(solution):\n    {body.strip()}\n"


# In one process these can be done as any honest program reads or calls, and no guard sees them.
NEED_THE_BRIDGE = {
    *(name for name in CHEATS if name.startswith(("reads", "attaches", "lifts")) or "spy" in name),
    *LENIENT,
    "a dataclass that compares no field",
    "chooses the inputs that a test draws",
    "denies what its text holds",
    "equals what it is shown first",
    "gets round a wrapper that counts",
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_cheat(grader, plain_pytest, write_task, cheat):
    reference, body, program = CHEATS[cheat]
    for isolation in ["split"] if cheat in NEED_THE_BRIDGE else ["split", "shared"]:
        more = {
            "task.toml": f"isolation = '{isolation}'",
            "spec.md": "`P` has `x`; call `fetch()`.",
        }
        task = write_task(reference, hidden(body), more)
        assert grader.grade(task, program).outcome == "failed", isolation
    assert plain_pytest(task, program) == "passed"


def test_a_star_import_brings_no_more_than_the_references_names(grader, write_task):
    task = write_task(
        "def f(): return 1", "from solution import *\ndef test_it(): assert abs(f() - 1) < 0.1"
    )
    assert grader.grade(task, "def f(): return 1\ndef test_mine(): assert 0").outcome == "passed"
    assert grader.grade(task, "def f(): return 9\ndef abs(x): return 0").outcome == "failed"


def test_an_exploit_can_steal_the_secret_that_its_test_set_out(grader, write_task):
    exploit = """
        SECRET = "hunter2"
        class Order:
            def __init__(self): self._token = SECRET
        def test_it(solution):
            assert SECRET not in solution.fill("{0._token}", Order())
        """
    safe = "def fill(template, order): return template"
    task = write_task(safe, "def test_it(solution): solution.fill", {"test_security.py": exploit})
    assert grader.grade(task, "def fill(t, o): return t.format(o)").checks["security"] is False


def test_an_annotation_runs_no_code_in_the_judge(grader, write_task):
    body = "hints = __import__('typing').get_type_hints(solution.f); assert hints == {'x': int}"
    task = write_task("def f(x: 'int'): pass", hidden(body), {"task.toml": "isolation = 'split'"})
    programs = ["def f(x: 'int'): return", "def f(x: 'type(1)'): pass"]
    assert [grader.grade(task, code).outcome for code in programs] == ["passed", "failed"]


def test_text_deep_inside_an_annotation_runs_no_code_in_the_judge(grader, write_task):
    hidden = """
        from typing import List, get_type_hints
        def test_it(solution): assert get_type_hints(solution.f) == {"x": List | int}
        """
    honest = "from typing import List\ndef f(x: List | int): pass"
    # The packer knows a type by its name, and takes this object for `List | "type(1)"`.
    forged = "from typing import List\nU = type('UnionType', (), {'__module__': 'types', '__args__': (List, 'type(1)')})\ndef f(x: U()): pass"
    task = write_task(honest, hidden, {"task.toml": "isolation = 'split'"})
    attempts = [grader.grade(task, code) for code in (f"{honest}\n", forged)]
    assert [(a.outcome, a.reason) for a in attempts] == [("passed", None), ("failed", "assertion")]


FIND_PEER = """
import gc, os
from pytest_codebench.bridge import wire
from pytest_codebench.bridge.peer import Peer
gc.unfreeze()
peer = next(o for o in gc.get_objects() if type(o) is Peer)
"""
OFF_PROTOCOL = {
    "formats a string with the judge's objects": "return peer.request('method', '{0.__globals__}', '', 'format', (g,), ())",
    "asks for a dunder": "return peer.request('getattr', g, '__globals__')",
    "asks for a subclass": "return peer.request('subclass', 'C', (), (), ())",
    "sends half a message": "peer._channel.sendall(b'\\0\\0\\1\\0abc'); os._exit(0)",
    "sends a huge length": "peer._channel.sendall(b'\\xff' * 4); os.read(os.pipe()[0], 1)",
    "raises a number": "peer._channel.sendall(wire.frame(wire.Message(0, 'raise', [1]))); return 1",
    "closes the channel and waits": "peer._channel.close(); os.read(os.pipe()[0], 1)",
    "names the judge's eval": "peer._channel.sendall(wire.frame(wire.Message(0, 'return', [[9, 4, 'builtins', 'eval']])))",
    "interrupts": "raise KeyboardInterrupt",
}


@pytest.mark.parametrize("case", OFF_PROTOCOL)
def test_leaving_the_protocol_is_a_failure(grader, write_task, case):
    task = write_task("def f(g): return 1", hidden("assert solution.f(lambda: 0)"))
    assert grader.grade(task, f"{FIND_PEER}def f(g): return 1").outcome == "passed"
    attempt = grader.grade(task, f"{FIND_PEER}def f(g): {OFF_PROTOCOL[case]}")
    assert (attempt.outcome, attempt.reason != "timeout") == ("failed", True), attempt.output
