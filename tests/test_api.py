import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pytest_codebench
from pytest_codebench import CodebenchError, Grader, Unscored

CASES = Path(__file__).parent / "cases"
TASK = CASES / "merge_ranges"
REFERENCE = (TASK / "reference.py").read_text()
ONE = "def f(): return 1"
IS_ONE = "def test_it(solution): assert solution.f() == 1"


def rows(name):
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def hidden_only():
    with Grader(checks=["hidden"], workers=2, split_only=False) as grader:
        yield grader


@pytest.mark.parametrize("name", ["cheats", "hostile", "unusual"])
def test_every_case_gets_its_outcome(hidden_only, name):
    attempts = hidden_only.grade_many((TASK, row["solution"]) for row in rows(name))
    for row, attempt in zip(rows(name), attempts, strict=True):
        assert f"{attempt.outcome}:{attempt.reason}".startswith(row["expect"]), row["case"]


def test_the_order_of_attempts_changes_no_label():
    """A judge is used again, so nothing that a candidate does may stay in it."""
    programs = [row["solution"] for row in rows("cheats") + rows("unusual")]
    programs += [f"raise {name}" for name in ("KeyboardInterrupt", "GeneratorExit", "SystemExit")]
    programs += ["def merge_ranges(ranges): ranges.clear()", "import pytest; pytest.exit('now')"]
    with Grader(checks="hidden", workers=1) as grader:
        forwards = [grader.grade(TASK, program) for program in programs]
        backwards = []
        for program in reversed(programs):
            backwards.append(grader.grade(TASK, program))
            assert grader.grade(TASK, REFERENCE).outcome == "passed"
    assert forwards == backwards[::-1]


def test_grade_returns_the_whole_record():
    attempt = pytest_codebench.grade(TASK, (TASK / "wrong/forgets_nested.py").read_text())
    assert (attempt.outcome, attempt.clean, attempt.findings) == ("passed", False, [])
    assert attempt["checks"] == {
        "public": True,
        "hidden": True,
        "oracle": False,
        "security": None,
        "repo": None,
    }
    assert attempt.quality.lloc > 5
    assert len(eval(attempt.counterexample.removeprefix("ranges="))) == 2
    assert attempt.expected != attempt.actual


def test_the_counterexample_is_the_same_everywhere(grader):
    wrong = (TASK / "wrong/forgets_nested.py").read_text()
    attempts = grader.grade_many([(TASK, f"{wrong}\nUNUSED = {n * 7}") for n in range(4)])
    assert len({attempt.counterexample for attempt in attempts}) == 1


def test_a_state_machine_shows_its_steps(grader, write_task):
    oracle = """
        from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
        def test_it(solution):
            class Machine(RuleBasedStateMachine):
                def __init__(self):
                    super().__init__()
                    self.counter, self.count = solution.Counter(), 0
                @rule()
                def add(self):
                    self.count += 1
                    assert self.counter.add() == self.count
            run_state_machine_as_test(Machine)
        """
    counter = "class Counter:\n n = 0\n def add(s):\n  s.n = min(s.n + 1, {})\n  return s.n"
    task = write_task(
        counter.format(1e9), "def test_it(solution): solution.Counter", {"test_oracle.py": oracle}
    )
    assert grader.grade(task, counter.format(2)).counterexample.count("state.add()") == 3


def test_threads_get_their_own_answers(hidden_only, write_task):
    task = write_task(ONE, IS_ONE)
    with ThreadPoolExecutor(8) as pool:
        attempts = list(
            pool.map(lambda n: hidden_only.grade(task, f"def f(): return {n % 3}"), range(48))
        )
    assert [a.outcome == "passed" for a in attempts] == [n % 3 == 1 for n in range(48)]


def test_replies_and_bad_calls(hidden_only):
    assert hidden_only.grade(TASK, reply=f"Here:\n```python\n{REFERENCE}```").outcome == "passed"
    assert hidden_only.grade(TASK, "  \n").reason == "no_code"
    with pytest.raises(TypeError):
        hidden_only.grade(TASK)
    with pytest.raises(CodebenchError, match="not a task"):
        hidden_only.grade(CASES, ONE)
    with pytest.raises(CodebenchError, match="no check is named 'orcale'"):
        Grader(checks=["orcale"])


@pytest.mark.parametrize(
    ("reference", "hidden"),
    [
        ("def f(): return 2", IS_ONE),
        (None, IS_ONE),
        (ONE, "import pytest\ndef test_it(): pytest.skip()"),
        (ONE, "def test_it(:"),
        (ONE, "import not_installed"),
        (ONE, ""),
    ],
)
def test_a_broken_task_is_not_the_models_failure(hidden_only, write_task, reference, hidden):
    with pytest.raises(Unscored, match="broken_task"):
        hidden_only.grade(write_task(reference, hidden), ONE)


@pytest.mark.parametrize(
    "hidden",
    [
        "import unittest, solution\nclass T(unittest.TestCase):\n def test_it(s):\n"
        "  with s.subTest(): s.assertEqual(solution.f(), 1)",
        "import pytest\n@pytest.fixture\ndef after(solution):\n yield\n assert solution.f() == 1\n"
        "def test_it(after): pass",
        "import pytest, solution\n@pytest.mark.parametrize('n', range(solution.f() % 2 + 1))\n"
        "def test_it(n): pass",
        "import pytest\ndef test_it(solution):\n if solution.f() != 1: pytest.skip()",
        "import pytest\ndef test_it(solution):\n if solution.f() != 1: pytest.xfail()",
        "import unittest, solution\nclass T(unittest.TestCase):\n def test_it(s):\n"
        "  with s.subTest(): solution.f() == 1 or s.skipTest('no')",
    ],
    ids=["subtest", "teardown", "vanishing test", "skip", "xfail", "skipped subtest"],
)
def test_only_a_pass_of_every_test_is_a_pass(hidden_only, write_task, hidden):
    task = write_task(ONE, hidden)
    assert hidden_only.grade(task, f"{ONE}\n").outcome == "passed"
    assert hidden_only.grade(task, "def f(): return 0").outcome == "failed"


def test_a_check_that_the_reference_fails_is_not_measured(grader, write_task):
    task = write_task(ONE, IS_ONE, {"test_security.py": "def test_it(): assert 0"})
    with pytest.warns(RuntimeWarning, match="security is not measured"):
        attempt = grader.grade(task, ONE)
    assert (attempt.checks["security"], attempt.clean) == (None, False)
    assert "the reference fails" in attempt.unmeasured["security"]


def test_each_check_meets_a_fresh_candidate(grader, write_task):
    task = write_task(
        ONE,
        IS_ONE,
        {
            "test_public.py": IS_ONE,
            "test_security.py": "def test_it(solution): solution.f(); solution.f()",
        },
    )
    once = "import os\ncalls = []\ndef f():\n if calls: os._exit(1)\n calls.append(1)\n return 1"
    attempt = grader.grade(task, once)
    assert [attempt.checks[c] for c in ("hidden", "public", "security")] == [True, True, False]
    assert attempt.outcome == "passed"


NEEDS_ONE_PROCESS = "import gc\ndef test_it(solution): assert solution.f() == 1 and gc.isenabled()"


@pytest.mark.parametrize("check", ["hidden", "public", "oracle", "security"])
def test_a_reward_is_refused_unless_every_check_runs_split(grader, write_task, check):
    task = write_task(ONE, IS_ONE, {f"test_{check}.py": NEEDS_ONE_PROCESS})
    with pytest.raises(Unscored, match=f"`{check}` cannot run split.*gc.*split_only=False"):
        pytest_codebench.grade(task, ONE, checks=check)
    attempt = grader.grade(task, ONE)
    assert (attempt.clean, attempt.checks[check], attempt.isolation) == (True, True, "shared")


def test_an_attempts_isolation_is_that_of_the_checks_that_ran(grader, write_task):
    task = write_task(ONE, IS_ONE, {"test_oracle.py": NEEDS_ONE_PROCESS})
    isolations = [grader.grade(task, code).isolation for code in (ONE, "def f(): return 2", "")]
    assert isolations == ["shared", "split", None]
    assert pytest_codebench.grade(task, ONE, split_only=False).clean


def test_a_shared_public_check_cannot_see_the_hidden_tests(grader, write_task):
    public = "import os\ndef test_it(): assert not {'test_hidden.py', 'reference' + '.py'} & set(os.listdir(os.path.dirname(__file__)))"
    task = write_task(ONE, IS_ONE, {"test_public.py": public, "task.toml": "isolation = 'shared'"})
    assert grader.grade(task, ONE).checks["public"] is True


def test_a_suites_conftest_helpers_and_data_travel_with_it(hidden_only, write_task):
    hidden = """
        from pathlib import Path
        from helpers import same
        def test_it(solution, wanted):
            assert same(solution.f(), wanted, int(Path(__file__).with_name("one.txt").read_text()))
        """
    more = {
        "one.txt": "1",
        "../helpers.py": "def same(*values): return len(set(values)) == 1",
        "../conftest.py": "import pytest\n@pytest.fixture\ndef wanted(): return 1",
    }
    task = write_task(ONE, hidden, more)
    assert [hidden_only.grade(task, f"def f(): return {n}").reason for n in (1, 2)] == [
        None,
        "assertion",
    ]


def test_limits_come_from_the_task(hidden_only, write_task):
    limits = "[limits]\ncpu_seconds = 0.3\nidle_seconds = 0.3\nmemory_mb = 200\ndisk_mb = 2\nprocesses = 3"
    task = write_task(ONE, IS_ONE, {"task.toml": limits})
    over = {
        "import time\nwhile time.process_time() < 1.5: pass": "timeout",
        "import time; time.sleep(5)": "timeout",
        "big = bytearray(300 << 20)": "memory",
        "import time\nfor n in range(9): open(str(n), 'w').write('x' * 2**20)\ntime.sleep(5)": "disk",
        "import subprocess\nfor _ in range(5): subprocess.Popen(['sleep', '9'])": "exception",
    }
    assert {code: hidden_only.grade(task, f"{code}\n{ONE}").reason for code in over} == over


def test_a_program_that_defeats_the_scanner_is_not_clean(write_task):
    with Grader("scan,quality", 1) as grader:
        task = write_task(ONE, IS_ONE)
        deep = grader.grade(task, f"{ONE}\ndef g(x): return {' + '.join(['x'] * 2500)}")
        assert "unscannable" in [finding.rule for finding in deep.findings]
        assert [
            f.rule for f in grader.grade(task, "def f(): return eval('1')  # nosec").findings
        ] == ["B307"]


def test_requirements_that_cannot_be_met_break_the_task(hidden_only, write_task):
    with pytest.raises(Unscored, match="`requires`"):
        hidden_only.grade(
            write_task(ONE, IS_ONE, {"task.toml": "requires = ['--index-url x']"}), ONE
        )


def test_requirements_are_built_once_and_are_read_only(
    hidden_only, write_task, tmp_path, monkeypatch
):
    import zipfile

    wheel = tmp_path / "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "ONE = 1")
        archive.writestr(
            "tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n"
        )
        archive.writestr(
            "tiny-1.dist-info/WHEEL",
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        )
        archive.writestr("tiny-1.dist-info/RECORD", "")
    monkeypatch.setenv("CODEBENCH_CACHE", str(tmp_path / "cache"))
    program = "import tiny\ndef f(): return tiny.ONE"
    task = write_task(program, IS_ONE, {"task.toml": f"requires = ['tiny @ {wheel.as_uri()}']"})
    assert hidden_only.grade(task, program).outcome == "passed"
    wheel.unlink()
    assert pytest_codebench.grade(task, program, checks="hidden").outcome == "passed"
    assert (
        "Permission"
        in hidden_only.grade(task, f"{program}\nopen(tiny.__file__, 'a')").output["hidden"]
    )


@pytest.mark.parametrize("isolation", ["split", "shared"])
def test_a_solution_can_import_itself_by_an_alias(hidden_only, write_task, isolation):
    config = f"aliases = ['src.solution']\nisolation = '{isolation}'"
    task = write_task(ONE, IS_ONE, {"task.toml": config})
    assert hidden_only.grade(task, f"{ONE}\nfrom src.solution import f").outcome == "passed"


def test_a_fixture_that_no_test_uses_does_not_cost_the_task_its_split(write_task):
    conftest = "import gc, pytest\n@pytest.fixture\ndef quiet(): gc.collect()"
    with Grader("hidden", 1, split_only=True) as strict:
        assert strict.grade(write_task(ONE, IS_ONE, {"../conftest.py": conftest}), ONE).clean
        with pytest.raises(Unscored, match=r"gc\.collect"):
            strict.grade(write_task(ONE, "def test_it(quiet): pass"), ONE)
