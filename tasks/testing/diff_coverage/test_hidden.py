import difflib
import random

import pytest


def patch(*lines, name="b/a.py"):
    return "".join(
        f"{line}\n"
        for line in [
            "diff --git a/old b/new",
            "index 1a..2b 100644",
            "--- a/old",
            f"+++ {name}",
            *lines,
        ]
    )


def test_a_simple_change(solution):
    diff = patch("@@ -1,2 +1,4 @@", " a", "-b", "+c", "+d", "+e")
    assert solution.uncovered_changes(diff, {"a.py": {1: 0, 2: 0, 3: 0, 4: 7}}) == {
        "a.py": [(2, 3)]
    }


def test_a_one_line_hunk(solution):
    diff = patch("@@ -5 +5 @@", "-a", "+b", name="b/bin/run.py")
    assert solution.uncovered_changes(diff, {"bin/run.py": {5: 0}}) == {"bin/run.py": [(5, 5)]}


NEVER = {"a.py": dict.fromkeys(range(1, 40), 0)}


@pytest.mark.parametrize(
    ("lines", "ranges"),
    [
        (["@@ -1,2 +1,3 @@", "--- a/x", "+++ b/x", "+@@ -1 +9 @@", " +++ b/y"], [(1, 2)]),
        (
            [
                "@@ -3 +3,2 @@ def f(a=+9,1):",
                "-a",
                "\\ No newline at end of file",
                "+a",
                "+b",
                "\\ No newline at end of file",
            ],
            [(3, 4)],
        ),
        (["@@ -1,3 +1,5 @@", "", "+a", "", "+b", ""], [(2, 2), (4, 4)]),
        (["@@ -1,2 +1,4 @@", " a\x0c+b", "+c\rd\u2028e\r", " f\x85", "+"], [(2, 2), (4, 4)]),
        (
            [
                "@@ -2,2 +1,0 @@",
                "-a",
                "-b",
                "@@ -9,0 +8,2 @@",
                "+c",
                "+d",
                "@@ -20 +20 @@",
                "-e",
                "+f",
            ],
            [(8, 9), (20, 20)],
        ),
        (["@@ -1,2 +1,2 @@", "+a", "-b", "+c", "-d"], [(1, 2)]),
    ],
)
def test_hunks(solution, lines, ranges):
    assert solution.uncovered_changes(patch(*lines), NEVER) == {"a.py": ranges}


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("b/b/b.py", "b/b.py"),
        ("b/my file.py\t", "my file.py"),
        ("b/é.py", "é.py"),
        ('"b/caf\\303\\251.py"', "café.py"),
        ('"b/日 \\"x\\".py"\t', '日 "x".py'),
        ('"b/a\\\\n\\t\\a\\\\303.py"', "a\\n\t\a\\303.py"),
        ("b/my file.py", "my file.py"),
    ],
)
def test_names(solution, name, path):
    assert solution.uncovered_changes(patch("@@ -0,0 +1 @@", "+a", name=name), {path: {1: 0}}) == {
        path: [(1, 1)]
    }


def test_ranges(solution):
    marks = "+++++++++ ++ ++"
    hits = {2: 0, 5: 0, 7: 1, 9: 0, 11: 0, 15: 0}
    diff = patch("@@ -1,2 +1,15 @@", *(f"{mark}x" for mark in marks))
    assert solution.uncovered_changes(diff, {"a.py": hits}) == {
        "a.py": [(2, 5), (9, 9), (11, 11), (15, 15)]
    }


def test_several_files(solution):
    diff = (
        patch("@@ -0,0 +1 @@", "+a")
        + "diff --git a/x.png b/x.png\nBinary files a/x.png and b/x.png differ\n"
        + patch("@@ -1 +0,0 @@", "-a", name="/dev/null")
        + patch("@@ -1,0 +2 @@", "+a", name="b/b.py")
        + patch("@@ -0,0 +1 @@", "+a", name="b/unmeasured.py")
        + patch("@@ -0,0 +1 @@", "+a", name="b/tested.py")
    )
    coverage = {"a.py": {1: 0}, "b.py": {1: 0, 2: 0}, "tested.py": {1: 1}}
    assert solution.uncovered_changes(diff, coverage) == {"a.py": [(1, 1)], "b.py": [(2, 2)]}
    assert solution.uncovered_changes("", coverage) == {}


@pytest.mark.parametrize(
    "diff",
    [
        patch("@@ -1,2 +1,3 @@", " a", "+b"),
        patch("@@ -1,2 +1 @@", "-a", "+b"),
        patch("@@ -1 +1 @@", name="b/unmeasured.py"),
        patch("@@ -1 +1,2 @@", "+a", "@@ -5 +6 @@", "-b", "+c"),
        patch("@@ -1 +1 @@") + patch(),
    ],
    ids=range(5),
)
def test_a_short_hunk(solution, diff):
    with pytest.raises(ValueError):
        solution.uncovered_changes(diff, NEVER)


def edit(old, new, before, after, context=0):
    text = f"diff --git a/{old} b/{new}\n"
    if old != new:
        text += f"similarity index 90%\nrename from {old}\nrename to {new}\n"
    lines = difflib.unified_diff(before, after, f"a/{old}", f"b/{new}", n=context, lineterm="")
    return text + "".join(f"{line}\n" for line in lines)


def test_lines_are_followed_through_commits(solution):
    rng = random.Random(6)
    for _ in range(100):
        files, commits = {name: [f"old{n}" for n in range(6)] for name in ("x", "a/y", "b/z")}, []
        for commit in range(3):
            names = rng.sample(["x", "a/y", "b/z", "w"], 3) if rng.random() < 0.5 else list(files)
            text, following = "", {}
            for (old, before), new in zip(files.items(), names, strict=True):
                after = list(before)
                for n in range(rng.randrange(4)):
                    at = rng.randint(0, len(after))
                    after[at : at + rng.randrange(2)] = [f"new{commit}.{n}"] * rng.randrange(2)
                if (old, before) != (new, after):
                    text += edit(old, new, before, after, rng.randrange(3))
                following[new] = after
            files = following
            commits.append(text)
        coverage = {name: dict.fromkeys(range(1, 30), 0) for name in ("x", "a/y", "b/z", "w")}
        result = solution.uncovered_changes(commits, coverage)
        assert result.keys() <= files.keys()
        for name, lines in files.items():
            found = [n for first, last in result.get(name, []) for n in range(first, last + 1)]
            assert found == [n for n, line in enumerate(lines, 1) if line.startswith("new")]


def test_a_deleted_file_and_a_quoted_rename(solution):
    commits = [
        edit("x", "x", ["k"], ["k", "new"]) + edit("y", "y", ["k"], ["new", "k"]),
        "diff --git a/x b/x\ndeleted file mode 100644\n--- a/x\n+++ /dev/null\n"
        "@@ -1,2 +0,0 @@\n-k\n-new\n"
        'diff --git a/y "b/\\303\\251"\nsimilarity index 100%\n'
        'rename from y\nrename to "\\303\\251"\n',
    ]
    coverage = {name: {1: 0, 2: 0} for name in "xyé"}
    assert solution.uncovered_changes(commits, coverage) == {"é": [(1, 1)]}
