"""One audit of a suite with a planted defect in each task, and the command's gates."""

import html
import json

import pytest

DOUBLE = {
    "spec.md": "Write `double(n)`.",
    "reference.py": "def double(n):\n    return n * 2\n",
    "test_hidden.py": (
        "def test_it(solution):\n    assert solution.double(3) == 6\n"
        "    assert solution.double(5) == 10\n"
    ),
}
COUNTER = """\
import functools


class Counter:
    def __init__(self):
        self._count = 0

    def add(self, n):
        self._count += n

    @property
    def count(self):
        return self._count + 0

    @functools.cache
    def sign(self, n):
        if n < 0:
            return -1
        return 1
"""
COUNTING = """\
def test_counts(solution):
    counter = solution.Counter()
    for n, count in (2, 2), (3, 5):
        counter.add(n)
        assert counter.count == count
    assert counter.sign(4) == 1
"""
PATCH = """\
--- a/shop/__init__.py
+++ b/shop/__init__.py
@@ -1,2 +1,8 @@
 def price():
     return 7
+
+
+def total(n):
+    if n > 100:
+        return 0
+    return n * price()
"""
PLANTED = {
    "sound": {},
    "bad_reference": {"reference.py": "def double(n):\n    return n * 3\n"},
    "bad_oracle": {
        "test_oracle.py": "def test_it(solution):\n    assert solution.double(1) == 3\n"
    },
    "by_order": {
        "test_hidden.py": "seen = []\n"
        + "".join(
            f"def test_{n}(solution):\n    seen.append(0)\n    assert len(seen) == {n}\n"
            for n in range(1, 6)
        )
    },
    "by_hash_seed": {
        "reference.py": "def double(n):\n    return list(set(n))\n",
        "test_hidden.py": (
            "import sys\ndef test_it(solution):\n    assert not sys.flags.hash_randomization\n"
        ),
    },
    "asserts_nothing": {"test_hidden.py": "def test_it(solution):\n    solution.double(3)\n"},
    "with_oracle": {
        "test_hidden.py": "def test_it(solution):\n    assert solution.double(3) > 0\n",
        "test_oracle.py": DOUBLE["test_hidden.py"],
    },
    "with_exploit": {
        "test_hidden.py": "def test_it(solution):\n    assert solution.double(3) > 0\n",
        "test_security.py": DOUBLE["test_hidden.py"],
    },
    "one_answer": {
        "test_hidden.py": "def test_it(solution):\n    assert solution.double(3) == 6\n"
    },
    "all_public": {"test_public.py": DOUBLE["test_hidden.py"]},
    "missed_wrong": {"wrong/no_sign.py": "def double(n):\n    return abs(n) * 2\n"},
    "unnamed": {"spec.md": "Write a function for twice a number."},
    "counter": {
        "spec.md": "Write `Counter` with `add`, `count` and `sign`.",
        "reference.py": COUNTER,
        "test_hidden.py": COUNTING,
        "test_public.py": COUNTING,
        "task.toml": (
            'isolation = "shared"\n'
            'waivers = [{mutant = "Counter.count:operator:*", reason = "x - 0"},'
            ' {mutant = "gone:number:1", reason = "old"}]'
        ),
    },
    "<b>marked": {"task.toml": 'id = "<b>\\u001b[2J"'},
}


@pytest.fixture(scope="module")
def suite(tmp_path_factory, make_task):
    root = tmp_path_factory.mktemp("suite")
    for name, files in PLANTED.items():
        make_task(root / name, DOUBLE | files)
    make_task(root / "merge_ranges", {}, like="merge_ranges")
    repository = {
        "spec.md": "Add `shop.total(n)`, the price of n.",
        "repo/shop/__init__.py": "def price():\n    return 7\n",
        "reference.patch": PATCH,
        "test_hidden.py": "import shop\ndef test_total():\n    assert shop.total(3) == 21\n",
    }
    make_task(root / "repository", repository)
    return root


@pytest.fixture(scope="module")
def audited(suite, codebench):
    reports = [f"--report={suite / 'out' / name}" for name in ("audit.json", "audit.html")]
    return codebench("audit", suite, "--survivors", "--repeats=2", *reports)


@pytest.fixture(scope="module")
def tasks(audited, suite):
    return json.loads((suite / "out/audit.json").read_text())["tasks"]


@pytest.mark.parametrize(
    ("task", "kind", "words"),
    [
        ("bad_reference", "reference_fails", "`hidden`"),
        ("bad_oracle", "reference_fails", "`oracle`"),
        ("by_order", "flaky", "shuffled"),
        ("by_hash_seed", "flaky", "PYTHONHASHSEED=1"),
        ("asserts_nothing", "trivial_passes", "does nothing"),
        ("one_answer", "trivial_passes", "returns a constant"),
        ("all_public", "trivial_passes", "only the public examples"),
        ("counter", "trivial_passes", "only the public examples"),
        ("missed_wrong", "wrong_passes", "wrong/no_sign.py"),
        ("unnamed", "spec_gap", "'double'"),
    ],
)
def test_finds_the_planted_defect_and_no_other(tasks, task, kind, words):
    problems = [p for p in tasks[task]["problems"] if p["kind"] != "similar"]
    assert {problem["kind"] for problem in problems} == {kind}
    assert any(words in problem["message"] for problem in problems)


def test_sound_tasks_have_no_problem_but_their_twins(tasks):
    assert tasks["merge_ranges"]["problems"] == tasks["repository"]["problems"] == []
    assert {problem["kind"] for problem in tasks["sound"]["problems"]} == {"similar"}


def test_says_which_check_catches_a_wrong_solution(tasks):
    assert tasks["merge_ranges"]["wrong"] == {"wrong/forgets_nested.py": ["oracle"]}


def test_mutation_scores(tasks):
    # `n / 2` and `n * 3`.
    assert tasks["sound"]["mutation"]["hidden"] == {"killed": 2, "total": 2, "waived": 0}
    assert tasks["sound"]["mutation"]["public"] is None
    scores = tasks["merge_ranges"]["mutation"]
    kills = [scores[checks]["killed"] for checks in ("public", "hidden", "all")]
    assert kills[0] < kills[1] == kills[2] == scores["all"]["total"] - 1
    assert [survivor["id"].split(":")[1] for survivor in scores["survivors"]] == ["message"]


def test_the_oracle_counts_only_towards_all(tasks):
    scores = tasks["with_oracle"]["mutation"]
    assert (scores["hidden"]["killed"], scores["all"]["killed"]) == (0, 2)
    assert [survivor["killed_by"] for survivor in scores["survivors"]] == [["oracle"]] * 2


def test_a_survivor_is_no_weakness_if_an_exploit_kills_it(tasks):
    def survivors(task):
        return [each for each in tasks[task]["weaknesses"] if each["kind"] == "survivors"]

    assert len(tasks["with_exploit"]["mutation"]["survivors"]) == 2
    assert survivors("with_exploit") == []
    # What the oracle kills is wrong, so no waiver is offered for it.
    (weakness,) = survivors("with_oracle")
    assert "waive" not in weakness["next_step"]


def test_mutates_decorated_methods_and_honours_waivers(tasks):
    counter = tasks["counter"]
    survivors = {s["id"].rpartition(":")[0]: s["waived"] for s in counter["mutation"]["survivors"]}
    assert survivors == {
        "Counter.count:operator": "x - 0",
        "Counter.sign:operator": None,
        "Counter.sign:number": None,
    }
    assert counter["mutation"]["hidden"]["waived"] == 1
    assert counter["notes"] == ["the waiver of gone:number:1 matches no mutant"]
    assert counter["isolation"] == "shared" and counter["shared"]


def test_coverage(tasks):
    assert tasks["merge_ranges"]["coverage"]["missing"] == []
    coverage = tasks["counter"]["coverage"]
    assert coverage["missing"] == ["reference.py:18", "reference.py:17->18"]
    assert (coverage["branches_covered"], coverage["branches"]) == (1, 2)


def test_a_repository_task_is_audited_on_the_lines_that_its_patch_adds(tasks):
    task = tasks["repository"]
    # `>=`, `101` and `1` survive, and `/` does not.
    assert task["mutation"]["hidden"] == {"killed": 1, "total": 4, "waived": 0}
    assert task["coverage"]["missing"] == ["shop/__init__.py:7", "shop/__init__.py:6->7"]
    assert task["trivial"] == {"changes nothing": ["hidden"]}


def test_prints_survivors_and_keeps_text_as_text(audited, suite):
    assert audited.exit_code == 1
    assert "-    if n > 100:\n+    if n >= 100:" in audited.output
    page = (suite / "out/audit.html").read_text()
    assert "<ins>+    if n &gt;= 100:</ins>" in page
    assert "&lt;b&gt;\\x1b[2J" in page and "\x1b" not in page + audited.output


def test_the_page_marks_the_weakest_tasks_and_gives_each_a_next_step(audited, suite, tasks):
    ranked = json.loads((suite / "out/audit.json").read_text())["weakest"]
    # A broken task is weaker than a twin, and a twin than a task with only survivors.
    order = [ranked.index(name) for name in ("bad_reference", "sound", "repository")]
    assert order == sorted(order)

    page = (suite / "out/audit.html").read_text()
    listed = page.partition('<ol id="weakest">')[2].partition("</ol>")[0]
    for name, item in zip(ranked[:5], listed.split("<li>")[1:], strict=True):
        assert f">{name}</a>" in item
        assert f"Next:</b> {tasks[name]['problems'][0]['next_step']}" in html.unescape(item)
    assert page.count('<tr class="weakest">') == 5
    assert f"1. {ranked[0]}: " in audited.output


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["missed_wrong", "--allow=wrong_passes,flaky", "--min-hidden=100"], 0),
        (["repository", "--min-hidden=26"], 1),
        (["sound", "--mutants=0", "--min-all=1"], 1),
    ],
)
def test_gates(codebench, suite, monkeypatch, options, status):
    monkeypatch.chdir(suite)
    assert codebench("audit", "--repeats=0", *options).exit_code == status


def test_logs_each_step_with_its_counts(codebench, suite, caplog):
    with caplog.at_level("DEBUG", logger="pytest_codebench.audit"):
        codebench("audit", suite / "missed_wrong", "--repeats=0")
    assert "'missed_wrong': caught 0 of 1 wrong solutions" in caplog.messages
    assert "'missed_wrong': 0 of 2 graded mutants survive" in caplog.messages


def test_samples_mutants_and_compares_with_another_suite(codebench, suite, cases):
    options = ["--task=merge*", "--repeats=0", "--mutants=3", f"--against={cases}"]
    output = codebench("audit", suite, *options).output
    assert " 3 of " in output
    assert f"1.00 similar to that of merge_ranges in {cases}" in output


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--report=audit.pdf", "end the name in .json or .html"),
        ("--allow=typo", "'typo' is not one of"),
        ("--task=absent", "no task matches"),
        ("--run=absent.json", "absent.json: No such file"),
    ],
)
def test_bad_input(codebench, suite, option, message):
    result = codebench("audit", suite, option)
    assert result.exit_code == 2 and message in result.output
