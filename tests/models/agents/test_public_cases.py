"""What an agent is given of a task whose tests are cases."""

import os
import subprocess
import sys

import pytest

from pytest_codebench.models.agents.writer import AgentWriter
from pytest_codebench.models.chat.prompts import Prompt
from pytest_codebench.models.chat.scripts import Variant
from pytest_codebench.suite.discovery import load_task

FILES = {
    "task.toml": "entry_points = ['Solution.pair']\nprelude='from math import *'\ntolerance = 0.1",
    "cases_hidden.jsonl": '{"args": [9], "expected": "secret"}',
    "cases_public.jsonl": r"""
        {"args": [{"$tuple": [4]}], "expected": [4, 2.01]}
        {"stdin": "4\n", "stdout": "2\n"}
        {"stdin": "9\n", "stdout": "7\n"}
        """,
}
SOLUTION = """
class Solution:
    def pair(self, one):
        return one + (sqrt(*one),)

if __name__ == "__main__":
    print(sqrt(int(input())), end=" \\n\\n")
"""


@pytest.mark.parametrize(
    ("checker", "summary"),
    [(None, "1 failed, 2 passed"), ("def check(case, got): 'secret'", "2 passed, 1 skipped")],
)
def test_the_public_cases_run_with_pytest_alone(write_task, write, tmp_path, checker, summary):
    task = load_task(write_task(None, None, FILES | {"checker.py": checker}))
    (turn,) = AgentWriter([task]).script(task, Variant(Prompt("standard", ""))).turns
    assert sorted(turn.shown) == ["cases_public.jsonl", "spec.md", "test_public.py"]
    assert "secret" not in "".join([turn.text, *turn.shown.values()])

    folder = write(tmp_path / "workspace", {**turn.shown, "solution.py": SOLUTION})
    command = [sys.executable, "-m", "pytest", "test_public.py"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert summary in done.stdout
