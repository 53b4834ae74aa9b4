import sys

import pytest
from solution import Searcher, SearchError

TOOL = r"""
import os, sys
options, words, rest = {}, [], iter(sys.argv[1:])
for word in rest:
    if word == "--":
        words += rest
    elif word.startswith("--"):
        options.update([word.partition("=")[::2]])
    elif word.startswith("-") and word != "-":
        options.update(("-" + letter, "") for letter in word[1:])
    else:
        words.append(word)
fold = str.lower if "-i" in options else str
gap, out = "\0" if "-z" in options else ":", ""
for name in words[1:] or sorted(os.listdir()):
    if not os.path.exists(name):
        print(" cannot read", name, file=sys.stderr)
        sys.exit(2)
    for number, text in enumerate(open(name, "rb").read().decode().split("\n"), 1):
        if fold(words[0]) in fold(text):
            out += f"{name}{gap}{number}{gap}{text}\n"
if "--report" in options:
    open(options["--report"], "w").write(out)
sys.stdout.buffer.write(out.encode())
sys.exit(0 if out else 1)
"""


def searcher(root, files):
    for name, text in files.items():
        (root / name).write_bytes(text.encode())
    return Searcher([sys.executable, "-Xutf8", "-ISc", TOOL], root)


def test_names_and_texts_are_unchanged(tmp_path):
    found = searcher(
        tmp_path, {"z:1:é": " x:2\r\nX\n", "a\nb": "\n" * 11 + "x\x0c\u2028y", "other": "x"}
    ).search("x", iter(["z:1:é", "a\nb", "z:1:é"]))
    assert found == [("z:1:é", 1, " x:2\r"), ("a\nb", 12, "x\x0c\u2028y")]


def test_case(tmp_path):
    subject = searcher(tmp_path, {"a": "Hello"})
    assert subject.search("hello", ["a"], ignore_case=True) == [("a", 1, "Hello")]
    assert subject.search("hello", ["a"]) == []


def test_no_files(tmp_path):
    subject = searcher(tmp_path, {"a": "x"})
    assert subject.search("x", iter([])) == []
    with pytest.raises(ValueError):
        subject.search("", [])


def test_error(tmp_path):
    with pytest.raises(SearchError) as caught:
        searcher(tmp_path, {}).search("x", ["gone"])
    assert str(caught.value) == "cannot read gone"


def test_killed_tool_and_independence(tmp_path):
    command = [sys.executable, "-ISc", "import _signal; _signal.raise_signal(9)"]
    first = Searcher(command, tmp_path)
    command[2] = "pass"
    Searcher(command, tmp_path)
    with pytest.raises(SearchError):
        first.search("x", ["a"])


def test_old_interface_is_gone(solution):
    assert not hasattr(solution, "configure")
    assert not hasattr(solution, "search")
