"""The audit and `harden` on tasks whose tests are rows."""

import json
import subprocess

import pytest

from pytest_codebench.suite.cases import as_line


def calls(*pairs):
    return "".join(as_line({"args": [given], "expected": wanted}) for given, wanted in pairs)


def runs(*pairs):
    return "".join(as_line({"stdin": f"{given}\n", "stdout": f"{out}\n"}) for given, out in pairs)


# It reads, prints and ends as programs for contests do. No case is negative.
SCRIPT = """\
import atexit, os, threading

def main():
    n = int(open(0).read())
    if n < 0:
        n = 0
    if n > 5:
        os.write(1, b"big")
        os._exit(0)
    atexit.register(show, n)

def show(n):
    print(floor(2 * n))

threading.Thread(target=main).start()
"""
METHOD = """\
class Solution:
    def size(self, n):
        if n < 0:
            return None
        return {"twice": 2 * n}
"""
DOUBLE = "entry_points = ['double']"
TASKS = {
    "script": {
        "spec.md": "Print twice the number, or big.",
        "task.toml": "prelude = 'from math import floor'",
        "reference.py": SCRIPT,
        "cases_hidden.jsonl": runs((1, 2), (3, 6), (9, "big")),
        "cases_public.jsonl": runs((1, 2)),
        "wrong/small.py": "print(2 * int(input()))",
    },
    "method": {
        "spec.md": "Complete the class `Solution`.",
        "task.toml": "entry_points = ['Solution.size']",
        "reference.py": METHOD,
        "cases_hidden.jsonl": "\n" + calls((1, {"twice": 2}), (2, {"twice": 4})),
    },
    "bare": {
        "spec.md": "Write `double(n)`.",
        "task.toml": DOUBLE,
        "cases_hidden.jsonl": calls((1, 2), (3, 6)),
        "cases_public.jsonl": calls((1, 2)),
        "wrong/adds.py": "def double(n): return n + 1",
    },
    "given_away": {
        "spec.md": "A function `double` multiplies its argument by two.",
        "task.toml": DOUBLE,
        "cases_hidden.jsonl": calls((1, 2), (3, 6)),
        "cases_public.jsonl": calls((1, 2), (3, 6)),
    },
    "constant": {"spec.md": "Is it odd?", "cases_hidden.jsonl": runs((1, "YES"), (3, "YES"))},
    "bad_row": {
        "spec.md": "Echo what comes in.",
        "reference.py": "print(input())",
        "cases_hidden.jsonl": runs((1, 1), (2, 3)),
    },
}


@pytest.fixture(scope="module")
def audited(codebench, make_task, tmp_path_factory):
    root = tmp_path_factory.mktemp("cases")
    for name, files in TASKS.items():
        make_task(root / "suite" / name, files)
    for option in "--cases", "--stdin":
        codebench("new", option, root / "suite" / f"new_{option[2:]}")
    reports = [f"--report={root}/audit.{suffix}" for suffix in ("json", "html")]
    codebench("audit", root / "suite", "--repeats=1", "--mutants=6", "--survivors", *reports)
    return json.loads((root / "audit.json").read_text())["tasks"]


def problems(task):
    return [f"{problem['kind']}: {problem['message']}" for problem in task["problems"]]


@pytest.mark.parametrize("name", ["new_cases", "new_stdin"])
def test_a_new_task_is_sound(audited, name):
    task = audited[name]
    assert problems(task) == []
    assert task["coverage"]["covered"] == task["coverage"]["total"] > 0
    assert task["mutation"]["hidden"]["killed"] == task["mutation"]["hidden"]["total"] == 6
    assert "hidden" in task["wrong"]["wrong/forgets_low.py"]


def test_a_script_is_covered_however_it_ends(audited):
    task = audited["script"]
    assert problems(task) == []
    assert "reference.py:6" in task["coverage"]["missing"]
    assert not {"reference.py:9", "reference.py:13"} & set(task["coverage"]["missing"])
    assert task["wrong"] == {"wrong/small.py": ["hidden"]}


def test_a_method_is_covered_and_its_gaps_have_their_lines(audited):
    task = audited["method"]
    assert sorted(task["coverage"]["missing"]) == ["reference.py:3->4", "reference.py:4"]
    assert sorted(problem.partition(",")[0] for problem in problems(task)) == [
        "spec_gap: cases_hidden.jsonl:2 needs the key 'twice'",
        "spec_gap: cases_hidden.jsonl:2 needs the name 'size'",
    ]


def test_what_needs_a_reference_is_null_without_one(audited):
    task = audited["bare"]
    assert problems(task) == []
    assert (task["coverage"], task["mutation"]) == (None, None)
    assert task["wrong"] == {"wrong/adds.py": ["hidden"]}
    assert task["trivial"]["returns a constant"] == ["hidden"]


@pytest.mark.parametrize(
    ("name", "what"),
    [("constant", "prints a constant"), ("given_away", "knows only the public examples")],
)
def test_weak_cases_are_found_without_a_reference(audited, name, what):
    message = f"trivial_passes: a solution that {what} passes the hidden tests"
    assert problems(audited[name]) == [message]


def test_a_row_that_the_reference_fails_is_named(audited):
    (problem,) = problems(audited["bad_row"])
    assert problem.startswith("reference_fails")
    assert "case_2" in problem


def test_harden_adds_rows_and_says_what_it_leaves_out(codebench, make_task, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clamp = {
        "spec.md": "Write `clamp(n)`, which keeps n between 1 and 9.",
        "reference.py": "def clamp(n: int) -> int:\n    return max(1, min(n, 9))\n",
        "cases_hidden.jsonl": calls((3, 3), (5, 5), (40, 9), (-4, 1)).rstrip(),
        "wrong/odd.py": "def clamp(n): return max(1, min(n, 9)) if n % 2 or n % 4 == 0 else 0",
    }
    # It differs from the reference, and the checker accepts it.
    clamp["wrong/text.py"] = "def clamp(n): return str(max(1, min(n, 9)))"
    clamp["checker.py"] = "def check(case, got): return int(got) == case['expected']"
    task = make_task(tmp_path / "suite/clamp", clamp)
    for name in "script", "method", "bare":
        make_task(tmp_path / "suite" / name, TASKS[name])

    printed = codebench("harden", "suite", "--inputs=100", "--extra=0").output
    for why in "read their input", "call a method", "no reference":
        assert why in printed
    subprocess.run(["git", "apply", "harden.patch"], check=True)
    added = [json.loads(line) for line in (task / "cases_hidden.jsonl").read_text().splitlines()][
        4:
    ]
    assert all(row["expected"] == max(1, min(*row["args"], 9)) for row in added)
    assert all("Catches" in row["note"] and "text.py" not in row["note"] for row in added)
    assert any("wrong/odd.py" in row["note"] and row["args"][0] % 4 == 2 for row in added)
