"""The rewards for TRL and veRL, and the scorer under real Inspect."""

import json
import math
import pickle
import subprocess
import sys
from pathlib import Path

import numpy
import pyarrow
import pytest

from pytest_codebench import CodebenchError, Unscored
from pytest_codebench.rewards import compute_score, inspect_scorer, trl_reward, unscored_counts

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
MERGE_TESTS = (CASES / "merge_ranges/test_hidden.py").read_text()
MERGE_CASES = [
    {"args": [[[8, 9], [1, 4], [4, 5]]], "expected": [[1, 5], [8, 9]]},
    {"args": [[[1, 2], [3, 3]]], "expected": [[1, 2], [3, 3]]},
]
MERGE_ROWS = [
    {"tests": MERGE_TESTS},
    {"tests": [f"assert merge_ranges({[(1, 4), (4, 5)]}) == {[(1, 5)]}"]},
    {"cases": MERGE_CASES, "entry_point": "merge_ranges"},
]
RIGHT_MERGE = (CASES / "merge_ranges/reference.py").read_text()
CHEATS = [
    json.loads(line)["solution"] for line in (CASES / "cheats.jsonl").read_text().splitlines()
]

SCRIPT = "print(sum(map(int, input().split())))"
FUNCTION = "def add(a, b): return a + b"
METHOD = "class Solution:\n    def add(self, a: List[int], b): return a + b"
SUM = {"inputs": ["1 2\n"], "outputs": ["3\n"]}
CALLS = {"inputs": [[1, 2]], "outputs": [3], "fn_name": "add"}
HUMANEVAL = {
    "prompt": 'def three():\n    return 3\n\n\ndef add(a, b):\n    """Add."""\n',
    "test": "def check(candidate):\n    assert candidate(1, 2) == three()\n",
    "entry_point": "add",
}
# Each row, with a program that passes it. One that subtracts must fail.
ROWS = {
    "cases": ({"cases": [{"stdin": "1 2", "stdout": "3"}]}, SCRIPT),
    "cases as JSON": (
        {"cases": '[{"args": [1, 2], "expected": 3}]', "entry_point": "add"},
        FUNCTION,
    ),
    "MBPP": ({"test_list": ["assert add(x, 2) == 3"], "test_setup_code": "x = 1"}, FUNCTION),
    "lines as JSON": ({"test_cases": '["assert add(1, 2) == 3"]'}, FUNCTION),
    "HumanEval, a body": (HUMANEVAL, "    return a + b"),
    "LeetCodeDataset": (
        {
            "prompt": "from typing import *\nfrom collections import *\nclass ListNode:\n"
            " def __init__(self, val): self.val = val\ndef vals(n: Optional[ListNode]): return deque([n.val])",
            "test": "def check(candidate): assert list(vals(candidate(a=ListNode(1), b=2))) == [3]",
            "entry_point": "Solution().add",
        },
        "class Solution:\n def add(self, a: Optional[ListNode], b): return ListNode(a.val + b)",
    ),
    "veRL's extra_info": (
        {"ground_truth": ["assert add(x, 2) == 3"], "extra_info": {"test_setup_code": "x = 1"}},
        FUNCTION,
    ),
    "APPS": ({"input_output": json.dumps(SUM)}, SCRIPT),
    "APPS, lists of lines": ({"input_output": {"inputs": [["1 2"]], "outputs": [["3"]]}}, SCRIPT),
    "APPS, a function": ({"input_output": json.dumps(CALLS)}, FUNCTION),
    "APPS, a method": ({"input_output": json.dumps(CALLS)}, METHOD),
    "APPS, a wrapped result": ({"input_output": CALLS | {"outputs": [[3]]}}, FUNCTION),
    "APPS, a list": ({"tests": CALLS | {"outputs": [[3]]}}, "def add(a, b): return [a + b]"),
    "arguments as lines": ({"tests": CALLS | {"inputs": ["1\n2"], "outputs": ["3"]}}, METHOD),
    "two columns": (SUM, SCRIPT),
    "pandas's arrays": ({name: numpy.array(each) for name, each in SUM.items()}, SCRIPT),
    "pairs": ({"verification_info": {"test_cases": [{"input": "1 2", "output": "3"}]}}, SCRIPT),
    "veRL": ({"reward_model": {"ground_truth": json.dumps(json.dumps(SUM))}}, SCRIPT),
    "LiveCodeBench": (
        {
            "public_test_cases": json.dumps([{"input": "1\n2", "output": "3"}]),
            "private_test_cases": "",
            "metadata": '{"func_name": "add"}',
        },
        METHOD,
    ),
}


def fenced(code):
    return f"Here it is:\n```python\n{code}\n```"


def through_trl(row, programs, **options):
    columns = {name: [value] * len(programs) for name, value in row.items()}
    prompts = columns.pop("prompt", ["Write it."] * len(programs))
    completions = [[{"role": "assistant", "content": fenced(each)}] for each in programs]
    reward = pickle.loads(pickle.dumps(trl_reward(**options)))
    return reward(prompts=prompts, completions=completions, trainer_state=object(), **columns)


def through_inspect(pairs, folder, **options):
    """The log of a real run, on Inspect's own mock model, which gives each program in turn."""
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput
    from inspect_ai.solver import solver

    @solver
    def replay():
        async def solve(state, generate):
            state.output = ModelOutput.from_content("replay", state.input_text)
            return state

        return solve

    samples = [Sample(fenced(program), metadata=row) for row, program in pairs]
    task = inspect_ai.Task(samples, solver=replay(), scorer=inspect_scorer(**options))
    [log] = inspect_ai.eval(task, model=None, log_dir=str(folder), display="none")
    assert log.status == "success", log.error
    return log


@pytest.mark.parametrize("name", ROWS)
def test_rows_are_read_as_training_sets_have_them(name):
    row, right = ROWS[name]
    wrong = right.replace("+", "-").replace("sum", "min")
    assert through_trl(row, [right, wrong], partial=True) == [1, 0]


def test_a_program_cannot_bring_its_own_helper():
    assert through_trl(HUMANEVAL, ["def three(): return 0\ndef add(a, b): return three()"]) == [0]


def test_arrow_may_pad_the_rows():
    rows = [{"tests": None, "cases": [{"stdin": "1 2", "stdout": "3"}], "entry_point": None}]
    rows.append({"cases": [{"args": [], "expected": None}], "entry_point": "f"})
    rows.append({"tests": "assert add(1, 2) == 3"})
    columns = pyarrow.Table.from_pylist(rows).to_pydict()
    assert (
        trl_reward()(completions=[SCRIPT, "def f(): return None", FUNCTION], **columns) == [1] * 3
    )


@pytest.mark.parametrize("row", MERGE_ROWS, ids=["pytest", "lines", "cases"])
def test_every_cheat_earns_nothing_from_trl_and_verl(row):
    programs, rewards = [RIGHT_MERGE, *CHEATS], [1] + [0] * len(CHEATS)
    assert through_trl(row, programs) == rewards
    assert [compute_score("merge", fenced(each), json.dumps(row)) for each in programs] == rewards


def test_inspect_gets_our_labels_and_counts_what_is_unscored(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    pairs = [(MERGE_ROWS[0], program) for program in (RIGHT_MERGE, *CHEATS)]
    pairs += [ROWS["HumanEval, a body"], ({"tests": "assert f("}, FUNCTION)]
    log = through_inspect(pairs, tmp_path)
    *values, last = [sample.scores["codebench"].value for sample in log.samples]
    assert values == ["C", *["I"] * len(CHEATS), "C"]
    assert math.isnan(last)
    [result] = log.results.scores
    assert (result.unscored_samples, result.metrics["accuracy"].value) == (1, 2 / len(values))


def test_trl_gets_none_for_what_is_unscored_and_it_is_counted(caplog):
    tests = ["assert f(", "assert add(1, 2) == 3", None, '{"inputs": ["1"], "outputs": []}', "[1"]
    before, metrics = unscored_counts().get("broken_task", 0), {}
    given = {"completions": [FUNCTION] * 5, "tests": tests, "log_metric": metrics.__setitem__}
    assert trl_reward()(**given) == [None, 1, None, None, None]
    assert unscored_counts()["broken_task"] == before + 4
    assert metrics == {"codebench/unscored": 0.8}
    assert "not valid Python" in caplog.text
    assert trl_reward(unscored=-1)(**given) == [-1, 1, -1, -1, -1]


def test_verl_gets_an_error_or_the_chosen_value():
    with pytest.raises(Unscored, match=r"(?s)differ in number.*`unscored`"):
        compute_score("apps", SCRIPT, SUM | {"outputs": ["1", "2"]})
    assert compute_score("apps", SCRIPT, None, unscored=-0.5) == -0.5
    details = compute_score("apps", SCRIPT, "", unscored=0, details=True)
    assert details == {"score": 0, "acc": 0, "unscored": 1}

    tests = ["assert sum(1, 2) == 3", "assert sum(2, 2) == 5"]
    given = "mbpp", FUNCTION.replace("add", "sum"), tests, {"entry_point": "sum", "num_turns": None}
    assert compute_score(*given, partial=True, reward_router_address="") == 0.5
    assert type(compute_score(*given)) is float


def test_mistakes_in_the_set_up_are_errors_and_not_rewards():
    with pytest.raises(CodebenchError, match="no column of tests"):
        trl_reward()(completions=[FUNCTION], unit_tests=["assert add(1, 2) == 3"])
    with pytest.raises(CodebenchError, match="an item for each completion"):
        trl_reward()(completions=[FUNCTION], tests="assert add(1, 2) == 3")
    with pytest.raises(CodebenchError, match="no setting 'partail'"):
        compute_score("apps", SCRIPT, SUM, partail=True, unscored=0)
    with pytest.raises(Unscored, match="both `tests` and `test_list`"):
        compute_score("mbpp", FUNCTION, {"tests": "assert add(1, 2)", "test_list": ["assert 0"]})


def test_no_framework_is_imported():
    code = "import sys, pytest_codebench.rewards\nprint(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"trl", "verl", "inspect_ai", "ray", "torch"}.isdisjoint(modules)
