import subprocess
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench.answers.extraction.reply import extract
from pytest_codebench.answers.patch.writing import make_patch, replay

OLD = "import os\n\n\ndef f():\n    return 1\n\n\ndef g():\n    return 1\n"
NEW = OLD.replace("def f():\n    return 1", "def f():\n    return 2")
HUNK = " def f():\n-    return 1\n+    return 2\n"
EDIT = "<<<<<<< SEARCH\ndef f():\n    return 1\n=======\ndef f():\n    return 2\n>>>>>>> REPLACE\n"
FILES = {"pkg/a.py": OLD, "README.md": "Hi\n"}


def applied(folder, files, patch):
    """The files after git itself has applied the patch."""
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    subprocess.run(["git", "apply", "-"], cwd=folder, input=patch.encode(), check=True)
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in paths}


@pytest.fixture
def repository(make_task):
    def make(files=FILES):
        return make_task({"reference.patch": ""} | {f"repo/{n}": t for n, t in files.items()})

    return make


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "reply",
    [
        f"```diff\n--- a/pkg/a.py\n+++ b/pkg/a.py\n@@ -4,2 +4,2 @@\n{HUNK}```",
        f"```diff\n--- pkg/a.py\n+++ pkg/a.py\n@@ -40,7 +41,9 @@\n{HUNK}\n```\n- It is fixed.",
        f"```\n--- a/pkg/a.py\n+++ b/pkg/a.py\n@@ ... @@\n{HUNK[1:]}```",
        f"In `pkg/a.py`:\n```diff\n@@ -4,2 +4,2 @@\n{HUNK}```",
        f"So:\ndiff --git a/pkg/a.py b/pkg/a.py\n--- a/pkg/a.py\n+++ b/pkg/a.py\n@@\n{HUNK}\nDone.",
        f"--- a/pkg/a.py\n+++ b/pkg/a.py\n@@ -4,2 +4,2 @@\n{HUNK}\nChanges:\n- f returns 2\n",
        f"pkg/a.py\n{EDIT}",
        f"pkg/a.py\n```python\n{EDIT}```",
        f"```python\npkg/a.py\n{EDIT}```",
        "1. Edit pkg/a.py\n\n" + indent(f"```python\n{EDIT}```", "   "),
        "- pkg/a.py\n" + indent(EDIT, "\t"),
        indent(f"pkg/a.py\n{EDIT}", "> "),
        indent(f"pkg/a.py\n```python\n{EDIT}```", "> "),
        "1. Apply:\n" + indent(f"--- a/pkg/a.py\n+++ b/pkg/a.py\n@@\n{HUNK}", "    "),
        f"pkg/a.py\n{EDIT}Once more:\npkg/a.py\n{EDIT}pkg/a.py\n{EDIT[:40]}",
        f"pkg/a.py\n```diff\n@@\n{HUNK}```\npkg/a.py\n```diff\n@@\n{HUNK[:-5]}",
        f"pkg/a.py\n```python\n{NEW}```\npkg/a.py\n```python\n{NEW[:30]}",
        f"pkg/a.py\n```python\n{NEW}\n**Why:** it was wrong.",
        f"<seed:think>pkg/a.py\n{EDIT.replace('2', '3')}</seed:think>pkg/a.py\n{EDIT}</s>",
        f"**pkg/a.py**\n\n```python\n{NEW}```\nRun:\n```bash\npytest\n```",
        f"```python\n# file: pkg/a.py\n{NEW}```",
        f'```python title="pkg/a.py"\n{NEW}```',
        f"pkg/a.py\n```python\n{NEW}```\nUse `pkg/a.py` like this:\n```python\nprint(f())\n```",
    ],
)
def test_every_form_becomes_the_same_patch(repository, tmp_path, reply, ending):
    files = FILES | {"pkg/a.py": OLD.replace("\n", ending)}
    patch = extract(repository(files), reply).code
    assert patch.startswith("diff --git a/pkg/a.py b/pkg/a.py\n")
    assert applied(tmp_path, files, patch) == FILES | {"pkg/a.py": NEW.replace("\n", ending)}


def test_files_are_made_deleted_and_renamed(repository, tmp_path):
    reply = """```diff
--- /dev/null
+++ b/pkg/new.py
@@ -0,0 +1 @@
+x = 1
--- a/README.md
+++ /dev/null
@@ -1 +0,0 @@
-Hi
diff --git a/pkg/a.py b/pkg/b.py
rename from pkg/a.py
rename to pkg/b.py
```"""
    patch = extract(repository(), reply).code
    assert applied(tmp_path, FILES, patch) == {"pkg/new.py": "x = 1\n", "pkg/b.py": OLD}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (f"pkg/a.py\n{EDIT.replace('1', '7')}", "does not hold the lines"),
        ("pkg/a.py\n" + EDIT.replace("def f():\n", ""), "2 times"),
        (f"pkg/b.py\n{EDIT}", "not a text file"),
        (f"pkg/a.py\n{EDIT[:-16]}", "not closed"),
        ("../a.py\n```python\nx = 1\n```", "outside the repository"),
        ("--- /dev/null\n+++ /etc/a.py\n@@ -0,0 +1 @@\n+x\n", "outside the repository"),
        ("--- /dev/null\n+++ b/.git/config\n@@ -0,0 +1 @@\n+x\n", "outside the repository"),
    ],
)
def test_edits_that_do_not_fit_fail_the_patch(repository, reply, cause):
    answer = extract(repository(), reply)
    assert answer[:2] == (None, "patch")
    assert cause in answer.detail


def test_code_that_names_no_file_is_no_answer(repository):
    assert extract(repository(), f"```python\n{NEW}```").reason == "no_code"


def test_a_later_reply_edits_the_earlier_one_or_starts_again(repository, tmp_path):
    first = extract(repository(), f"pkg/a.py\n{EDIT}").code
    further = "pkg/a.py\n" + EDIT.replace("2", "3").replace("1", "2")
    afresh = "pkg/a.py\n" + EDIT.replace("2", "3")
    for reply in (further, afresh):
        patch = extract(repository(), reply, first).code
        assert applied(tmp_path, FILES, patch)["pkg/a.py"] == NEW.replace("2", "3")


LINES = ["a\n", "b\n", "\n", "-- a\n", "++ b\n", "\x0c", "c", "\\ d\n", "e\r\n"]
TREES = st.dictionaries(
    st.sampled_from(["a.py", "b/a.py", 'odd "na\u00efve" name']),
    st.lists(st.sampled_from(LINES), max_size=8).map("".join),
)


@settings(max_examples=60)
@given(old=TREES, new=TREES)
def test_git_and_we_read_our_patches_alike(tmp_path_factory, old, new):
    patch = make_patch(old, new)
    assert replay(old, patch) == new
    if old != new:
        assert applied(tmp_path_factory.mktemp("tree"), old, patch) == new
