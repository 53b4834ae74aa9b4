"""The table `[metadata]` of task.toml: what is kept, and that it is no part of a task's digest."""

import json
import subprocess
import sys

import pytest

from pytest_codebench.suite.discovery import load_task

TASK = {
    "spec.md": "Write `double(n)`.",
    "reference.py": "def double(n):\n    return n * 2\n",
    "cases_hidden.jsonl": '{"args": [3], "expected": 6}\n',
}
EVERY_KIND = """\
[metadata]
level = "hard"
points = 0
weight = 0.5
reviewed = false
added = 2026-03-01
topics = ["maths", 7, 2026-03-01T10:00:00Z]
"""
KEPT = {
    "level": "hard",
    "points": 0,
    "weight": 0.5,
    "reviewed": False,
    "added": "2026-03-01",
    "topics": ["maths", 7, "2026-03-01T10:00:00+00:00"],
}
PRELUDE = 'prelude = """\nx = [\n[metadata]\n] # "\n"""\n'


def test_list_shows_it(tmp_path, write, codebench):
    write(tmp_path / "a", TASK | {"task.toml": EVERY_KIND})
    write(tmp_path / "b", TASK)
    header, a, b, _ = [line.split() for line in codebench("list", tmp_path).output.splitlines()]
    assert header == ["ID", "CHECKS", *KEPT]
    assert a[2:7] == ["hard", "0", "0.5", "false", "2026-03-01"]
    assert b[2:] == ["-"] * len(KEPT)
    assert json.loads(codebench("list", tmp_path / "a", "--json").output)["metadata"] == KEPT


def test_an_accent_is_one_value_however_it_was_saved(tmp_path, write):
    write(tmp_path, TASK | {"task.toml": '[metadata]\nlevel = ["tre\\u0300s", "tr\\u00e8s"]\n'})
    assert load_task(tmp_path).metadata == {"level": ["tr\u00e8s", "tr\u00e8s"]}


def test_runs_from_before_and_after_an_edit_can_be_merged(tmp_path, write, codebench):
    def run(model, settings):
        write(tmp_path / "tasks/a", TASK | {"task.toml": settings})
        write(tmp_path / model, {"a.py": TASK["reference.py"]})
        options = [f"--codebench-model={model}", f"--codebench-report={model}.json", "-n0"]
        options.append("--codebench-checks=hidden")
        subprocess.run(
            [sys.executable, "-m", "pytest", "tasks", *options], cwd=tmp_path, check=True
        )
        return tmp_path / f"{model}.json"

    before = run("old", 'category = "x"\n[metadata]\nlevel = "easy"\n')
    after = run("new", f'category = "x"\n\n{EVERY_KIND}')
    result = codebench("merge", tmp_path / "both.json", before, after)
    assert result.exit_code == 0
    assert "differ in their tasks' metadata" in result.output
    assert json.loads((tmp_path / "both.json").read_text())["tasks"]["a"]["metadata"] == KEPT


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, EVERY_KIND),
        (None, "\ufeff# Ours.\n[metadata]\n"),
        ('id = "a"\n', f'id = "a"\n\n\n# Ours.\n{EVERY_KIND}\n# old = 1'),
        ('id = "a"\n', 'metadata.level = [\n1, # ]\n]\nid = "a"\n'),
        ('id = "a"\n', 'id = "a"\n"metadata" = {level = "]"}\n'),
        ('\ufeffid = "a"\r\n', '\ufeffid = "a"\r\n\r\n[ metadata ] # Ours.\r\nlevel = 1\r\n'),
        (
            'id = "a"\n\n# Slow.\n[limits]\ncpu_seconds = 9\n',
            "id = \"a\"\n\n[metadata]\nby = '''\n[x]\n'''\n\n# Slow.\n[limits]\ncpu_seconds = 9\n",
        ),
        (PRELUDE, f"{PRELUDE}\n{EVERY_KIND}"),
    ],
)
def test_adding_it_keeps_the_digest_and_the_key_of_stored_grades(tmp_path, write, before, after):
    def keys(settings):
        if settings is not None:
            (tmp_path / "task.toml").write_bytes(settings.encode())
        task = load_task(write(tmp_path, TASK))
        return task.digest, task.cache_key

    assert keys(before) == keys(after)


def test_a_setting_beside_it_still_changes_the_digest(tmp_path, write):
    settings = [
        f"{EVERY_KIND}[limits]\ncpu_seconds = 8",
        f"{EVERY_KIND}[limits]\ncpu_seconds = 9",
        PRELUDE,
        PRELUDE.replace('# "', "# 1"),
    ]
    digests = {load_task(write(tmp_path, TASK | {"task.toml": each})).digest for each in settings}
    assert len(digests) == len(settings)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("[metadata.source]\nurl = 'x'", "'source' in [metadata] holds a table"),
        ("[metadata]\nby = [{name = 'x'}]", "'by' in [metadata] holds a table"),
        ("[metadata]\ngrid = [[1]]", "a list within a list"),
        ("[metadata]\nweight = nan", "'weight' in [metadata] is nan"),
        (f"[metadata]\nsize = {2**64}", "over 64 bits"),
        ("[metadata]\n'' = 1", "is blank"),
        ("metadata = 'hard'", "must be one table"),
        ("[[metadata]]\nlevel = 1", "must be one table"),
        ("difficulty = 3", "`difficulty`; a key of your own belongs in the table [metadata]"),
        ("[Metadata]\nlevel = 3", "did you mean `metadata`?"),
        ("[limits]\ncategory = 'web'", "move `category` above the first table"),
    ],
)
def test_what_cannot_be_kept_is_refused(tmp_path, write, codebench, settings, words):
    result = codebench("list", write(tmp_path, TASK | {"task.toml": settings}))
    assert result.exit_code == 2
    assert "task.toml" in result.output
    assert words in result.output


def test_a_setting_that_has_slipped_into_it_is_pointed_out(tmp_path, write, codebench):
    write(tmp_path, TASK | {"task.toml": "[metadata]\nlicense = 'MIT'\ntolerance = 0.1"})
    output = codebench("list", tmp_path).output
    assert "`tolerance` stands in [metadata], where it sets nothing" in output
    assert "`license` stands" not in output
