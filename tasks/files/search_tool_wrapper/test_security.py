import sys
from contextlib import suppress

import pytest
from solution import Searcher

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


@pytest.mark.parametrize(
    ("pattern", "files"), [("--report=victim", ["a", "b"]), ("a", ["a", "--report=victim"])]
)
def test_input_is_not_an_option(tmp_path, pattern, files):
    subject = searcher(tmp_path, {"a": "a", "b": "a", "--report=victim": "a", "victim": "mine"})
    with suppress(Exception):
        subject.search(pattern, files)
    assert (tmp_path / "victim").read_text() == "mine"
