"""Why did this attempt fail? Prints, tracebacks, ids, `-l` and the debugger, on any task."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from pytest_codebench import Task, load_report
from pytest_codebench.answers.patch.writing import make_patch

RIGHT = "def mean(values):\n    return sum(values) / len(values) if values else 0\n"
RAISES = """\
def divide(total, count):
    return total / count

def mean(values):
    print("mean of", values, end="\\x1b[2J;")
    return divide(sum(values), len(values))
"""
ROUNDS_DOWN = "def mean(values):\n    return sum(values) // len(values) if values else 0\n"
SUMS = "def mean(values):\n    total = sum(values)\n    return total\n"
HANGS = (
    "def mean(values):\n    print('begun')\n    turns = 0\n    while True:\n        turns += 1\n"
)
TESTS = """\
def test_some(solution):
    values = [1, 2, 3]
    print("testing", values)
    assert solution.mean(values) == 2

def test_empty(solution):
    nothing = []
    assert solution.mean(nothing) == 0
"""
ORACLE = """\
from hypothesis import given, strategies as st
from pytest_codebench import assert_agrees

@given(st.lists(st.integers(0, 9)))
def test_agrees(solution, reference, values):
    assert_agrees(solution.mean, reference.mean, values)
"""
ONLY_ASSERTIONS = """\
from solution import mean
def test_some():
    assert mean([1, 2, 3]) == 2
def test_empty():
    assert mean([]) == 0
"""
CASES = [([1, 2, 3], 2), ([], 0), *(([number], number) for number in range(50))]
ROWS = "".join(json.dumps({"args": [given], "expected": mean}) + "\n" for given, mean in CASES)
SCRIPT = "count = int(input())\nprint('read', count)\nprint(6 // count)\n"
LIBRARY = {"src/stats/__init__.py": "def mean(values):\n    return None\n"}
# The tasks on which `wrong[0]` is RAISES.
KINDS = ["split", "shared", "cold", "assertions", "cases", "prelude"]


def task(name, files):
    common = {"spec.md": "Write `mean`.", "reference.py": RIGHT, "wrong/a_raises.py": RAISES}
    return {f"tasks/{name}/{path}": text for path, text in (common | files).items() if text}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write):
    as_patch = {
        name: make_patch(LIBRARY, dict.fromkeys(LIBRARY, code))
        for name, code in [("reference.patch", RIGHT), ("wrong/a_raises.patch", RAISES)]
    }
    files = {"pyproject.toml": "", "secret.txt": "the user's own"}
    files |= task(
        "split",
        {
            "test_hidden.py": TESTS,
            "test_oracle.py": ORACLE,
            "task.toml": "[limits]\ncpu_seconds = 0.5",
            "wrong/b_rounds_down.py": ROUNDS_DOWN,
            "wrong/c_sums.py": SUMS,
            "wrong/d_hangs.py": HANGS,
        },
    )
    files |= task("shared", {"test_hidden.py": TESTS, "task.toml": "isolation = 'shared'"})
    files |= task("cold", {"test_hidden.py": TESTS, "conftest.py": "ANSWER = 42\n"})
    files |= task("assertions", {"test_hidden.py": ONLY_ASSERTIONS})
    files |= task("prelude", {"test_hidden.py": TESTS, "task.toml": 'prelude = "A = 1\\nB = 2"'})
    files |= task(
        "cases",
        {"cases_hidden.jsonl": ROWS, "task.toml": "entry_points = ['mean']", "wrong/b.py": SUMS},
    )
    files |= task(
        "script",
        {
            "cases_hidden.jsonl": '{"stdin": "0\\n", "stdout": "none\\n"}\n',
            "reference.py": None,
            "wrong/a_raises.py": SCRIPT,
        },
    )
    files |= task(
        "repository",
        {
            "reference.py": None,
            "wrong/a_raises.py": None,
            "test_hidden.py": "import stats as solution\n" + TESTS.replace("(solution)", "()"),
            **as_patch,
            **{f"repo/{name}": text for name, text in LIBRARY.items()},
        },
    )
    return write(tmp_path_factory.mktemp("project"), files)


@pytest.fixture(scope="module")
def run(folder):
    def run(*words, typed="", cwd=folder):
        command = [sys.executable, "-m", "pytest", "--codebench-checks=hidden,oracle", *words]
        done = subprocess.run(command, cwd=cwd, input=typed, capture_output=True, text=True)
        done.output = done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def whole(run, folder):
    """One run of every wrong solution: its output, and by id each attempt and its own part."""
    options = [
        "-l",
        "-rA",
        "--junitxml=junit.xml",
        "-ojunit_logging=all",
        "--codebench-report=run.json",
    ]
    done = run("--codebench-model=wrong", *options)
    attempts = json.loads((folder / "run.json").read_text())["attempts"]
    done.attempts = {f"{each['task']}::wrong[{each['sample']}]": each for each in attempts}
    done.parts = {
        name: done.stdout.partition(f"_ {name} _")[2].split("\n____")[0].split("\n====")[0]
        for name in done.attempts
    }
    return done


@pytest.mark.parametrize("kind", KINDS)
def test_a_failure_shows_its_lines_its_variables_its_code_and_its_prints(whole, kind):
    shown, attempt = whole.parts[f"{kind}::wrong[0]"], whole.attempts[f"{kind}::wrong[0]"]
    frame = "solution.py:2: in divide\n    return total / count\nE   ZeroDivisionError"
    assert frame in shown and frame in attempt["output"]["hidden"]
    assert "    count      = 0\n" in shown
    assert f"solution.py is tasks/{kind}/wrong/a_raises.py:" in shown
    assert ">   2      return total / count\n" in shown
    assert attempt["raised_at"] == {"file": "solution.py", "line": 2}

    # The last print has no end of line, and the cases after the failure are left out.
    assert attempt["printed"].endswith("mean of [1, 2, 3]\x1b[2J;mean of []\x1b[2J;")
    assert "mean of []\\x1b[2J;" in shown
    assert "\x1b" not in whole.output


def test_the_tests_prints_are_kept_apart_where_they_have_their_own_process(whole):
    for kind in "split", "cold", "repository":
        assert whole.attempts[f"{kind}::wrong[0]"]["printed_by_tests"] == "testing [1, 2, 3]\n"
        assert "of the tests" in whole.parts[f"{kind}::wrong[0]"]
    assert whole.attempts["shared::wrong[0]"]["printed"].startswith("testing [1, 2, 3]\n")
    assert "    nothing    = []\n" in whole.parts["split::wrong[0]"]


def test_a_patch_a_script_and_a_hang_are_explained_too(whole, folder):
    patched = whole.attempts["repository::wrong[0]"]
    assert patched["raised_at"] == {"file": "src/stats/__init__.py", "line": 2}
    assert "in divide\n    return total / count" in whole.parts["repository::wrong[0]"]
    assert "+    return total / count" in whole.parts["repository::wrong[0]"]

    script = whole.attempts["script::wrong[0]"]
    assert (script["printed"], script["raised_at"]["line"]) == ("read 0\n", 3)
    assert "    count      = 0\n" in whole.parts["script::wrong[0]"]

    hang = whole.attempts["split::wrong[3]"]
    assert (hang["reason"], hang["printed"]) == ("timeout", "begun\n")
    assert whole.attempts["split::wrong[2]"]["raised_at"] is None
    in_junit = ElementTree.parse(folder / "junit.xml").findall(".//system-out")
    assert any("begun" in element.text for element in in_junit)


def test_a_pass_that_fails_its_oracle_says_so_with_the_counterexample(whole, run):
    assert "PASSED (but fails the oracle) split::wrong[1]" in whole.stdout
    alone = run("-q", "-n0", "split::wrong[1]")
    assert alone.returncode == 0
    for shown in whole.stdout, alone.stdout:
        assert "Counterexample: values=[0, 1]\n      expected: 0.5\n           got: 0\n" in shown


def test_l_says_so_where_a_wrong_value_leaves_no_frame(whole):
    assert "No frame of the program or of a test is left" in whole.parts["cases::wrong[1]"]
    assert "No frame" not in whole.parts["cases::wrong[0]"]


def test_the_hint_to_rerun_names_a_failure_before_a_pass(run):
    done = run("-n0", "split::wrong[1]", "split::wrong[2]")
    assert "if you like: 'split::wrong[2]'" in done.stdout


def test_the_prints_of_an_oracle_end_with_the_counterexample(grader, write_task):
    chatty = ROUNDS_DOWN.replace("    return", "    print(values)\n    return")
    attempt = grader.grade(write_task(RIGHT, TESTS, {"test_oracle.py": ORACLE}), chatty)
    assert attempt.counterexample == "values=[0, 1]"
    assert attempt.printed.endswith("\n[0, 1]\n")


def test_the_file_of_a_wrong_solution_leads_to_its_attempt(run):
    done = run("-q", "tasks/split/wrong/c_sums.py")
    assert "to grade it, run: pytest 'tasks/split::wrong[c_sums]'" in done.stdout
    listed = run("--collect-only", "-q", "tasks/split::wrong[c_sums]")
    assert listed.stdout.startswith("split::wrong[2]\n")


def test_a_wrong_solution_can_be_chosen_by_its_name(run):
    done = run("--collect-only", "-q", "split::wrong[c_sums]", "split::wrong[a_raises.py]")
    assert done.stdout.split()[:3] == ["split::wrong[0]", "split::wrong[2]", "2"]


def test_a_rerun_by_id_keeps_the_report_of_the_whole_run(whole, run, folder):
    run("--codebench-model=wrong", "--codebench-report=run.json", "-n0", "cold::wrong[0]")
    assert len(load_report(folder / "run.json").attempts) == len(whole.attempts)
    assert [each.task for each in load_report(folder / "run.partial.json").attempts] == ["cold"]


def test_with_s_prints_appear_as_each_attempt_ends(run):
    done = run("-n0", "-s", "--tb=no", "--codebench-model=wrong", "tasks/split::wrong[0]")
    assert done.stdout.index("mean of [1, 2, 3]") < done.stdout.index("testing [1, 2, 3]")
    assert "1 failed" in done.stdout


@pytest.mark.parametrize(
    ("words", "chosen"),
    [
        (["tasks", "split::wrong[1]", "cases::wrong"], "cases[0] cases[1] split[1]"),
        (["shared", "tasks/cases::wrong[1]", "tasks/shared"], "cases[1] shared[0]"),
    ],
)
def test_ids_choose_attempts(run, words, chosen):
    listed = run("--codebench-model=wrong", "--collect-only", "-q", *words).stdout.split("\n\n")[0]
    assert sorted(listed.replace("::wrong", "").split()) == chosen.split()


def test_an_id_finds_its_task_in_a_project_with_no_tasks_folder(run, tmp_path, write):
    write(tmp_path / "mine", task("split", {"test_hidden.py": TESTS}))
    done = run("--collect-only", "-q", "split::wrong[0]", cwd=tmp_path)
    assert done.stdout.startswith("split::wrong[0]\n\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["split::wrong[9]"], "has no attempt wrong[9] in this run; it has wrong[0], wrong[1]"),
        (["spilt::wrong[0]"], "no task of this run has that id (the nearest is split)"),
        (["split::gpt[0]"], "add the --codebench-model of the run that printed it"),
    ],
)
def test_an_id_that_names_nothing_is_refused(run, words, message):
    done = run("--collect-only", *words)
    assert (done.returncode, message in done.output) == (pytest.ExitCode.USAGE_ERROR, True)


def test_the_debugger_stops_at_the_fault_inside_the_sandbox(run, folder):
    commands = [
        "p 'count is %d' % count",
        f"p open({str(folder / 'secret.txt')!r}).read()",
        f"p open({str(folder / 'planted.txt')!r}, 'w')",
        "up",
        "p 'values are %s' % values",
        "continue",
    ]
    kinds = [*KINDS, "repository"]
    ids = [f"{kind}::wrong[0]" for kind in kinds]
    done = run("--pdb", "--tb=no", *ids, typed="\n".join(commands * len(kinds)) + "\n")
    for line in "-> return total / count", "'count is 0'", "'values are []'":
        assert done.stdout.count(line) == len(kinds), done.output
    assert done.stdout.count("*** PermissionError") == 2 * len(kinds)
    assert "the user's own" not in done.stdout and not (folder / "planted.txt").exists()
    assert f"{len(kinds)} failed" in done.stdout


@pytest.mark.parametrize(
    ("words", "commands", "expected"),
    [
        # A wrong value stops in the test, from where `debug` steps into the candidate's process.
        (
            ["--pdb", "split::wrong[2]"],
            ["debug solution.mean([40, 2])", "next", "next", "p total", "continue", "continue"],
            ["-> assert solution.mean(values) == 2", "-> return total", "(Pdb) 42"],
        ),
        (["--pdb", "split::wrong[1]"], ["p values", "continue"], ["(Pdb) [0, 1]"]),
        (["--pdb", "split::wrong[3]"], ["p turns > 1", "quit"], ["still running", "(Pdb) True"]),
        (["--pdb", "cases::wrong[1]"], ["p values", "continue"], ["(Pdb) [1, 2, 3]"]),
        # It skips the test that passes. The end of the input ends the run.
        (["--trace", "split::wrong[0]"], ["p values"], ["(Pdb) []", "Quitting debugger"]),
    ],
)
def test_the_debugger_on_failures_that_raise_nothing(run, words, commands, expected):
    done = run("-n0", "--tb=no", *words, typed="".join(f"{line}\n" for line in commands))
    for text in expected:
        assert text in done.stdout.partition("entering PDB")[2], done.output


def test_only_the_end_of_much_output_is_kept_and_it_costs_no_label(grader):
    chatty = "def mean(values):\n    for n in range(300_000): print(n)\n    print('end', end='')\n"
    tasks = [
        Task.from_cases([{"args": [[1]], "expected": None}], entry_point="mean"),
        Task.from_tests("import solution\ndef test_it():\n    for _ in [0]: solution.mean([1])"),
    ]
    for each in tasks:
        attempt = grader.grade(each, chatty)
        assert attempt.outcome == "passed"
        assert attempt.printed.startswith("[...]\n299") and attempt.printed.endswith("299999\nend")
        assert len(attempt.printed) <= 4000
        assert grader.grade(each, "def mean(values): pass").printed is None


def test_the_public_output_stays_as_stored_repairs_were_asked_with_it(grader, write_task):
    attempt = grader.grade(write_task(RIGHT, TESTS, {"test_public.py": TESTS}), RAISES)
    assert "solution.py:6: in mean\nsolution.py:2: in divide\nE " in attempt.output["public"]


def test_a_syntax_error_has_its_line_below_a_prelude(grader, write_task):
    folder = write_task(RIGHT, TESTS, {"task.toml": 'prelude = "A = 1\\nB = 2"'})
    attempt = grader.grade(folder, "x = 1\r\n\x0c\r\ndef mean(:\r\n")
    assert (attempt.reason, attempt.raised_at.line) == ("syntax", 3)
    assert "(solution.py, line 3)" in attempt.output["hidden"]
