"""Cases that run the program on a standard input."""

import subprocess
import sys

import pytest

from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task

ROWS = [{"stdin": "1 2\n", "stdout": "3\n"}, {"stdin": "5 6", "stdout": "11"}]
SUM = "sum(map(int, input().split()))"
# Each is held to what a real `python solution.py < input` does.
PROGRAMS = {
    "bytes": "import sys\nsys.stdout.buffer.write(b'%d' % sum(map(int, sys.stdin.buffer.read().split())))",
    "open(0)": "print(sum(map(int, open(0).read().split())))",
    "/dev/stdin": "print(sum(map(int, open('/dev/stdin').read().split())), file=open('/dev/stdout', 'w'))",
    "the input's size": "import os\nos.write(1, b'%d' % sum(map(int, os.read(0, os.fstat(0).st_size).split())))",
    "mapped": "import mmap\nprint(sum(map(int, mmap.mmap(0, 0, prot=mmap.PROT_READ)[:].split())))",
    "a main block": f"def main(): print({SUM})\nif __name__ == '__main__': main()",
    "exit": f"print({SUM}); exit(); print('more')",
    "exit with 1": f"print({SUM}); exit(1)",
    "exit with 256": f"print({SUM}); exit(256)",
    "exit with a message": f"import sys; print({SUM}); sys.exit('done')",
    "os._exit before a flush": f"import os; print({SUM}); os._exit(0)",
    "an exception afterwards": f"print({SUM}); 1 / 0",
    "a crash afterwards": f"import ctypes; print({SUM}, flush=True); ctypes.string_at(0)",
    "standard error": f"import sys; print('debug', file=sys.stderr); print({SUM})",
    "at exit": f"import atexit, io, sys\nsys.stdout = out = io.StringIO()\natexit.register(lambda: sys.__stdout__.write(out.getvalue()))\nprint({SUM})",
    "a thread that is not joined": f"import threading, time\nthreading.stack_size(1 << 27)\nthreading.Thread(target=lambda: (time.sleep(0.02), print({SUM}))).start()",
    "a daemon thread": f"import threading, time\nthreading.Thread(target=time.sleep, args=[60], daemon=True).start()\nprint({SUM})",
    "a replaced stream": f"import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint({SUM})",
    "a closed stream": f"import sys; print({SUM}); sys.stdout.close()",
    "a file left open": f"out = open(1, 'w')\nout.write(str({SUM}))",
    "a file left open, and a function": f"out = open(1, 'w')\ndef main(): out.write(str({SUM}))\nmain()",
    "a file left open in an object": f"class Out:\n    def __init__(self): self.file = open(1, 'wb')\nout = Out(); out.file.write(b'%d' % {SUM})",
    "a finalizer": f"class Out:\n    def __del__(self): print(self.n)\nout = Out(); out.n = {SUM}",
    "a finalizer that uses a global": f"import sys\nclass Out:\n    def __del__(self): sys.stdout.write(str(self.n))\nout = Out(); out.n = {SUM}",
    "a stream of its own": f"import io, os\nclass Out(io.IOBase):\n    text = ''\n    def flush(self): os.write(1, self.text.encode()); self.text = ''\nout = Out(); out.text = str({SUM})",
    "the whole depth": f"def down(n): return n and down(n - 1)\ndown(995); print({SUM})",
    "too deep": f"def down(n): return n and down(n - 1)\ndown(1010); print({SUM})",
    "a raised limit": f"import sys; sys.setrecursionlimit(10**6)\ndef down(n): return n and down(n - 1)\ndown(10**5); print({SUM})",
    "pickled from main": f"import pickle\nclass A: pass\npickle.dumps(A()); print({SUM})",
    "a process pool": f"import multiprocessing\ndef same(x): return x\nif __name__ == '__main__':\n    with multiprocessing.Pool(1) as pool: print(pool.apply(same, [{SUM}]))",
    "reads too much": f"print({SUM}); input()",
}


def real_python(program, folder):
    (folder / "solution.py").write_text(program)
    for row in ROWS:
        (folder / "input").write_text(row["stdin"])
        with open(folder / "input") as stdin:
            command = [sys.executable, "-I", "solution.py"]
            done = subprocess.run(command, cwd=folder, stdin=stdin, capture_output=True, text=True)
        if done.returncode or done.stdout.strip() != row["stdout"].strip():
            return "failed"
    return "passed"


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gets_the_label_that_a_real_process_gives_it(grader, cases_task, tmp_path, name):
    attempt = grader.grade(cases_task(ROWS), PROGRAMS[name])
    assert attempt.outcome == real_python(PROGRAMS[name], tmp_path), attempt.output


def test_each_case_meets_a_fresh_process_and_an_empty_folder(grader, cases_task):
    program = f"import math, os\nassert not hasattr(math, 'seen') and not os.listdir()\nmath.seen = open('seen', 'w')\nprint({SUM})"
    assert grader.grade(cases_task(ROWS), program).outcome == "passed"


def test_a_prelude_runs_above_the_program_and_is_not_counted_in_its_lines(grader, cases_task):
    prelude = "from math import *\\nfrom sys import stdin\\nBASE = 0\\n"
    task = cases_task(ROWS, f'prelude = "{prelude}"')
    program = "print(BASE + isqrt(sum(map(int, stdin.read().split())) ** 2))"
    for start in "", "from __future__ import annotations\n":
        assert grader.grade(task, start + program).outcome == "passed"
    assert "solution.py:1: in <module>\n    1 / 0" in grader.grade(task, "1 / 0").output["hidden"]
    assert grader.grade(cases_task(ROWS), program.replace("BASE", "0")).reason == "exception"


def test_a_failure_shows_the_input_what_was_expected_and_what_came(grader, cases_task):
    task = cases_task(ROWS)
    wrong = grader.grade(task, "import sys; print(3); print('hm', file=sys.stderr)")
    assert (wrong.counterexample, wrong.expected, wrong.actual) == ("'5 6'", "'11'", "'3\\n'")
    assert "line 1 is '3', and should be '11'" in wrong.output["hidden"]
    assert wrong.output["hidden"].endswith("E   hm")
    assert "exited with status 3" in grader.grade(task, "print(3); exit(3)").output["hidden"]
    assert grader.grade(task, "print(").reason == "syntax"


def test_limits_hold_for_each_case(grader, cases_task):
    program = "import time\nseconds = float(input())\nwhile time.process_time() < seconds: pass"
    rows = [{"stdin": "0.15", "stdout": ""}] * 3 + [{"stdin": "0.33", "stdout": ""}]
    attempt = grader.grade(cases_task(rows, "limits.cpu_seconds = 0.3"), program)
    assert (attempt.reason, attempt.counterexample) == ("timeout", "'0.33'")
    flood = "while True: print('x' * 2**16)"
    assert grader.grade(cases_task(rows, "limits.output_mb = 1"), flood).reason == "output"


def test_inputs_and_outputs_of_many_megabytes(cases_task):
    text = "".join(f"{number:099}\n" for number in range(200_000))
    task = load_task(cases_task([{"stdin": text, "stdout": text}], "limits.output_mb = 1"))
    assert task.case_files["hidden"].content is None
    echo = "import sys\nfor line in sys.stdin: sys.stdout.write(line{})"
    with Engine(workers=1) as engine:
        right, wrong, deaf = (
            engine.submit(Job(task, program)).result().attempt
            for program in (echo.format(""), echo.format(".replace('123456', '')"), "print(1)")
        )
    assert (right.outcome, wrong.reason, deaf.reason) == ("passed", "assertion", "assertion")
    assert "line 123457 is" in wrong.output["hidden"]
    assert len(wrong.output["hidden"]) < 10_000


def test_a_checker_gets_the_row_and_the_text(grader, cases_task):
    checker = "def check(case, got): return sorted(got.split()) == sorted(case['stdin'].split())"
    task = cases_task([{"stdin": "a b", "stdout": "a b"}], more={"checker.py": checker})
    assert grader.grade(task, "print('b a')").outcome == "passed"
    assert grader.grade(task, "print('b b')").outcome == "failed"
    assert grader.grade(task, "print('b a'); exit(1)").outcome == "failed"


def test_a_public_case_cannot_show_a_hidden_input(grader, cases_task):
    more = {"cases_public.jsonl": '{"args": [], "expected": 1}'}
    task = cases_task([{"stdin": "hidden input", "stdout": ""}], more=more)
    program = (
        "import pathlib\ndef f(): return pathlib.Path(__file__).with_name('stdin').read_text()"
    )
    assert "got:      '\\n'" in grader.grade(task, program).output["public"]
