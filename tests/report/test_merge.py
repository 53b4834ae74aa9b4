import copy
import json
import os
from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_codebench import stats
from pytest_codebench.report import read


@pytest.fixture
def shards(run):
    shards = {name: copy.deepcopy(run) for name in "abc"}
    for index, shard in enumerate(shards.values()):
        shard.run.shard = f"{index + 1}/3"
        shard.attempts = shard.attempts[index::3]
        shard.stats = stats.compute(shard)
    return shards


def test_shards_in_any_order_equal_one_run(run, shards, codebench):
    assert codebench("merge out.json c.json a.json b.json", **shards).exit_code == 0
    run.attempts.sort(key=lambda attempt: attempt.task)
    assert read("out.json") == run


def test_a_missing_shard_makes_the_report_incomplete(shards, codebench):
    assert (
        "of 3, only 1, 3 were given" in codebench("merge out.json a.json c.json", **shards).stderr
    )
    assert not read("out.json").run.complete


def test_the_merge_claims_no_more_than_its_weakest_part(shards, codebench):
    a, b, _ = shards.values()
    a.run.sandbox, b.run.unprotected, b.run.complete = ["landlock"], ["landlock"], False
    a.tasks["task0"].isolation, b.tasks["task0"].isolation = "split", "shared"
    b.tasks["task0"].checks = ["hidden", "security"]
    b.models["alpha"].served = "alpha-1"
    codebench("merge out.json a.json b.json c.json", **shards)
    merged = read("out.json")
    assert (merged.run.sandbox, merged.run.unprotected) == ([], ["landlock"])
    assert not merged.run.complete
    assert (merged.tasks["task0"], merged.models) == (b.tasks["task0"], b.models)


def test_shards_whose_limits_differ_are_joined_by_the_highest(shards, codebench):
    shards["a"].run.limits = {"cpu_seconds": 3.0, "idle_seconds": 20.0}
    shards["b"].run.limits = {"cpu_seconds": 12.5, "idle_seconds": 8.0, "memory_mb": 4096.0}
    result = codebench("merge out.json a.json b.json c.json", **shards)
    assert (result.exit_code, result.stderr) == (0, "")
    assert read("out.json").run.limits == {
        "cpu_seconds": 12.5,
        "idle_seconds": 20.0,
        "memory_mb": 4096.0,
    }


def test_a_calibration_comes_from_whichever_shard_made_it(run, shards, codebench):
    shards["a"].tasks["task0"].calibration = {}
    del shards["b"].tasks["task0"].calibration["oracle"]
    del shards["c"].tasks["task0"].calibration["hidden"]
    codebench("merge out.json a.json b.json c.json", **shards)
    assert read("out.json").tasks["task0"].calibration == run.tasks["task0"].calibration


@pytest.mark.parametrize("order", ["a.json b.json c.json", "c.json b.json a.json"])
def test_calibrations_that_differ_are_joined_at_their_most_lenient(shards, codebench, order):
    slow, shared, short = (shard.tasks["task0"].calibration["hidden"] for shard in shards.values())
    slow.limits["cpu_seconds"] = 7.0
    shared.isolation, shared.why_shared, shared.controls = "shared", "it patches the solution", 2
    short.test_count, short.tests = 1, short.tests[:1]
    codebench(f"merge out.json {order}", **shards)
    expected = replace(shared, test_count=1, tests=short.tests, limits=slow.limits)
    assert read("out.json").tasks["task0"].calibration["hidden"] == expected


def test_a_report_with_no_calibration_merges_and_diffs_with_one_that_has_it(run, shards, codebench):
    shards["a"].run.limits = {"cpu_seconds": 3.0}
    shards["b"].run.limits = {"cpu_seconds": 12.5}
    codebench("report a.json", **shards)
    saved = json.loads(Path("a.json").read_text())
    for task in saved["tasks"].values():
        del task["calibration"]
    Path("old.json").write_text(json.dumps(saved))

    assert codebench("diff old.json a.json --fail-on=change").exit_code == 0
    assert codebench("merge out.json old.json b.json c.json").exit_code == 0
    merged = read("out.json")
    assert (merged.tasks, merged.run.limits) == (run.tasks, {"cpu_seconds": 12.5})


@pytest.mark.parametrize(
    ("part", "field", "value", "cause"),
    [
        (lambda r: r.tasks["task3"], "digest", "edited", "the task task3"),
        (lambda r: r.run, "seed", 1, "the seed"),
        (lambda r: r.run, "checks", ["hidden"], "the checks"),
        (lambda r: r.run, "python", "3.11.2", "the Python version"),
        (lambda r: r.models["beta"], "temperature", 0.8, "temperature of the model beta"),
        (lambda r: r.attempts[0], "model", "alpha", "task0::alpha[0] is a duplicate"),
    ],
)
def test_parts_that_do_not_match_are_refused(shards, codebench, part, field, value, cause):
    setattr(part(shards["b"]), field, value)
    result = codebench("merge out.json a.json b.json", **shards)
    assert result.exit_code == 2
    assert cause in result.stderr and "a.json and b.json" in result.stderr
    assert not os.path.exists("out.json")


def test_forgetting_the_output_does_not_destroy_the_first_shard(shards, codebench):
    assert codebench("merge a.json b.json c.json", **shards).exit_code == 2
    assert read("a.json") == shards["a"]
    assert codebench("merge a.json b.json c.json --force").exit_code == 0


def test_forgetting_the_output_does_not_destroy_an_earlier_run_of_the_model(shards, codebench):
    later = copy.deepcopy(shards["a"])
    later.attempts[0].code = "# Another answer."
    assert codebench("merge a.json later.json", a=shards["a"], later=later).exit_code == 2
    assert read("a.json") == shards["a"]


def test_merging_again_replaces_the_earlier_result(shards, codebench):
    codebench("merge out.json a.json b.json", **shards)
    codebench("merge out.json a.json b.json c.json")
    assert len(read("out.json").attempts) == 24
