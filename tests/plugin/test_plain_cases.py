"""With no model named, the rows of a case file are items."""

PAIR = '{"args": [[2, 1]], "expected": [1, 2]}'
ECHO = r'{"stdin": "é\n", "stdout": "é\n"}'
IS_SORTED = "def check(case, got): return list(got) == sorted(case['args'][0]) != case['args'][0]"
# By name: whether the reference passes, its code, the rows, more of task.toml, and a checker.
TASKS = {
    "tuple": (True, "def f(x): return tuple(sorted(x))", PAIR, "", None),
    "order": (False, "def f(x): return x", PAIR, "", None),
    "generator": (False, "def f(x): return iter(sorted(x))", PAIR, "", None),
    "array": (False, "import numpy\ndef f(x): return numpy.sort(x)", PAIR, "", None),
    "exits": (False, "def f(x): raise SystemExit(0)", PAIR, "", None),
    "close": (True, "def f(x): return [1.001, 2]", PAIR, "tolerance = 0.01", None),
    "prelude": (True, "def f(x: No): return g(x)", PAIR, "prelude = '''{prelude}'''", None),
    "checked": (True, "def f(x):\n    x.sort()\n    return iter(x)", PAIR, "", IS_SORTED),
    "rejected": (False, "def f(x): return x", PAIR, "", IS_SORTED),
    "own": (True, "def f(x): return {x}", '{"args": [1]}', "expected_from_reference = true", None),
    "spaces": (True, "print(g([open(0).read()])[0])", ECHO, "prelude = '''{prelude}'''", None),
    "status": (False, "print(input())\nexit(3)", ECHO, "", None),
    "twice": (False, "print(2 * (input() + '\\n'))", ECHO, "", None),
    "flood": (False, "while True: print('x' * 999)", ECHO, "limits.output_mb = 1", None),
}
PRELUDE = "from __future__ import annotations\ng = sorted"


def test_a_row_gets_the_verdict_of_the_grader(pytester, write_task, grader):
    graded = {}
    for name, (_, reference, rows, config, checker) in TASKS.items():
        config = "entry_points = ['Solution.f']\n" + config.format(prelude=PRELUDE)
        files = {"cases_hidden.jsonl": rows, "task.toml": config, "checker.py": checker}
        folder = write_task(reference, None, files, pytester.path / name)
        if name != "own":
            # Without its reference, so that a failure is the program's and not the task's.
            folder = write_task(None, None, files)
        graded[name] = grader.grade(folder, reference).outcome == "passed"
    assert graded == {name: passes for name, (passes, *_) in TASKS.items()}

    result = pytester.runpytest_subprocess("-v")
    for name, passes in graded.items():
        verdict = "PASSED" if passes else "FAILED"
        result.stdout.fnmatch_lines([f"{name}/cases_hidden.jsonl::case_1 {verdict}*"])
    result.stdout.fnmatch_lines(
        ["cases_hidden.jsonl:1: Solution.f([2, 1])", "expected: [1, 2]", "got:      [2, 1]"]
    )


def test_rows_are_validated_with_or_without_a_reference(pytester, write_task, codebench):
    codebench("new", "--cases", "calls")
    codebench("new", "--stdin", "stdin")
    write_task(None, None, {"cases_hidden.jsonl": ECHO}, pytester.path / "bare")
    write_task(None, None, {"cases_hidden.jsonl": ECHO + '\n{"stdin": 1}'}, pytester.path / "bad")
    misnamed = {"cases_hidden.jsonl": ECHO, "spec.md": None, "Spec.md": "A task."}
    write_task(None, None, misnamed, pytester.path / "misnamed")
    reads_them = "def test_it(): assert 'cases_public.jsonl'"
    write_task("", reads_them, {"cases_public.jsonl": "its own data"}, pytester.path / "data")

    result = pytester.runpytest_subprocess("-rs", "--continue-on-collection-errors")
    result.assert_outcomes(passed=9, skipped=1, errors=2)
    result.stdout.fnmatch_lines(
        ["*bad/cases_hidden.jsonl:2: `stdin` must be*", "*Spec.md*", "SKIPPED*has no reference.py"]
    )


def test_a_row_that_never_ends_is_stopped(pytester, write_task):
    files = {
        "cases_hidden.jsonl": f"{PAIR}\n{ECHO}\n{PAIR}",
        "task.toml": "entry_points = ['f']\nlimits = {cpu_seconds = 0.01, idle_seconds = 0.2}",
    }
    task = write_task(
        "def f(x):\n    while True: pass\nif __name__ == '__main__': f(0)", None, files
    )
    rows = [f"{task}/cases_hidden.jsonl::case_{number}" for number in (1, 2)]
    result = pytester.runpytest_subprocess(*rows)
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(2 * ["*stopped after 0.3 s*"])
