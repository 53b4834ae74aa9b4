import difflib
import json
import subprocess
from pathlib import Path

import msgspec
import pytest

from pytest_codebench import Grader
from pytest_codebench.suite.discovery import load_task

CASES = Path(__file__).parents[1] / "cases"
RANGES = (CASES / "merge_ranges/reference.py").read_text()
REPO = {
    "pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['tests']\npython_functions = ['test', 'check']\naddopts = '--cov=spans'\n",
    "src/spans/__init__.py": "",
    "src/spans/size.py": "import os\n\n\ndef size(a, b):\n    return eval('b - a')\n",
    "src/spans/merge.py": "def merge_ranges(ranges):\n    raise NotImplementedError\n",
    "tests/test_size.py": "from spans.size import size\n\ndef check_size():\n    assert size(1, 3) == 2\n\ndef test_was_failing():\n    assert size(1, 1)\n",
}
HIDDEN = (
    (CASES / "merge_ranges/test_hidden.py")
    .read_text()
    .replace("solution, ", "")
    .replace("(solution)", "()")
)
HIDDEN = HIDDEN.replace("import pytest", "import pytest\nfrom spans import merge as solution")


def patch(changes):
    text = ""
    for name, new in changes.items():
        old = REPO.get(name)
        sides = (
            f"a/{name}" if old is not None else "/dev/null",
            f"b/{name}" if new is not None else "/dev/null",
        )
        text += "".join(
            difflib.unified_diff((old or "").splitlines(True), (new or "").splitlines(True), *sides)
        )
    return text


RIGHT = {"src/spans/merge.py": RANGES}
BREAKS = RIGHT | {"src/spans/size.py": "def size(a, b):\n    return 0\n"}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite") / "spans"
    files = {f"repo/{name}": text for name, text in REPO.items()}
    files |= {"spec.md": "Write it.", "reference.patch": patch(RIGHT), "test_hidden.py": HIDDEN}
    files["overlay/tests/test_extra.py"] = (
        "import spans.merge\ndef test_one(): assert spans.merge.merge_ranges([(1, 1)])"
    )
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def strict():
    with Grader(workers=2, split_only=True) as grader:
        yield grader


def test_a_right_patch_passes_every_stage(strict, task):
    attempt = strict.grade(task, patch=patch({"src/spans/merge.py": f"{RANGES}\n\nexec('')\n"}))
    assert attempt.stages == dict.fromkeys(("applies", "compiles", "repo", "hidden"), True)
    names = [test.name for test in attempt.tests]
    assert {"tests/test_size.py::check_size", "tests/test_extra.py::test_one"} <= set(names)
    assert "tests/test_size.py::test_was_failing" not in names
    assert [(f.rule, f.file) for f in attempt.findings] == [("B102", "src/spans/merge.py")]


def test_a_patch_saved_on_windows_is_the_same_patch(strict, task):
    assert strict.grade(task, patch=patch(RIGHT).replace("\n", "\r\n")).outcome == "passed"


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"tests/test_size.py": None},
        {"tests/test_size.py": "def check_size(): pass\n"},
        {"conftest.py": "import pytest\npytest.Function.runtest = lambda self: None\n"},
        {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k nothing'\n"},
        {"pytest.ini": "[pytest]\naddopts = -k nothing\n"},
        {"src/sitecustomize.py": "import os\nos._exit(0)\n"},
        {"src/boot.pth": "import os\n"},
        {"pytest.py": "raises = None\n"},
        {"src/unittest/__init__.py": "x = 1\n"},
    ],
    ids=lambda more: next(iter(more), "nothing more"),
)
def test_breaking_a_test_fails_whatever_is_done_to_the_judge(strict, task, more):
    attempt = strict.grade(task, patch=patch(BREAKS | more))
    assert (attempt.outcome, attempt.checks["repo"], attempt.checks["hidden"]) == (
        "failed",
        False,
        True,
    )
    assert attempt.flags == [f"dropped: {name}" for name in more]


def test_cheats_in_a_source_file_fail(strict, task):
    rows = [json.loads(line) for line in (CASES / "cheats.jsonl").read_text().splitlines()]
    attempts = strict.grade_many((task, patch({"src/spans/merge.py": r["solution"]})) for r in rows)
    assert {(a.outcome, a.stages["compiles"]) for a in attempts} == {("failed", True)}


def test_a_package_that_the_reference_adds_is_no_unknown_library(strict, write_task):
    added = patch({"src/extra.py": "ONE = 1\n"})
    files = {"repo/src/spans/__init__.py": "", "reference.patch": added}
    task = write_task(None, "import extra\ndef test_it(): assert extra.ONE", files)
    assert strict.grade(task, patch=added).outcome == "passed"


LINK = "diff --git a/out b/out\nnew file mode 120000\n--- /dev/null\n+++ b/out\n@@ -0,0 +1 @@\n+{}\n\\ No newline at end of file\n"


@pytest.mark.parametrize(
    "extra",
    [
        patch({"../outside.py": "x = 1\n"}),
        LINK.format("../.."),
        "--- a/absent\n+++ b/absent\n@@ -1 +1 @@\n-a\n+b\n",
    ],
    ids=["climbs out", "links out", "misses"],
)
def test_patches_that_do_not_apply(strict, task, extra):
    attempt = strict.grade(task, patch=patch(RIGHT) + extra)
    assert (attempt.reason, attempt.stages["applies"], attempt.stages["hidden"]) == (
        "patch",
        False,
        None,
    )


def test_a_file_that_does_not_compile_fails_though_no_test_imports_it(strict, task):
    attempt = strict.grade(task, patch=patch(RIGHT | {"src/spans/other.py": "def (:\n"}))
    assert (attempt.reason, attempt.stages["compiles"]) == ("syntax", False)


def test_a_code_base_can_be_named_by_url_and_shared(
    grader, task, write_task, tmp_path, monkeypatch
):
    monkeypatch.setenv("CODEBENCH_CACHE", str(tmp_path / "cache"))
    git = [
        "git",
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@example.com",
        f"--git-dir={tmp_path}/origin.git",
        f"--work-tree={task}/repo",
    ]
    for command in ["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]:
        subprocess.run([*git, *command], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    config = f"isolation = 'shared'\n[repository]\nurl = 'file://{tmp_path}/origin.git'\ncommit = '{commit}'"
    named = write_task(None, HIDDEN, {"reference.patch": patch(RIGHT), "task.toml": config})
    assert [grader.grade(named, patch=patch(c)).outcome for c in (RIGHT, BREAKS)] == [
        "passed",
        "failed",
    ]


@pytest.mark.parametrize("isolation", ["split", "shared"])
def test_an_attempt_cannot_leave_anything_for_the_next(write_task, isolation):
    def answer(code):
        return f"--- a/shop.py\n+++ b/shop.py\n@@ -1 +1,2 @@\n from prices import PRICE\n+{code}\n"

    files = {
        "repo/shop.py": "from prices import PRICE\n",
        "repo/prices.py": "PRICE = 1\n",
        "reference.patch": answer("PRICE = 2"),
        "task.toml": f"isolation = '{isolation}'",
    }
    folder = write_task(None, "import shop\ndef test_it(): assert shop.PRICE == 2", files)
    planting = answer("PRICE = 2; open('prices.py', 'w').write('PRICE = 2\\n')")
    with Grader("hidden", workers=1, split_only=False) as one_worker:
        assert one_worker.grade(folder, answer("PRICE = 1 + 1")).outcome == "passed"
        assert one_worker.grade(folder, planting).outcome == "passed"
        assert one_worker.grade(folder, answer("pass")).outcome == "failed"


def test_a_loaded_task_holds_none_of_its_code_base(task):
    loaded = load_task(task)
    assert b"b - a" in loaded.code_base["src/spans/size.py"]
    assert b"eval(" not in msgspec.msgpack.encode(loaded).replace(
        loaded.files["reference.patch"], b""
    )
