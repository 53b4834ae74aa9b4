"""From SWE-bench's rows to its report, on a repository of our own behind a mirror."""

import json

import pytest

from pytest_codebench.importers.published import named_set
from pytest_codebench.suite.discovery import load_task, load_tasks


@pytest.fixture
def row(shop):
    return {
        "repo": "example/shop",
        "instance_id": "example__shop-1",
        "base_commit": "a" * 40,
        "patch": shop.fix,
        "test_patch": shop.test_patch,
        "problem_statement": "The total is wrong.\r\nIt lacks the first price.",
        "hints_text": "Drop the slice.",
        "created_at": "2023-05-04T10:00:00Z",
        "version": "1.0",
        "FAIL_TO_PASS": json.dumps(["tests/test_cart.py::CartTests::test_total"]),
        "PASS_TO_PASS": json.dumps(["tests/test_cart.py::CartTests::test_count"]),
    }


@pytest.fixture
def import_rows(tmp_path, codebench):
    def import_rows(*rows):
        (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return codebench("import", "swe-bench", tmp_path / "rows.jsonl", tmp_path / "suite")

    return import_rows


def test_the_whole_path(
    tmp_path, monkeypatch, shop, commit, codebench, run_pytest, row, import_rows
):
    row["base_commit"] = commit(tmp_path / "mirror/example/shop", shop.files)
    patches = {
        1: shop.fix,
        2: shop.adding("# Nothing.\n"),
        3: "",
        4: "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n",
    }
    rows = [row | {"instance_id": f"example__shop-{number}"} for number in (*patches, 5)]
    lost = row | {"instance_id": "example__shop-6", "base_commit": "b" * 40}
    assert import_rows(*rows, lost).exit_code == 0

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{tmp_path}/mirror/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    prepared = codebench("prepare", "suite", "--task=*-[126]").output
    assert "example__shop-1: ready, with 2 test(s)" in prepared
    assert (
        "example__shop-6: broken_task: https://github.com/example/shop has no revision" in prepared
    )

    predictions = [
        {"instance_id": f"example__shop-{number}", "model_name_or_path": "m", "model_patch": patch}
        for number, patch in (patches | {6: shop.fix}).items()
    ]
    (tmp_path / "predictions.jsonl").write_text("\n".join(map(json.dumps, predictions)))
    options = ["--codebench-model=predictions.jsonl", "--codebench-report=run.json", "-n2"]
    run_pytest("suite", *options)
    assert codebench("export", "run.json", "official.json").exit_code == 0
    official = json.loads((tmp_path / "official.json").read_text())
    numbers = {key: [name[-1] for name in ids] for key, ids in official.items() if "_ids" in key}
    assert numbers == {
        "resolved_ids": ["1"],
        "unresolved_ids": ["2"],
        "empty_patch_ids": ["3"],
        "error_ids": ["4", "6"],
        "incomplete_ids": ["5"],
        "completed_ids": ["1", "2"],
        "submitted_ids": ["1", "2", "3", "4", "6"],
    }
    assert (official["total_instances"], official["resolved_instances"]) == (6, 1)

    (tmp_path / "other.json").write_text("{}")
    assert "exists" in codebench("export", "run.json", "other.json").output


@pytest.mark.parametrize(("version", "series"), [("3.1", "3.1"), ("3.4", "3.5"), ("3.7", "3.7")])
def test_matplotlibs_compiled_modules_come_from_a_release_that_fits(
    tmp_path, row, import_rows, version, series
):
    import_rows(row | {"repo": "matplotlib/matplotlib", "version": version})
    (task,) = load_tasks([tmp_path / "suite"])
    assert task.config.environment.compiled_from == f"matplotlib=={series}.*"


def test_importing_and_loading_fetch_nothing(tmp_path, cache, row, import_rows):
    names = ["test_total (shop.tests.Cart)", "test_count (shop.tests.Cart.test_count)", "It adds."]
    django = {"repo": "django/django", "version": 3.2, "FAIL_TO_PASS": names}
    assert "codebench prepare" in import_rows(row | django).output
    task = load_task(tmp_path / "suite/example__shop-1")
    assert task.spec == "The total is wrong.\nIt lacks the first price.\n"
    assert task.config.environment.python == "3.6"
    assert task.config.tests.files == ["tests/test_cart.py"]
    assert task.config.tests.fail_to_pass == [
        "shop.tests.Cart.test_total",
        "shop.tests.Cart.test_count",
        "It adds.",
    ]
    assert len(task.describe().digest) == 64
    assert not cache.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repo": "--upload-pack=x"}, "must be OWNER/NAME"),
        ({"base_commit": "main"}, "must be a commit's full id"),
        ({"FAIL_TO_PASS": "['a']"}, "not a JSON list"),
        ({"repo": "sympy/sympy", "version": None}, "`version` is 'None'"),
    ],
)
def test_a_bad_row_is_named(row, import_rows, change, message):
    result = import_rows(row | change)
    assert (result.exit_code, "rows.jsonl:1" in result.output) == (2, True)
    assert message in result.output


@pytest.mark.parametrize("text", ["lite", "swe-bench-lite", "princeton-nlp/SWE-bench_Lite"])
def test_a_published_set_is_known_by_its_names(text):
    assert named_set("swe-bench", text) == "swe-bench-lite"
    assert named_set("humaneval", text) is None


def test_every_published_row_imports(data, tmp_path, codebench):
    source = data / "swe-bench/verified.jsonl.gz"
    assert codebench("import", "swe-bench", source, tmp_path).exit_code == 0
    tasks = load_tasks([tmp_path])
    assert len(tasks) == 372
    assert all(task.config.tests.files and task.config.context for task in tasks)
