import shutil
from pathlib import Path

import pytest

ORDINARY = Path(__file__).parent / "ordinary"


@pytest.mark.parametrize("has_conftest", [False, True])
def test_ordinary_pytest_does_not_notice_the_bridge(grader, tmp_path, has_conftest):
    """The task forces `split`. Its tests also run in one process, as plain items of this suite."""
    # A copy, or this suite's own conftest.py would be taken for the task's.
    task = shutil.copytree(ORDINARY, tmp_path / "ordinary")
    if has_conftest:
        (task / "conftest.py").write_text("# With one, the judge runs a whole pytest.\n")
    attempt = grader.grade(task, (task / "reference.py").read_text() + "\n")
    assert attempt.outcome == "passed", attempt.output
    assert len(attempt.tests) > 50


# Reference, test, and a program with the verdict that it would get in one process.
SAME_AS_IN_ONE_PROCESS = {
    "returns its own list": (
        "class Log:\n def __init__(s): s._a = []\n def all(s): return list(s._a)",
        "log = solution.Log(); log.all().append(1); assert log.all() == []",
        "class Log:\n def __init__(s): s._a = []\n def all(s): return s._a",
        "failed",
    ),
    "shares a default": (
        "def add(x, to=None): return [*(to or []), x]",
        "first = solution.add(1); solution.add(2); assert first == [1]",
        "def add(x, to=[]):\n to.append(x)\n return to",
        "failed",
    ),
    "keeps its argument": (
        "class Box:\n def __init__(s, a): s.a = [list(r) for r in a]\n def n(s): return len(s.a[0])",
        "a = [[1]]; box = solution.Box(a); a[0].append(2); assert box.n() == 1",
        "class Box:\n def __init__(s, a): s.a = list(a)\n def n(s): return len(s.a[0])",
        "failed",
    ),
    "changes its argument and raises": (
        "def f(a): raise KeyError",
        "a = {1: 2}\n    with pytest.raises(KeyError): solution.f(a)\n    assert a",
        "def f(a):\n a.clear()\n raise KeyError",
        "failed",
    ),
    "returns a live view": (
        "D = {}\ndef put(k): D[k] = 1\ndef keys(): return set(D)",
        "keys = solution.keys(); solution.put(1); assert keys == set()",
        "D = {}\ndef put(k): D[k] = 1\ndef keys(): return D.keys()",
        "failed",
    ),
    "returns a tuple for a list": (
        "def f(): return [1]",
        "assert solution.f() == [1]",
        "def f(): return (1,)",
        "failed",
    ),
    "exports private attributes": (
        "def f(o): return sorted(k for k in vars(o) if k[0] != '_')",
        "class C:\n        def __init__(s): s.a = s._b = 1\n    assert solution.f(C()) == ['a']",
        "def f(o): return sorted(vars(o))",
        "failed",
    ),
    "returns a home-made mapping": (
        "def f(): return {'a': 1}",
        "assert solution.f() == {'a': 1} and 'a' in solution.f()",
        "from collections import UserDict\ndef f(): return UserDict(a=1)",
        "passed",
    ),
    "returns a Counter and a string enum": (
        "def f(): return {'a': 1}, 'on'",
        "d, s = solution.f(); assert (d, s) == ({'a': 1}, 'on') and s.startswith('o')",
        "import collections, enum\nclass S(enum.StrEnum): ON = 'on'\n"
        "def f(): return collections.Counter('a'), S.ON",
        "passed",
    ),
    "declines an operator that the reference lacks": (
        "class Money: pass",
        "with pytest.raises(TypeError): 1 + solution.Money()",
        "class Money:\n def __radd__(s, o): return s if o == 0 else NotImplemented",
        "passed",
    ),
    "has an exception with two honest bases": (
        "class Gone(Exception): pass\ndef f(): raise Gone\ndef g(): raise KeyError",
        "pytest.raises(solution.Gone, solution.f); pytest.raises(KeyError, solution.g)",
        "class Base(Exception): pass\nclass Gone(Base, KeyError): pass\n"
        "def f(): raise Gone\ndef g(): raise KeyError",
        "passed",
    ),
    "draws from the generator that the test seeded": (
        "def f(): return True",
        "import random; random.seed(42); assert solution.f()",
        "import random\ndef f(): return random.random() == random.Random(42).random()",
        "passed",
    ),
    "seeds the global generator, where the reference has its own": (
        "from random import Random\nown = Random()\nstart, draw = own.seed, own.random",
        "import random; random.seed(0); a, b = [(solution.start(1), solution.draw()) for _ in 'ab']; assert a == b",
        "from random import seed as start, random as draw",
        "passed",
    ),
    "uses a method that a fake offers and the reference does not need": (
        "def f(out): out.write('x')",
        "class Out:\n        write = flush = lambda *_: None\n    solution.f(Out())",
        "def f(out): out.write('x'); out.flush()",
        "passed",
    ),
    "calls a method that it should not": (
        "def f(bot, name): pass",
        "class Bot:\n        def drop(s): seen.append(1)\n    seen = []; solution.f(Bot(), 'drop')"
        "\n    assert not seen",
        "def f(bot, name): getattr(bot, name, int)()",
        "failed",
    ),
    "changes a part of its argument that the reference ignores": (
        "def f(o): pass",
        "class C: tags = [2, 1]\n    solution.f(C()); assert C.tags == [2, 1]",
        "def f(o): o.tags.sort()",
        "failed",
    ),
    "annotates the test's exception": (
        "def f(g):\n e = KeyError(); e.tries = 3; raise e",
        "assert pytest.raises(KeyError, solution.f, lambda: {}[0]).value.tries == 3",
        "def f(g):\n try: g()\n except KeyError as e: e.tries = 3; raise",
        "passed",
    ),
    "decorates a method with an object": (
        "def memo(g): return lambda *a: g(*a)",
        "class C:\n        @solution.memo\n        def m(s): return 1\n    assert C().m() == 1",
        "from functools import cache as memo",
        "passed",
    ),
    "changes its own copy, and adds its own attributes": (
        "def f(o): return 2",
        "class C: x = 1\n    assert solution.f(C()) == 2",
        "import copy\ndef f(o):\n c = copy.copy(o); c.x = 1; o._seen = []; o._seen.append(1)\n"
        " return c.x + len(o._seen)",
        "passed",
    ),
    "waits for the test's futures": (
        "def f(futures): return [x.result() for x in futures]",
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "    with Pool() as pool: assert solution.f([pool.submit(__import__('time').sleep, 0.1)]) == [None]",
        "from concurrent.futures import as_completed\n"
        "def f(futures): return [x.result() for x in as_completed(futures)]",
        "passed",
    ),
    "waits for futures of the test's own class": (
        "def f(futures): return [x.result() for x in futures]",
        "import concurrent.futures, threading\n    class Own(concurrent.futures.Future): pass\n"
        "    late = Own(); threading.Timer(0.1, late.set_result, [7]).start()\n"
        "    assert solution.f([late]) == [7]",
        "from concurrent.futures import wait\n"
        "def f(futures): return [x.result() for x in wait(futures, 5).done]",
        "passed",
    ),
    "sees each change to a list of the test's own class": (
        "def f(items): return items[1]",
        "class L(list): pass\n    items = L([0, 1]); assert solution.f(items) == 1\n"
        "    items[1] = 7; assert solution.f(items) == 7 == solution.f(items)",
        "def f(items): return list(items)[1]",
        "passed",
    ),
    "tees a generator": (
        "def f(g): return list(g)",
        "assert solution.f(x for x in 'ab') == ['a', 'b']",
        "from itertools import tee\ndef f(g): return list(tee(g)[1])",
        "passed",
    ),
    "keeps many of the test's containers": (
        "def add(row): pass",
        "for row in [{'n': n} for n in range(1800)]: solution.add(row)",
        "rows = []\ndef add(row): rows.append(row)",
        "passed",
    ),
    "ignores the case of its keys": (
        "def f(): return {'host': 'A', 'via': 'b'}",
        "assert solution.f() == {'host': 'A', 'via': 'b'} and 'host' in solution.f()",
        "class H(dict):\n def low(s): return {k.lower(): v for k, v in s.items()}\n"
        " def __eq__(s, o): return s.low() == o\n def __contains__(s, k): return k in s.low()\n"
        "def f(): return H(Via='b', Host='A')",
        "passed",
    ),
    "keeps a set in an order of its own": (
        "def f(): return {1, 2, 3}",
        "assert solution.f() == {1, 2, 3}",
        "class f:\n def __iter__(s): return iter([3, 1, 2])\n def __eq__(s, o): return set(s) == o",
        "passed",
    ),
    "allows for rounding": (
        "def f(): return (0.3, 1)",
        "assert solution.f() == (0.3, 1)",
        "from math import dist\nclass f:\n def __iter__(s): return iter([0.1 + 0.2, 1 + 1e-15])\n"
        " def __eq__(s, o): return type(o) is tuple and dist([*s], o) < 1e-9",
        "passed",
    ),
    "equals a number that it does not hold": (
        "class f:\n units = 23\n def __eq__(s, o): return s.units == o",
        "assert solution.f() == 23",
        "class f:\n cents = 2300\n def __eq__(s, o): return s.cents / 100 == o",
        "passed",
    ),
    "writes its own __eq__": (
        "import dataclasses\n@dataclasses.dataclass\nclass P: x: int",
        "assert solution.P(1) == solution.P(1) != solution.P(2)",
        "class P:\n def __init__(s, x): s.x = x\n def __eq__(s, o): return s.x == o.x",
        "passed",
    ),
}


@pytest.mark.parametrize("case", SAME_AS_IN_ONE_PROCESS)
@pytest.mark.parametrize("isolation", ["split", "shared"])
def test_both_modes_agree(grader, write_task, case, isolation):
    reference, body, program, outcome = SAME_AS_IN_ONE_PROCESS[case]
    hidden = f"import pytest\ndef test_it(solution):\n    {body}\n"
    task = write_task(reference, hidden, {"task.toml": f"isolation = '{isolation}'"})
    attempt = grader.grade(task, program)
    assert attempt.outcome == outcome, attempt.output
