import json
import subprocess
import sys
from datetime import date
from fractions import Fraction
from types import ModuleType

import numpy as np
import pluggy
import pytest

from pytest_codebench import hookspecs, stats
from pytest_codebench.report import terminal


@pytest.fixture
def with_hook(build):
    def run(implementation):
        manager = pluggy.PluginManager("pytest")
        manager.add_hookspecs(hookspecs)
        conftest = ModuleType("conftest")
        conftest.pytest_codebench_stats = pluggy.HookimplMarker("pytest")(implementation)
        for plugin in (conftest, *stats.PLUGINS):
            manager.register(plugin)
        report = build({"m": "1 0"})
        report.stats = json.loads(json.dumps(stats.compute(report, manager.hook), allow_nan=False))
        assert "50.0%" in "".join(terminal.summary(report))
        return report

    return run


def test_a_users_metric_joins_the_built_in_ones_and_survives_recomputing(with_hook):
    report = with_hook(lambda report: {"models": {"m": {"size": {"value": 2}}}, "mine": 1})
    assert report.stats["models"]["m"]["pass@1"]["value"] == 0.5
    report.attempts.pop()
    again = stats.recompute(report)
    assert again["models"]["m"]["pass@1"]["value"] == 1
    assert (again["models"]["m"]["size"], again["mine"]) == ({"value": 2}, 1)


def test_what_json_cannot_hold_is_converted(with_hook):
    odd = [float("nan"), np.float32("inf"), np.arange(2), {2, 1}, Fraction(1, 2), date(2025, 1, 2)]
    found = with_hook(lambda report: {3: odd, "text": "\ud800", "class": int}).stats
    assert found["3"] == [None, None, [0, 1], [1, 2], 0.5, "2025-01-02"]
    assert (found["text"], found["class"]) == ("\\ud800", "<class 'int'>")


def cyclic(report):
    result = {}
    result["self"] = result
    return result


@pytest.mark.parametrize(
    ("implementation", "error"),
    [(lambda report: 1 / 0, "ZeroDivision"), (lambda: [1], "return a dict"), (cyclic, "Recursion")],
)
def test_a_broken_hook_is_named_and_loses_nothing(with_hook, implementation, error):
    report = with_hook(implementation)
    assert report.stats["models"]["m"]["pass@1"]["value"] == 0.5
    assert any("conftest" in line and error in line for line in terminal.summary(report))


def test_a_hook_may_take_a_built_in_name(with_hook):
    assert with_hook(lambda report: {"counts": 7}).stats["counts"] == 7


def test_one_model_needs_no_heavy_import(tmp_path):
    script = f"""
import sys
from pytest_codebench import report, stats
from pytest_codebench.records import *
from pytest_codebench.report import terminal
attempts = [Attempt(m, t, 0, "passed", quality=Quality(3)) for m in ("m", "wrong") for t in "xy"]
run = Report(attempts=attempts)
run.stats = stats.compute(run)
report.write(run, {str(tmp_path / "r.json")!r})
terminal.summary(run)
print(sorted({{"scipy", "numpy", "jinja2"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
