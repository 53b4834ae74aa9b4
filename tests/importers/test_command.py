import gzip
import json
import tomllib

import pytest

from pytest_codebench.importers import FORMATS, load_importer, sources
from pytest_codebench.importers.draft import Options, write_drafts
from pytest_codebench.suite.files import read_tree

from ..docs.pages import ROOT, blocks_of


def row(number, **changes):
    return {
        "task_id": f"HumanEval/{number}",
        "prompt": 'def one():\n    """Give 1, née “one”."""\n',
        "entry_point": "one",
        "canonical_solution": "    return 1\n",
        "test": "def check(candidate):\n    assert candidate() == 1\n",
    } | changes


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


@pytest.fixture
def run(tmp_path, codebench):
    def run(content, *options, name="rows.jsonl", dest="out", format="humaneval"):
        (tmp_path / name).write_bytes(content)
        return codebench("import", format, tmp_path / name, tmp_path / dest, *options)

    return run


def test_an_import_ends_by_listing_the_broken_tasks(run, tmp_path):
    result = run(lines(row(0), row(1, canonical_solution="    return 2\n")))
    assert result.exit_code == 0
    assert "1 of 2 references pass here; 1 of those run split" in result.output
    assert "Broken: HumanEval/1:" in result.output
    assert "HumanEval/0" not in result.output
    settings = tomllib.loads((tmp_path / "out/HumanEval_0/task.toml").read_text())
    assert settings["license"] == "MIT (OpenAI)"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.jsonl", b"\xef\xbb\xbf" + lines(row(0), row(1)).replace(b"\n", b"\r\n\r\n")),
        ("array.json", json.dumps([row(0), row(1)], indent=2).encode()),
        ("packed.jsonl.GZ", gzip.compress(lines(row(0), row(1)))),
        ("numbers.jsonl", lines(row(0, task_id=0), row(1, task_id="1", extra=None))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_saved_another_way_gives_the_same_tasks(run, tmp_path, name, content):
    run(lines(row(0), row(1)), "--no-check", dest="clean")
    assert run(content, "--no-check", name=name).exit_code == 0
    assert read_tree(tmp_path / "out") == read_tree(tmp_path / "clean")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(row(0)) + b'\n{"task_id": ', "rows.jsonl:3: not valid JSON"),
        (lines(row(0), {"task_id": "x", "completion": ""}), ":2: Object missing required field"),
        (lines(row(0), row(0)), ":2: the id 'HumanEval/0' is also that of line 1"),
        (lines(row(0), row(0, task_id="humaneval_0")), "would share the folder"),
        (lines(row(0, entry_point="one); import os; (0")), "is not the name of a function"),
        (lines(row(0, test="def check(:")), ":1: the task's code is not valid Python"),
        (lines(row(0)).decode().encode("utf-16"), "save it as UTF-8"),
        (b"[" * 100_000, ":1: the JSON is nested too deeply"),
        (b"\n", "holds no task"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_nothing_is_written(run, tmp_path, content, message):
    result = run(content)
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
    assert message in result.output
    assert not (tmp_path / "out").exists()


def test_a_file_that_unpacks_past_the_limit_is_refused(run, monkeypatch):
    monkeypatch.setattr(sources, "MAX_SOURCE_MB", 1)
    assert "limit of 1 MB" in run(gzip.compress(b" " * (3 << 20)), name="rows.gz").output


def test_an_id_cannot_choose_where_files_go(run, tmp_path):
    run(lines(row(0, task_id="../../up")), "--no-check")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["______up"]


def test_an_existing_folder_loses_nothing(run, tmp_path, write):
    run(lines(row(0)), "--no-check")
    write(tmp_path / "out", {"notes.txt": "mine", "HumanEval_0/wrong/two.py": "mine"})
    before = read_tree(tmp_path / "out")
    assert run(lines(row(0), row(1)), "--no-check").exit_code == 0
    assert before.items() < read_tree(tmp_path / "out").items()

    before = read_tree(write(tmp_path / "out", {"HumanEval_1/test_hidden.py": "mended"}))
    result = run(lines(row(2), row(1)), "--no-check")
    assert (result.exit_code, read_tree(tmp_path / "out")) == (2, before)
    assert "HumanEval_1/test_hidden.py exists and differs" in result.output


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_has_an_importer(format):
    assert callable(load_importer(format).read)


def test_a_conftest_adds_a_format(run, tmp_path, write, monkeypatch):
    hook = """
def pytest_codebench_import(format, source, dest):
    if format == "words":
        for word in source.read_text().split():
            (dest / word).mkdir()
            (dest / word / "spec.md").write_text(word)
            (dest / word / "test_hidden.py").write_text("")
        return True
"""
    monkeypatch.chdir(write(tmp_path, {"conftest.py": hook}))
    assert "Imported 2 tasks" in run(b"a b", "--no-check", format="words").output
    assert (tmp_path / "out/b/spec.md").read_text() == "b"
    assert "'wrods' is not one of: humaneval," in run(b"a", format="wrods").output


def test_the_example_importer_in_the_docs_works(tmp_path):
    blocks = blocks_of(ROOT / "docs/suites.md")
    (example,) = [block.text for block in blocks if block.title == "formats/puzzles.py"]
    module = {}
    exec(example, module)
    tests = "def test_a(): pass\ndef test_b(): pass\n"
    source = tmp_path / "puzzles.jsonl"
    source.write_bytes(lines({"name": "one", "text": "Do it.", "answer": "", "tests": tests}))
    [folder] = write_drafts(list(module["read"](source, Options(split_tests=True))), tmp_path)
    assert (folder / "test_public.py").read_text() == "def test_b(): pass\n"
