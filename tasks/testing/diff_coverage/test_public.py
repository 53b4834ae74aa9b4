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
