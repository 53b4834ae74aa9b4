"""Guess which of a task's names a file or folder was meant to have.

For example, `hidden_tests.py` and `test_hiden.py.txt` were both meant as `test_hidden.py`. The
guess is only used to tell the task's author, in `mistakes`. A misnamed file is never read.
"""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from pytest_codebench.suite.names import FILES, FOLDERS

# By a file's right extension, those that it is given by mistake. Any other, such as `.bak`,
# shows that the file was put aside on purpose.
_EXTENSIONS = {
    "md": {"md", "markdown", "mdx", "rst", "txt", "rtf", "doc", "docx"},
    "py": {"py", "txt", "ipynb"},
    "patch": {"patch", "diff", "txt"},
    "jsonl": {"jsonl", "json", "ndjson", "txt", "csv"},
    "toml": {"toml", "tml", "yaml", "yml", "json", "txt"},
}
# The keys have lost a final `s`, as every word has by the time it is looked up.
_SYNONYMS = {
    "specification": "spec",
    "ref": "reference",
    "exploit": "security",
    "vulnerability": "security",
    "vulnerabilitie": "security",
    "repository": "repo",
    "testcase": "case",
}
# Words that say nothing of a file's role, as in `hidden_tests.py` and `starter_code copy.py`.
_FILLERS = {"test", "copy", "code", "solution"}
# `test` joined to a word of six letters or more, as in `testhidden` and `hiddentest`.
_JOINED_TEST = re.compile("^tests?(?=.{6})|(?<=.{6})test$")
_LEAST_SIMILARITY = 0.85
_MOST_LETTERS_APART = 2


def meant_file(name: str) -> str | None:
    """The one of `FILES` that `name` is, or is a misspelling of."""
    stem, *suffixes = [part.strip() for part in name.rstrip(". ").split(".")]
    extensions = {suffix.lower() for suffix in suffixes}
    for right in FILES:
        right_stem, _, right_extension = right.partition(".")
        if extensions <= _EXTENSIONS[right_extension] and _is_alike(stem, right_stem):
            return right
    return None


def meant_folder(name: str) -> str | None:
    """The one of `FOLDERS` that `name` is, or is a misspelling of."""
    for right in FOLDERS:
        if _is_alike(name, right):
            return right
    return None


def _is_alike(stem: str, right_stem: str) -> bool:
    """Whether they differ only in case, punctuation, number, the order of words, or by a typo."""
    # A leading underscore is a usual way to switch a file off.
    if stem.startswith("_"):
        return False
    given, right = _normalized(stem), _normalized(right_stem)
    if abs(len(given) - len(right)) > _MOST_LETTERS_APART:
        return False
    is_transposed = given[0] == right[0] and sorted(given) == sorted(right)
    return is_transposed or SequenceMatcher(None, given, right).ratio() >= _LEAST_SIMILARITY


@lru_cache(256)
def _normalized(stem: str) -> str:
    """The words of a name that tell its role, in one spelling: `security` for `TestExploits`."""
    words = []
    for word in re.findall("[a-z]+", stem.lower()):
        word = _JOINED_TEST.sub("", word.removesuffix("s"))
        if word in _FILLERS:
            continue
        word = _SYNONYMS.get(word, word)
        if word not in words:
            words.append(word)
    return "".join(sorted(words, key=lambda word: word != "case"))
