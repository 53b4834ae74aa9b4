"""Tests that watch or change their process run split, and label as plain pytest does."""

import ast
from pathlib import Path

import pytest

import pytest_codebench.bridge
from pytest_codebench.bridge.surroundings.patches import _FOUNDATIONS

HEAD = """
import contextlib, datetime, decimal, io, json, logging, os, pickle, random, sys, time, warnings
import inspect, numpy as np, pytest
from unittest import mock
"""
IMPORTS = "import datetime, decimal, logging, os, random, subprocess, sys, time, warnings\n"

# The body of a test, a program that passes it, and one that does not.
CASES = {
    "capsys": (
        "solution.f(); assert capsys.readouterr() == ('out\\n', 'err')",
        "def f(): print('out'); sys.stderr.write('err')",
        "def f(): print('out', 'err')",
    ),
    "capfd": (
        "solution.f(); assert capfd.readouterr().out == 'a\\nb\\nc'",
        "def f(): print('a', flush=True); subprocess.run(['echo', 'b']); os.write(1, b'c')",
        "def f(): print('a'); os.write(1, b'c')",
    ),
    "input": (
        "monkeypatch.setattr('sys.stdin', io.StringIO('1\\n2\\n')); assert solution.f() == 3",
        "def f(): return int(input()) + int(sys.stdin.read())",
        "def f(): return int(input())",
    ),
    "a stream that is not put back": (
        "before = sys.stdout; solution.f(); assert sys.stdout is before",
        "def f(): old, sys.stdout = sys.stdout, None; sys.stdout = old",
        "import io\ndef f(): sys.stdout = io.StringIO()",
    ),
    "caplog": (
        "caplog.set_level(logging.INFO); solution.f(); assert caplog.messages == ['n=1'] and 'KeyError' in caplog.text",
        "def f():\n try: {}[0]\n except KeyError: logging.getLogger('a').info('n=%d', 1, exc_info=True); logging.debug('no')",
        "def f(): logging.getLogger('a').info('n=%d', 1)",
    ),
    "a logger that the program sets up": (
        "log = solution.f(); assert log is logging.getLogger('a') and len(solution.f().handlers) == 1",
        "def f(): log = logging.getLogger('a'); log.handlers = [logging.StreamHandler()]; return log",
        "def f(): log = logging.getLogger('a'); log.addHandler(logging.StreamHandler()); return log",
    ),
    "warns": (
        "with pytest.warns(DeprecationWarning, match='old'): solution.f()",
        "class Old(DeprecationWarning): pass\ndef f(): warnings.warn('old', Old)",
        "def f(): warnings.warn('old')",
    ),
    "warnings as errors": (
        "with warnings.catch_warnings(): warnings.simplefilter('error'); solution.f()",
        "def f(): pass",
        "def f(): warnings.warn('old')",
    ),
    "the environment": (
        "with mock.patch.dict(os.environ, A='1'): solution.f(); assert os.environ['B'] == '1'",
        "def f(): os.environ['B'] = os.environ['A']",
        "def f(): os.environ['B'] = '2'",
    ),
    "the time zone": (
        "monkeypatch.setenv('TZ', 'JST-9'); time.tzset(); assert solution.f() == 0",
        "def f(): return time.gmtime(0).tm_hour",
        "def f(): return time.localtime(0).tm_hour",
    ),
    "the working folder": (
        "monkeypatch.chdir(tmp_path); solution.f(); assert os.path.exists('a/b')",
        "def f(): os.makedirs('a/b')",
        "def f(): os.makedirs('a/b'); os.chdir('a')",
    ),
    "decimal's context": (
        "solution.f(); assert len(str(decimal.Decimal(1) / 3)) == 30",
        "def f():\n with decimal.localcontext(prec=2): pass",
        "def f(): decimal.getcontext().prec = 2",
    ),
    "NumPy's generator": (
        "np.random.seed(1); got = solution.f(); np.random.seed(1); assert got == np.random.rand()",
        "import numpy\ndef f(): return numpy.random.rand()",
        "import numpy\ndef f(): return numpy.random.default_rng(1).random()",
    ),
    "a patched function": (
        "with mock.patch('time.sleep') as sleep: solution.f()\n    assert sleep.mock_calls == [mock.call(1), mock.call(2)]",
        "def f(): time.sleep(1); time.sleep(2)",
        "def f(): time.sleep(1)",
    ),
    "a patch that has ended": (
        "with mock.patch('time.time', return_value=0): assert solution.f() == 0\n    assert solution.f() > 0",
        "def f(): return time.time()",
        "def f(): return 0",
    ),
    "a patched open": (
        "with mock.patch('builtins.open', mock.mock_open(read_data='a\\nb')): assert solution.f() == 2",
        "def f():\n with open('none') as file: return len(list(file))",
        "def f(): return len(open('none').readline().split())",
    ),
    "a patched method of a library's class": (
        "monkeypatch.setattr(random.Random, 'choice', lambda self, items: 'z'); assert solution.f() == 'z'",
        "def f(): return random.Random().choice('ab')",
        "def f(): return random.choice('ab')",
    ),
    "an assignment": (
        "old = time.sleep; time.sleep = lambda s: 1 / 0\n    try: solution.f()\n    finally: time.sleep = old",
        "def f(): pass",
        "def f(): time.sleep(0)",
    ),
    "a patched member of the program's class": (
        "with mock.patch.object(solution.C, 'g', return_value=2): assert solution.C().f() == 2\n"
        "    monkeypatch.setattr(solution.C, 'N', 5); assert solution.C().f() == 5; monkeypatch.undo(); assert solution.C().f() == 1",
        "class C:\n N = 1\n def g(s): return s.N\n def f(s): return s.g()",
        "class C:\n N = 1\n def g(s): return s.N\n def f(s): return s.N",
    ),
    "a spy on a descriptor": (
        "with mock.patch('os.fsync', wraps=os.fsync) as spy: solution.f(tmp_path / 'a')\n    spy.assert_called_once()",
        "def f(path):\n with open(path, 'w') as file: os.fsync(file.fileno())",
        "def f(path): os.fsync(999)",
    ),
    "a file's descriptor": (
        "with open(tmp_path / 'a', 'w') as file: solution.f(file)\n    assert (tmp_path / 'a').read_text() == 'x'",
        "def f(file): os.write(file.fileno(), b'x')",
        "def f(file): os.fstat(file.fileno())",
    ),
    "the source": (
        "assert 'sorted' not in inspect.getsource(solution.f)",
        "def g(): return sorted\ndef f(): return min",
        "def g(): return min\ndef f(): return sorted",
    ),
    "a view of an array": (
        "a = np.arange(4); solution.f(a)[0] = 9; assert a[1] == 1",
        "def f(a): return a[1:].copy()",
        "def f(a): return a[1:]",
    ),
    "a pickle": (
        "assert pickle.loads(pickle.dumps(solution.C())).x == 1",
        "class C:\n def __init__(s): s.x = 1",
        "class C:\n def __init__(s): s.x, s.f = 1, lambda: 0",
    ),
    "a million items": (
        "assert sum(solution.f()) == 499_999_500_000",
        "def f(): yield from range(10**6)",
        "def f():\n yield from range(10**6)\n raise KeyError",
    ),
    "tuples within tuples": (
        "cell, n = solution.f(), 0\n    while cell: n, cell = n + 1, cell[1]\n    assert n == 20_000",
        "import functools\ndef f(): return functools.reduce(lambda cell, n: (n, cell), range(20_000), ())",
        "def f(): return (1, ())",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_case(grader, plain_pytest, write_task, case):
    body, right, wrong = CASES[case]
    fixtures = [n for n in ("capsys", "capfd", "caplog", "monkeypatch", "tmp_path") if n in body]
    hidden = f"{HEAD}def test_it({', '.join(['solution', *fixtures])}):\n    {body}\n"
    task = write_task(IMPORTS + right, hidden)
    attempts = grader.grade_many((task, f"{IMPORTS}{program}\n") for program in (right, wrong))
    assert [(a.outcome, a.isolation) for a in attempts] == [
        ("passed", "split"),
        ("failed", "split"),
    ]
    assert attempts[1].reason in ("assertion", "exception"), attempts[1].output
    assert plain_pytest(task, IMPORTS + wrong) == "failed"


def test_the_bridge_calls_no_builtin_that_a_test_may_spy_on():
    folder = Path(pytest_codebench.bridge.__file__).parent
    files = [*folder.rglob("*.py"), folder.parent / "framing.py"]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    assert not {n.id for n in nodes if isinstance(n, ast.Name)} & _FOUNDATIONS["builtins", ""]


def test_the_bridges_time_is_no_timeout_and_buys_none(grader, write_task):
    hidden = "def test_it(solution): assert solution.f(lambda: 1) == 1"
    task = write_task("def f(g): return g()", hidden, {"task.toml": "[limits]\ncpu_seconds = 1"})
    calls = "import time\ndef f(g):\n for _ in range(40_000): g()\n end = time.process_time() + {}\n while time.process_time() < end: pass\n return 1"
    assert [grader.grade(task, calls.format(seconds)).reason for seconds in (0, 4)] == [
        None,
        "timeout",
    ]


def test_a_hunt_for_a_race_runs_in_one_process(grader, write_task):
    hidden = """
        import sys, threading
        def test_it(solution):
            sys.setswitchinterval(1e-6)
            threads = [threading.Thread(target=lambda: [solution.f() for _ in range(999)]) for _ in "ab"]
            [thread.start() for thread in threads], [thread.join() for thread in threads]
        """
    assert grader.grade(write_task("def f(): pass", hidden), "f = int").isolation == "shared"


def test_pandas_objects_cross_by_value_and_keep_their_identity(grader, write_task):
    hidden = """
        import datetime, decimal
        import numpy as np, pandas as pd, pytest

        DAYS = pd.date_range("2024-01-01", periods=3, name="day")
        FRAME = pd.DataFrame({
            "n": [1, 2, 3], "x": [0.5, np.nan, 1], "text": ["a", None, ""], "when": DAYS,
            "objects": [[1], decimal.Decimal(1), datetime.date(2024, 1, 1)],
            "zoned": DAYS.tz_localize("Europe/Paris"), "span": DAYS - DAYS[0],
            "kind": pd.Categorical(["b", "a", "b"], ["b", "a"], ordered=True),
            "masked": pd.array([1, None, 3], "Int64"), "month": DAYS.to_period("M"),
            "bin": pd.cut([1, 2, 3], 2),
        })

        @pytest.mark.parametrize("index", [["n"], ["when"], ["text", "kind"]])
        def test_frames(solution, index):
            for frame in FRAME, FRAME.set_index(index), FRAME.set_index(DAYS), FRAME[:0], FRAME[[]]:
                pd.testing.assert_frame_equal(solution.copied(frame), frame)

        @pytest.mark.parametrize("column", FRAME)
        def test_columns_and_cells(solution, column):
            series = FRAME[column]
            pd.testing.assert_series_equal(solution.copied(series), series)
            assert solution.copied([series[0], series.dtype]) == [series[0], series.dtype]

        def test_argument_is_left_alone(solution):
            frame = pd.DataFrame({"n": [2, 1]})
            assert solution.ordered(frame).n.tolist() == [1, 2]
            assert frame.n.tolist() == [2, 1]
        """
    start = "import pandas\nfrom copy import deepcopy as copied\ndef ordered(frame): "
    right = start + "return frame.sort_values('n')"
    task = write_task(right, hidden, {"task.toml": "requires = ['pandas']"})
    attempt = grader.grade(task, start + "frame.sort_values('n', inplace=True); return frame")
    failed = [test.name for test in attempt.tests if test.outcome == "failed"]
    assert (attempt.isolation, failed) == ("split", ["test_hidden.py::test_argument_is_left_alone"])


def test_a_call_that_raises_does_not_keep_its_variables(grader, write_task):
    """If it did, every later message would compare the arguments of all such calls."""
    hidden = """
        import contextlib

        def test_refusals(solution):
            for _ in range(3):
                with contextlib.suppress(ValueError):
                    solution.look_up({})
            assert solution.alive() == 0
        """
    program = """
import weakref
held = weakref.WeakSet()
class Local: pass
def alive(): return len(held)
def look_up(table):
    local = Local()
    held.add(local)
    try:
        return table["key"]
    except KeyError as error:
        raise ValueError from error
"""
    task = write_task(program, hidden)
    attempt = grader.grade(task, program + "# Another program.")
    assert (attempt.outcome, attempt.isolation) == ("passed", "split")
