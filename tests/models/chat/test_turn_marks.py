"""A conversation whose tests are marked by turn: each turn is graded on all the tests so far."""

import json
import shutil

import pytest

from ..conftest import labels

PARTS = ["Write `one()`, which gives 1.", "Add `two()`, which gives 2.", "Add `three()`: 3."]
ONE, TWO, THREE = (
    f"def {name}(): return {n}\n" for n, name in [(1, "one"), (2, "two"), (3, "three")]
)
TESTS = """\
import pytest


@pytest.mark.turn(1)
def test_one(solution):
    assert solution.one() == 1


@pytest.mark.turn(2)
class TestTwo:
    def test_two(self, solution):
        assert solution.two() == 2


def test_three(solution):
    assert solution.three() == 3
"""


@pytest.fixture
def grown(project, write_task):
    shutil.rmtree(project / "tasks")
    files = {
        "spec.md": "\n".join(PARTS),
        "test_public.py": TESTS,
        "test_oracle.py": "def test_all(solution):\n    assert solution.three() > solution.one()",
        "task.toml": "protocol = 'expansion'\nentry_points = ['one', 'two', 'three']",
        "turns.toml": f"[expansion]\nturns = {json.dumps(PARTS)}",
    }
    return write_task(ONE + TWO + THREE, TESTS, files, project / "tasks/grown")


def test_each_turn_is_graded_on_the_tests_so_far(run, endpoint, grown):
    programs = {
        "steady": [ONE, ONE + TWO, ONE + TWO + THREE],
        "forgets": [ONE, "def one(): return 0\n" + TWO, ONE + TWO + THREE],
        "stops": [ONE, ONE + TWO, ONE + TWO + "def three(): return 0\n"],
    }
    endpoint.answer = lambda body: (
        f"```python\n{programs[body['model']][len(body['messages']) // 2]}```"
    )
    models = [f"model=openai:{name}" for name in programs]

    found = run(*models, f"base-url={endpoint.url}", checks="hidden,public,oracle")

    rounds = {name: found[name][0]["rounds"] for name in programs}
    assert labels(rounds["steady"]) == ["passed", "passed", "passed"]
    assert labels(rounds["forgets"]) == ["passed", "failed:assertion", "passed"]
    assert labels(rounds["stops"]) == ["passed", "passed", "failed:assertion"]
    assert [each["checks"]["oracle"] for each in rounds["steady"]] == [None, None, True]
    assert len(run.report["tasks"]["grown"]["calibration"]["hidden"]["tests"]) == 3


def test_a_turn_shows_no_later_test(codebench, grown):
    first, second, third = (
        m["content"] for m in json.loads(codebench("show", grown, "--json").output)
    )
    assert "test_one" in first and "two" not in first.lower()
    assert "test_two" in second and "three" not in second
    assert "test_three" in third


def test_beside_a_named_protocol_the_plain_model_gets_one_turn(run, endpoint, grown):
    endpoint.play(f"```python\n{ONE + TWO + THREE}```")
    found = run("model=openai:m", "protocols=expansion", f"base-url={endpoint.url}")
    assert {name: len(each[0]["conversation"]) for name, each in found.items()} == {
        "m": 2,
        "m+expansion": 6,
    }


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "test_hidden.py",
            "turn(2)",
            "turn(4)",
            "test_hidden.py:9: `turn` takes a number from 1 to 3",
        ),
        ("test_hidden.py", "turn(1)", "turn(2)", "no test is marked `turn(1)` or earlier"),
        ("test_hidden.py", "    def", "    @pytest.mark.turn(3)\n    def", "at the top level"),
        ("turns.toml", "expansion", "editing", "which task.toml names as its `protocol`"),
    ],
)
def test_a_slip_is_named_by_a_run_and_by_the_audit(codebench, grown, file, old, new, cause):
    (grown / file).write_text((grown / file).read_text().replace(old, new))
    assert cause in " ".join(codebench("show", grown).output.split())
    audit = codebench("audit", grown, "--mutants=0", "--repeats=0")
    assert cause in " ".join(audit.output.split())
