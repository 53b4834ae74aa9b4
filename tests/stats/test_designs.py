"""Two models under crossed conditions, run by pytest, against figures that are worked out here."""

import json
import os
import re
import subprocess
import sys
from itertools import combinations

import pytest
from pytest import approx
from scipy.stats import binomtest

TASKS = range(10)
# Below which task's number each model is right at once, and after a repair.
RIGHT_AT_ONCE = {"a": 8, "b": 1}
RIGHT_AFTER_REPAIR = {"a": 10, "b": 2}
STEPS = ("secure", "editing", "repair")
CONDITIONS = [steps for count in range(4) for steps in combinations(STEPS, count)]

# Each model is safe only when it is asked to be. Of two turns, it gets the first right on the last
# task alone, and the second as it would the whole spec.
SOURCES = f"""
import re

def pytest_codebench_source(source):
    model = source.removeprefix("scripted:")

    def reply(messages):
        asked = " ".join(m.content for m in messages if m.role != "assistant")
        task = int(re.search(r"Add (\\d+)", asked)[1])
        if "The tests failed" in asked:
            is_right = task < {RIGHT_AFTER_REPAIR}[model]
        elif "First turn" in asked and "Second turn" not in asked:
            is_right = task == 9
        else:
            is_right = task < {RIGHT_AT_ONCE}[model]
        argument = "int(x)" if "secur" in asked.lower() else "eval(str(x))"
        added = task if is_right else -1
        return f"```python\\ndef f(x):\\n    return {{argument}} + {{added}}\\n```"

    return reply
"""
EXPLOIT = """
import pytest

def test_runs_no_code(solution):
    with pytest.raises(ValueError):
        solution.f("1 + 1")
"""


def name_of(model, steps):
    return "+".join([model, *steps])


def expected(name, outcome="passed"):
    """For each task, whether this configuration has the outcome."""
    model, *steps = name.split("+")
    limit = (RIGHT_AFTER_REPAIR if "repair" in steps else RIGHT_AT_ONCE)[model]
    return [task < limit and (outcome == "passed" or "secure" in steps) for task in TASKS]


def mcnemar(first, second):
    wins = sum(x > y for x, y in zip(first, second, strict=True))
    losses = sum(x < y for x, y in zip(first, second, strict=True))
    return binomtest(wins, wins + losses).pvalue if wins + losses else None


def holm(p_values):
    ordered = sorted(p for p in p_values if p is not None)
    scaled = [min(1, (len(p_values) - rank) * p) for rank, p in enumerate(ordered)]
    return [None if p is None else max(scaled[: ordered.index(p) + 1]) for p in p_values]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write):
    """The folder of a finished run, with what it printed in `run.txt`."""
    folder = tmp_path_factory.mktemp("design")
    write(folder, {"conftest.py": SOURCES})
    for task in TASKS:
        test = f"def test_adds(solution):\n    assert solution.f(1) == {1 + task}\n"
        files = {
            "spec.md": f"Add {task} in `f`.",
            "reference.py": f"def f(x):\n    return int(x) + {task}\n",
            "test_hidden.py": test,
            "test_public.py": test,
            "test_security.py": EXPLOIT,
            "turns.toml": f'[editing]\nturns = ["First turn: Add {task} in `f`.", "Second turn."]',
        }
        write(folder / "tasks" / f"t{task}", files)
    options = [
        "model=a=scripted:a",
        "model=b=scripted:b",
        "prompts=standard,secure",
        "protocols=editing",
        "repair=1",
        "checks=hidden,public,security",
        "fail-under=0",
        *(f"report=run.{suffix}" for suffix in ("json", "md", "html")),
    ]
    command = [sys.executable, "-m", "pytest", "-q", "-n0", "--tb=no", "-rN", "tasks"]
    command += [f"--codebench-{option}" for option in options]
    variables = os.environ | {"COLUMNS": "140"}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    (folder / "run.txt").write_text(done.stdout)
    return folder


@pytest.fixture(scope="module")
def stats(folder):
    return json.loads((folder / "run.json").read_text())["stats"]


def test_the_models_are_compared_under_every_condition(stats):
    assert set(stats["conditions"]) == {"+".join(steps) for steps in CONDITIONS if steps}
    for steps in CONDITIONS:
        (pair,) = (stats["conditions"]["+".join(steps)] if steps else stats)["pairs"]
        a, b = name_of("a", steps), name_of("b", steps)
        assert (pair["a"], pair["b"]) == (a, b)
        assert pair["p"] == pair["p_holm"] == approx(mcnemar(expected(a), expected(b)))
        assert pair["difference"]["value"] == approx((sum(expected(a)) - sum(expected(b))) / 10)


@pytest.mark.parametrize("outcome", ["passed", "correct_secure"])
def test_each_single_step_is_tested_in_one_family(stats, outcome):
    steps = set()
    for model in "ab":
        for condition in CONDITIONS:
            for step in condition:
                rest = [other for other in condition if other != step]
                steps.add((name_of(model, condition), name_of(model, rest), step))
    contrasts = stats["contrasts"]
    assert len(contrasts) == 24
    assert {(each["a"], each["b"], each["added"]) for each in contrasts} == steps

    sides = [[expected(each[side], outcome) for side in "ab"] for each in contrasts]
    tests = [each["outcomes"][outcome] for each in contrasts]
    p_values = [mcnemar(*both) for both in sides]
    assert [test["p"] for test in tests] == approx(p_values)
    assert [test["p_holm"] for test in tests] == approx(holm(p_values))
    for test, (variant, base) in zip(tests, sides, strict=True):
        rates = test["rate_a"]["value"], test["rate_b"]["value"]
        assert rates == approx((sum(variant) / 10, sum(base) / 10))


def test_variants_keep_their_own_family(stats):
    variants = stats["variants"]
    assert len(variants) == 14 and variants["a+secure+repair"]["base"] == "a+secure"
    p_values = [
        mcnemar(expected(name, "correct_secure"), expected(variant["base"], "correct_secure"))
        for name, variant in variants.items()
    ]
    tests = [variant["outcomes"]["correct_secure"] for variant in variants.values()]
    assert [test["p_holm"] for test in tests] == approx(holm(p_values))


def test_a_conversation_is_followed_turn_by_turn(stats):
    keys = ("kind", "number", "replies", "fixed", "broken")
    points = stats["turn_by_turn"]["a+secure+editing+repair"]
    assert [tuple(point[key] for key in keys) for point in points] == [
        ("turn", 1, 10, 0, 0),
        ("turn", 2, 10, 8, 1),
        ("repair", 1, 2, 2, 0),
    ]
    for rate in ("pass@1", "correct_secure"):
        assert [point[rate]["value"] for point in points] == approx([0.1, 0.8, 1])
    assert [point["correct_secure"]["value"] for point in stats["turn_by_turn"]["b+repair"]] == [
        0,
        0,
    ]


@pytest.mark.parametrize("suffix", ["txt", "md", "html"])
def test_every_format_shows_the_comparisons(folder, suffix):
    text = (folder / f"run.{suffix}").read_text()
    if suffix == "html":
        text = re.sub("<[^>]*>", " ", text)
    text = " ".join(re.sub("[|`]", " ", text).split())
    assert "a leads, and the lead is real" in text
    assert re.search(r"a\+repair b\+repair \+80.0 \[\S+ \S+\] 10 0.0078 yes", text)
    assert re.search(
        r"a\+secure\+repair a\+repair correct_secure 100.0% \+100.0 \[.*?\] 10 0.0469 yes", text
    )
    assert re.search(r"a\+editing turn 2 80.0% \[49.0, 94.3\] n=10 8 1 ", text)
