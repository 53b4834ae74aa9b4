import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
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


NAMES = [
    "a",
    "A",
    "a ",
    " ",
    "\na",
    "a\n",
    "\r\n",
    "1",
    "a:1:",
    "-",
    "--",
    "-i",
    "*",
    "é",
    "e\u0301",
]
NAMES += ["\ufeffa", ".a", "a\\b", "'a b'", "\u2028"]
PATTERNS = ["x", "X", " ", " x ", "-", "--", "-i", "-z", ".", "[x", "\\", "é", "É", "\r", "0", "$x"]


def matches(files, pattern, names, fold=str):
    return [
        (name, number, line)
        for name in dict.fromkeys(names)
        for number, line in enumerate(files[name].split("\n"), 1)
        if fold(pattern) in fold(line)
    ]


@pytest.mark.parametrize("pattern", PATTERNS, ids=ascii)
def test_every_pattern_in_every_file(tmp_path, pattern):
    text = "\n".join([*PATTERNS, f"\t{pattern}:1:\x0b\x85\u2028\r", pattern, pattern])
    files, start = dict.fromkeys(NAMES, text), PATTERNS.index(pattern)
    names = NAMES[start:] + NAMES[::-1]
    assert searcher(tmp_path, files).search(pattern, names) == matches(files, pattern, names)
    assert names == NAMES[start:] + NAMES[::-1]


@settings(max_examples=4)
@given(rng=st.randoms(use_true_random=True))
def test_searches_in_a_row(tmp_path_factory, rng):
    root, names = tmp_path_factory.mktemp("case"), rng.choices(NAMES, k=6)
    subject, pattern = searcher(root, {}), rng.choice("xÉ")
    for ignore_case in True, False, False:
        files = {name: "".join(rng.choices([*PATTERNS, *"\n" * 9], k=30)) for name in names}
        searcher(root, files)
        found = subject.search(pattern, tuple(names), ignore_case=ignore_case)
        assert found == matches(files, pattern, names, str.lower if ignore_case else str)


def test_one_start_for_many_files(tmp_path):
    files = {f"{n:0100}": "x" for n in range(1100)} | {"big": "x" * 70_000 + "\nx" * 11_000}
    searcher(tmp_path, files)
    counting = "open('starts', 'a', buffering=1).write('start\\n')\n" + TOOL
    here = os.getcwd()
    found = Searcher([sys.executable, "-Xutf8", "-ISc", counting], tmp_path).search(
        "x", iter(files)
    )
    is_right = found == matches(files, "x", files)
    assert is_right
    assert ((tmp_path / "starts").read_text(), os.getcwd()) == ("start\n", here)


@pytest.mark.parametrize("ending", ["exit 0", "exit 1", "exit 2", "exit 3", "exit 255", "kill $$"])
@pytest.mark.parametrize("noise", ["", "\n\t é\r\n  b\r" + "c" * 70_000 + " \r\n"], ids=len)
def test_endings(tmp_path, ending, noise):
    output = "" if ending == "exit 1" else r"a\0001\000x\n"
    tool = ["sh", "-c", f"printf '{output}'; printf %s \"$0\" >&2; {ending}", noise]
    (tmp_path / "a").write_text("x" if output else "")
    subject, before = Searcher(tool, tmp_path), list(tool)
    if ending in ("exit 0", "exit 1"):
        assert subject.search("x", ["a"]) == ([("a", 1, "x")] if output else [])
    else:
        with pytest.raises(SearchError) as caught:
            subject.search("x", ["a"])
        is_right = str(caught.value) == noise.strip()
        assert is_right
    assert tool == before


def test_missing_file_among_others(tmp_path):
    subject = searcher(tmp_path, {"a": "x"})
    with pytest.raises(SearchError):
        subject.search("x", ["a", "gone"])
    with pytest.raises(ValueError):
        subject.search("", ["a"])


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


@pytest.mark.parametrize("pattern", ["e\u0301", "x" * 100_000 + "é"], ids=len)
def test_patterns_and_texts_are_passed_exactly(tmp_path, pattern):
    text = "\n".join(["é", "e\u0301", "x" * 100_000, "x" * 100_000 + "é"])
    files = dict.fromkeys(["\U00020000", "[a]", "%41#?"], text)
    assert searcher(tmp_path, files).search(pattern, list(files)) == matches(files, pattern, files)
