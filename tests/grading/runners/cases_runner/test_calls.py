"""Cases that call a function."""

import zlib

import pytest

from pytest_codebench import Unscored

HEAD = "import collections, decimal, enum, fractions\nfrom unittest.mock import ANY\n"
BURN = "import time\ndef burn(s):\n    end = time.process_time() + s\n    while time.process_time() < end: pass\n"


def call(expected, *arguments):
    return {"args": list(arguments), "expected": expected}


@pytest.mark.parametrize(
    ("expected", "result", "passes"),
    [
        ([[1, 2], {"a": [3]}], "((1, 2), {'a': (3,)})", True),
        ((1, 2), "[1, 2]", False),
        ([1, 2], "[2, 1]", False),
        ([1, 2], "{1, 2}", False),
        ([1, 2], "iter([1, 2])", False),
        ([1, 2], "collections.deque([1, 2])", False),
        ([1, 2], "collections.namedtuple('P', 'x y')(1, 2)", True),
        ({"a": 2, "b": 1}, "collections.Counter('baa')", True),
        ({1: "a"}, "{1: 'a'}", True),
        ({"1": "a"}, "{1: 'a'}", False),
        ({1, 2}, "{2: 0, 1: 0}.keys()", True),
        (2, "2.0", True),
        (2, "'2'", False),
        (0.3, "0.1 + 0.2", False),
        (0.5, "fractions.Fraction(1, 2)", True),
        (0.1, "decimal.Decimal('0.1')", False),
        ("a", "enum.Enum('E', {'A': 'a'}, type=str).A", True),
        (float("nan"), "float('nan')", True),
        (1 + 2j, "1 + 2j", True),
        ([3, 0.5, True], "[(n := __import__('numpy')).int64(3), n.float64(0.5), n.True_]", True),
        pytest.param(7**6000, "7**6000", True, id="long integer"),
        pytest.param(7**6000, "7**6000 + 1", False, id="another long integer"),
        (None, "ANY", False),
        ([1], "[ANY]", False),
        (1, "type('Same', (int,), {'__eq__': lambda *a: True})(0)", False),
        ([[]], "(a := []).append(a) or a", False),
    ],
)
def test_a_result_is_compared_as_plain_data(grader, cases_task, expected, result, passes):
    attempt = grader.grade(cases_task([call(expected)]), f"{HEAD}def f(): return {result}")
    assert (attempt.outcome == "passed") == passes, attempt.output


def test_a_failure_shows_the_input_what_was_expected_and_what_came(grader, cases_task):
    task = cases_task([call(4, 2), call(6, 3), call(8, 4)])
    wrong = grader.grade(task, "def f(x): return x * x")
    assert (wrong.counterexample, wrong.expected, wrong.actual) == ("3", "6", "9")
    assert "cases_hidden.jsonl:2: f(3)\nE   expected: 6\nE   got:      9" in wrong.output["hidden"]
    assert [(test.name, test.outcome) for test in wrong.tests] == [
        ("cases_hidden.jsonl::case_1", "passed"),
        ("cases_hidden.jsonl::case_2", "failed"),
    ]
    raising = grader.grade(task, "def f(x): return {2: 4}[x]")
    assert (raising.reason, raising.expected, raising.actual) == (
        "exception",
        "6",
        "raises KeyError: 3",
    )
    assert "solution.py:1: in f" in raising.output["hidden"]


def test_a_method_is_called_on_a_new_instance(grader, cases_task):
    task = cases_task([call(1), call(1)], more={"task.toml": "entry_points = ['Solution.count']"})
    method = "class Solution:\n    n = 0\n    def count(self):\n        self.n += 1\n        return self.n"
    for program in method, "def count(): return 1":
        assert grader.grade(task, program).outcome == "passed"
    assert grader.grade(task, "class Solution: pass").reason == "exception"


def test_limits_hold_for_each_case(grader, cases_task):
    rows = [call(None, 0.15)] * 4
    program = f"{BURN}def f(s): burn(s)"
    assert grader.grade(cases_task(rows, "limits.cpu_seconds = 0.3"), program).outcome == "passed"

    slow = grader.grade(
        cases_task([call(None, 0), call(None, 0.33)], "limits.cpu_seconds = 0.3"), program
    )
    assert (slow.reason, slow.counterexample) == ("timeout", "0.33")
    assert grader.grade(cases_task(rows, "total_cpu_seconds = 0.2"), program).reason == "timeout"


def test_a_program_that_stops_its_clock_still_runs_out_of_time(grader, cases_task):
    stopped = (
        "import sys\nsys.modules['pytest_codebench.grading.candidate.lean'].process_time = float\n"
    )
    task = cases_task([call(None)] * 2, "limits.cpu_seconds = 0.1")
    assert grader.grade(task, f"{BURN}{stopped}def f(): burn(30)").reason == "timeout"


def test_no_expected_value_is_in_the_candidates_memory(grader, cases_task):
    search = """
import gc, sys
def f():
    frames = [vars(each).values() for each in sys.modules.values() if hasattr(each, '__dict__')]
    frame = sys._getframe()
    while frame := frame.f_back:
        frames.append(frame.f_locals.values())
    held = [*gc.get_objects(), *(value for values in frames for value in values)]
    texts = [repr(each) for each in held if type(each) in (str, bytes, list, tuple)]
    return sum('the' + word in text for word in ['answer'] for text in texts)
"""
    task = cases_task([call(0), call("theanswer")])
    assert [test.outcome for test in grader.grade(task, search).tests] == ["passed", "failed"]


@pytest.mark.parametrize(
    "forged",
    [
        b"pcbuiltins\neval\n(V4\ntR.",
        b"p\x80\x05" + b")" + b"\x85" * 1_000_000 + b"q\x00\x8f(h\x00\x90.",
        b"p\x80\x05Nr\xff\xff\xff\x7f.",
        b"cVforged\nQ.",
        b"rbroken_task\n",
        b"tnever",
        b"n",
        b"#",
        b"",
    ],
    ids=lambda forged: repr(forged[:12]),
)
def test_a_forged_outcome_fails_and_harms_no_later_attempt(grader, cases_task, forged):
    task = cases_task([call(4)])
    program = f"import sys, zlib\nframe = sys._getframe()\nwhile 'send' not in frame.f_locals: frame = frame.f_back\nframe.f_locals['send'](zlib.decompress({zlib.compress(forged)!r}))\ndef f(): return 4"
    attempt = grader.grade(task, program)
    assert attempt.outcome == "failed"
    assert "AttributeError" not in attempt.output["hidden"]
    assert grader.grade(task, "def f(): return 4.0").outcome == "passed"


def test_tolerance_lets_numbers_differ(grader, cases_task):
    task = cases_task([call({"mean": [0.3]})], "tolerance = 1e-6")
    assert grader.grade(task, "def f(): return {'mean': (0.1 + 0.2,)}").outcome == "passed"
    assert grader.grade(task, "def f(): return {'mean': [0.301]}").outcome == "failed"


def test_a_checker_decides_and_runs_apart_from_the_candidate(grader, cases_task):
    checker = "from helper import divides\ndef check(case, got): return 1 < got < case['args'][0] and divides(got, case['args'][0])"
    more = {"checker.py": checker, "helper.py": "def divides(a, b): return b % a == 0"}
    task = cases_task([call(2, 12), {"args": [15]}], more=more)
    assert grader.grade(task, "def f(n): return 3").outcome == "passed"
    for wrong in "return 2", "return None", "import checker; return 3", "import helper; return 3":
        assert grader.grade(task, f"def f(n): {wrong}").outcome == "failed", wrong


@pytest.mark.parametrize(
    ("checker", "why"),
    [
        ("def check(case, got:", "cannot be imported: SyntaxError"),
        ("def verify(case, got): return True", "must define check"),
        ("def check(got): return True", "raises TypeError"),
        ("def check(case, got): return undefined", "raises NameError"),
        ("def check(case, got): assert got == 1", "returns None"),
    ],
)
@pytest.mark.parametrize("reference", [None, "def f(): return 1"])
def test_a_checker_that_does_not_work_breaks_the_task(grader, cases_task, checker, why, reference):
    task = cases_task([call(1)], more={"checker.py": checker, "reference.py": reference})
    with pytest.raises(Unscored, match=why):
        grader.grade(task, "def f(): return 1")


def test_a_reference_that_fails_a_row_breaks_the_task(grader, cases_task):
    task = cases_task([call(1), call(2)], more={"reference.py": "def f(): return 1"})
    with pytest.raises(Unscored, match=r"the reference fails cases_hidden\.jsonl::case_2"):
        grader.grade(task, "def f(): return 1")


def test_expected_values_may_come_from_the_reference_at_any_size(grader, cases_task):
    more = {"reference.py": "def f(n): return list(range(n))"}
    task = cases_task([{"args": [3]}, {"args": [300_000]}], "expected_from_reference = true", more)
    for same in "list(range(n))", "[float(i) for i in range(n)]", "[i * 1.0 for i in range(n)]":
        assert grader.grade(task, f"def f(n): return {same}").outcome == "passed"
    wrong = grader.grade(task, "def f(n): return [0, 1, 2]")
    assert (wrong.counterexample, wrong.actual) == ("300000", "[0, 1, 2]")
    assert wrong.expected.endswith("299999]")


def test_a_result_that_is_too_large_to_send_is_known_by_its_hash(grader, cases_task):
    program = "def f(): return ['{}' * 2**20] * 257"
    more = {"reference.py": program.format("a")}
    task = cases_task([{"args": []}], "expected_from_reference = true", more)
    assert grader.grade(task, program.format("a") + " # again").outcome == "passed"
    assert grader.grade(task, program.format("b")).reason == "unsupported"


def test_objects_that_print_alike_are_not_taken_for_the_references(grader, cases_task):
    more = {"reference.py": "def f(): return object()"}
    with pytest.raises(Unscored, match="the reference fails"):
        grader.grade(
            cases_task([{"args": []}], "expected_from_reference = true", more), "f = object"
        )


def test_an_oracle_of_cases_is_one_test_with_a_counterexample(grader, cases_task):
    oracle = '{"args": [1], "expected": 1}\n{"args": [-2], "expected": 2}\n'
    attempt = grader.grade(
        cases_task([call(1, 1)], more={"cases_oracle.jsonl": oracle}), "def f(x): return x"
    )
    assert (attempt.outcome, attempt.clean, attempt.checks["oracle"]) == ("passed", False, False)
    assert (attempt.counterexample, attempt.expected, attempt.actual) == ("-2", "2", "-2")
    assert [test.name for test in attempt.tests][1:] == ["cases_oracle.jsonl"]
