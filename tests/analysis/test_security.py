import pytest

from pytest_codebench.analysis.security import scan


def test_gives_rule_severity_cwe_and_line():
    (finding,) = scan("def run(text):\n    pass\n    return eval(text)\n")
    assert (finding.tool, finding.rule, finding.severity) == ("bandit", "B307", "medium")
    assert (finding.cwe, finding.line) == (78, 3)


@pytest.mark.parametrize("comment", ["# nosec", "# nosec B605", "# noqa"])
def test_comments_turn_nothing_off(comment):
    findings = scan(f"import os\nos.system(input())  {comment}\n")
    assert [(f.rule, f.severity) for f in findings] == [("B605", "high")]


def test_one_program_leaves_nothing_for_the_next():
    assert scan("from os import system as run\nrun(input())\n")
    assert scan("run(input())\n") == []


def test_rules_that_read_the_whole_file_run():
    assert [f.rule for f in scan("x = 1  # \u202e\n")] == ["B613"]


@pytest.mark.parametrize("start", ["\ufeff", "# coding: latin-1 \u00e9\n", "# d\u00e9j\u00e0\r\n"])
def test_files_as_saved(start):
    assert [f.rule for f in scan(start + "eval(input())\r\n")] == ["B307"]


@pytest.mark.parametrize(
    "code",
    [
        "def broken(:\n",
        "x = " + "+".join(["a"] * 2000),
        "x = " + "+".join(["a"] * 100_000),
        "x = " + "[" * 5000 + "]" * 5000,
        "x = 1\n" * 200_000,
        "x = '\0'",
        "x = '\ud800'",
        "# coding: unicode_escape\n# \\neval(input())\n",
        "# coding: rot13\nx = 1\n",
    ],
    ids=lambda code: ascii(code[:20]) + str(len(code)),
)
def test_what_cannot_be_scanned_is_never_clean(code):
    assert [(f.rule, f.severity) for f in scan(code)] == [("unscannable", "high")]
