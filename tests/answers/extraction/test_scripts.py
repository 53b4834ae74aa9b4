"""Replies to contest problems: programs that read standard input, and LeetCode's classes."""

import io
import json
from contextlib import redirect_stdout

import pytest

from pytest_codebench.answers.extraction.reply import extract
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.suite.discovery import load_task

FLAT = "a, b = map(int, input().split())\nprint(a + b)\n"
WRONG = "a, b = map(int, input().split())\ntotal = a * b * 1\nprint(total)\n"
ADD = "def add(a, b):\n    return a + b\n"
WRONG_ADD = "def add(a, b):\n    return a - b\n"
USES_ADD = "print(add(*map(int, input().split())))\n"
MAIN = "def main():\n    a, b = map(int, input().split())\n    print(a + b)\n"
GUARD = 'if __name__ == "__main__":\n    main()\n'
TEST = 'import io, sys\nsys.stdin = io.StringIO("5 5")\nprint("got:")\nmain()\n'
METHOD = "def add(self, a, b):\n    return a + b\n"
CLASS = "class Solution:\n    def add(self, a, b):\n        return a + b\n"


def block(code, tag="python"):
    return f"```{tag}\n{code}```\n"


def make_task(folder, case, files):
    files = {"spec.md": "Print the sum.", "cases_hidden.jsonl": json.dumps(case)} | files
    for name, text in files.items():
        (folder / name).write_text(text)
    return load_task(folder)


@pytest.fixture
def task(tmp_path):
    return make_task(tmp_path, {"stdin": "1 2\n", "stdout": "3\n"}, {})


@pytest.fixture
def printed(monkeypatch):
    def printed(code):
        monkeypatch.setattr("sys.stdin", io.StringIO("1 2\n"))
        with redirect_stdout(io.StringIO()) as output:
            exec(code, {"__name__": "__main__"})
        return output.getvalue()

    return printed


@pytest.mark.parametrize(
    "code",
    [
        FLAT,
        MAIN + "main()\n",
        MAIN + GUARD,
        "import threading\n" + MAIN + "threading.Thread(target=main).start()\n",
        "*numbers, = map(int, open(0).read().split())\nassert numbers\n[print(sum(numbers))]\n",
        "def test_case():\n    print(input())\nfor _ in range(2):\n    test_case()\n",
        "import io, sys\nsys.stdin = io.StringIO(sys.stdin.read())\n" + FLAT,
        "print(3)\n",
        MAIN,
    ],
)
def test_a_script_is_kept_exactly(task, code):
    samples = f"Input:\n{block('1 2' + chr(10), '')}Output:\n{block('3' + chr(10), '')}"
    for reply in code, f"Let n = 2.\n\n{block(code)}{samples}", f"Here:\n```python\n{code}":
        assert extract(task, reply) == (code, None, None, ())


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{block(WRONG)}</think>{block(FLAT)}",
        f"{block(WRONG)}Wait, that multiplies. Fixed:\n{block(FLAT)}",
        f"{block(WRONG_ADD + USES_ADD)}Simpler:\n{block(FLAT)}",
        f"{block(FLAT)}A common mistake:\n{block(WRONG)}",
        f"{block(MAIN + GUARD)}To test it:\n{block(TEST)}",
        f"{block(MAIN + GUARD)}It starts with:\n{block(GUARD)}",
        f"{block(FLAT)}It reads with:\n{block(FLAT.splitlines(True)[0])}",
        f"{block(FLAT)}Make inputs with:\n{block('print(7, 8)' + chr(10))}",
        f"{block(ADD + USES_ADD)}Again:\n```python\n{ADD}print(add(*map(int, input(",
        f"{block(ADD)}Then:\n{block(USES_ADD)}",
        f"{block(USES_ADD)}where\n{block(ADD)}",
        f"{block(MAIN)}Start it:\n{block(GUARD)}",
        f"{block('LIMIT = int(1e9)' + chr(10) + MAIN)}Start it:\n{block(GUARD)}",
        f"{block(WRONG_ADD + USES_ADD)}Oops, it should be:\n{block(ADD)}",
        "Then:\n".join(block(line) for line in FLAT.splitlines(True)),
        f"Here is the program.\n\n{FLAT}\nIt adds the numbers.",
        "Here it is.\n\n*n, = map(int, input().split())\na ,b= n\nprint (a + b)\n\nThat is all.",
        "Use `print(sum(map(int, input().split())))` for that.",
        block(FLAT, "text") + block("python3 a.py < input.txt\n", "bash"),
        block(FLAT) + block('int main() {\n  printf("%d", input());\n}\n', "cpp"),
    ],
)
def test_the_script_that_the_reply_means_is_found(task, printed, reply):
    assert printed(extract(task, reply).code) == "3\n"


def test_a_last_version_counts_even_if_it_is_wrong_or_broken(task):
    for last in WRONG, WRONG.replace("* 1", "* (1"):
        assert extract(task, f"{block(FLAT)}Final version:\n{block(last)}").code == last


def test_a_draft_does_not_supply_a_variable_that_the_script_lacks(task):
    last = "input()\nprint(a + b)\n"
    assert extract(task, f"{block(FLAT)}Fixed:\n{block(last)}").code == last


def test_a_later_turn_may_rewrite_one_function_or_edit(task, printed):
    diff = (
        "--- a/solution.py\n+++ b/solution.py\n@@ -2 +2 @@\n-    return a - b\n+    return a + b\n"
    )
    for reply in block(ADD), block(diff, "diff"), block(FLAT):
        assert printed(extract(task, reply, previous=WRONG_ADD + USES_ADD).code) == "3\n"


@pytest.mark.parametrize("reply", ["The answer is 3.", block("3\n", ""), "Take\n\nn = 3\n\nthen."])
def test_prose_and_sample_data_are_no_program(task, reply):
    assert extract(task, reply).reason == "no_code"


def test_the_request_says_that_the_program_reads_standard_input(task):
    assert "standard input" in kind_of(task).instruction(True, "whole")


@pytest.mark.parametrize(
    "code",
    [
        CLASS,
        CLASS + "solver = Solution()\nassert solver.add(1, 1) == 5\nprint(input())\n",
        METHOD,
        "        return a + b\n",
        ADD,
        ADD + "assert add(1, 1) == 5\n",
    ],
)
def test_a_method_may_come_in_its_class_or_bare_or_as_a_function(tmp_path, code):
    files = {
        "starter.py": "class Solution:\n    def add(self, a: int, b: int) -> int:\n",
        "task.toml": 'entry_points = ["Solution.add"]',
    }
    task = make_task(tmp_path, {"args": [1, 2], "expected": 3}, files)
    names = {}
    exec(extract(task, block(code)).code, names)
    add = names["Solution"]().add if "Solution" in names else names["add"]
    assert add(1, 2) == 3
