"""The issues that a user has given, so that a spec can quote the one that its commit closes."""

import re
from pathlib import Path

import msgspec

from pytest_codebench.decoding import plain_line_ends, read_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.rows import read_rows

_MAX_FILE_MB = 256
_TEXT_SUFFIXES = (".md", ".txt")
_MENTION = re.compile(r"(?:#|\bgh-|/issues/|:(?:issue|gh):`)(\d{1,9})\b", re.IGNORECASE)


class _Issue(msgspec.Struct):
    """As `gh issue list --json number,title,body` and GitHub's API write it."""

    number: int
    title: str = ""
    body: str | None = None


def read_issues(path: Path) -> dict[int, str]:
    """By number, each one's text: from a JSON or JSON Lines file, or a folder of `NUMBER.md`."""
    if path.is_dir():
        files = [each for each in sorted(path.iterdir()) if each.suffix.lower() in _TEXT_SUFFIXES]
        issues = {int(file.stem): read_text(file) for file in files if file.stem.isdecimal()}
        if not issues:
            raise CodebenchError(f"{path} holds no issue: name each file by its number, as 12.md")
        return issues

    issues = {}
    for line, row in read_rows(path, max_mb=_MAX_FILE_MB):
        try:
            issue = msgspec.convert(row, _Issue, strict=False)
        except msgspec.ValidationError as error:
            raise CodebenchError(f"{path}:{line}: {error}") from None
        issues[issue.number] = plain_line_ends(f"{issue.title}\n\n{issue.body or ''}")
    return issues


def linked(text: str, issues: dict[int, str]) -> dict[int, str]:
    """Those that the text mentions, as in `Fixes #12`."""
    return {
        number: issues[number] for number in map(int, _MENTION.findall(text)) if number in issues
    }
