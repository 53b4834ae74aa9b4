"""Write a commit's spec from the fullest text at hand. It never quotes the change itself."""

import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from pytest_codebench.mining import issues
from pytest_codebench.mining.history import Change
from pytest_codebench.mining.new_names import needed_names
from pytest_codebench.records import Message
from pytest_codebench.text import shorten

Ask = Callable[[list[Message]], str]

# Lines of a commit message that say nothing about the change, such as `Signed-off-by:`.
_TRAILER = re.compile(
    r"(?im)^(?:[\w-]+-by|change-id):.*\n?|^\(cherry picked from .*\n?|^Merge pull request #.*\n?"
)
_CHANGELOG = re.compile(
    r"(?i)(.*/)?((change_?log|changes|history|news|release[-_]?notes|whats[-_]?new)(\.\w+)?"
    r"|(changelog(\.d)?|changes|news(fragments)?|releasenotes|releases|whats[-_]?new)/.*)"
)
_HEADING = re.compile(r"\s*([-=~^#]{3,}|#+ .*|(version )?v?\d+\.\d.{0,30}|unreleased)\s*", re.I)
_MOST_CHANGELOG_LINES = 60
_DIFF_CHARS = 40_000
# A spec leaks the change if it holds a line of it that has at least so many tokens.
_LEAKING_TOKENS = 6
# Lines that a spec may well repeat: they are the interface, or are only words.
_NO_SECRET = re.compile(r"\s*((async )?def |class |import |from |#|@|[rfb]?[\"']|raise \w+\([\"'])")
_TRIES = 2
_INSTRUCTION = """\
Below are a commit's description, its change to the code, and its tests. Write the issue that \
someone could have filed before this commit: what is wrong or missing, and how the program should \
behave. A developer who sees only your text and the old code must be able to pass the tests, so \
give every name, signature and message that they rely on. Do not describe how the change is made, \
and quote none of its code. Reply with the issue's text alone."""


class Spec(NamedTuple):
    text: str
    warnings: list[str]


def write_spec(change: Change, known_issues: dict[int, str], ask: Ask | None) -> Spec:
    message = _TRAILER.sub("", change.message).strip()
    entry = _changelog_entry(change)
    linked = issues.linked(f"{change.message}\n{entry}", known_issues)
    parts = [message]
    if entry and _tokens(entry) not in _tokens(message):
        parts.append(f"From the changelog:\n\n{entry}")
    parts += [f"Issue #{number}: {text.strip()}" for number, text in linked.items()]
    text = "\n\n".join(filter(None, parts))

    warnings = []
    if ask and (written := _by_a_model(change, text, ask)):
        text = written
    elif ask:
        warnings.append("the model's spec was empty or quoted the change, so it is not used")
    if "\n" not in text:
        warnings.append("its spec is one line, which seldom says all that the tests expect")

    code = {name: change.after[name] for name in change.code if name in change.after}
    tests = {name: change.after[name] for name in change.tests}
    if names := needed_names(change.before, code=code, tests=tests):
        text += "\n\nThe tests use these new names:\n\n" + "\n".join(f"- {each}" for each in names)
    return Spec(f"{text}\n", warnings)


def _changelog_entry(change: Change) -> str:
    lines = []
    for name in change.code:
        if _CHANGELOG.fullmatch(name) and not name.endswith(".py"):
            lines += [line for line in change.added_lines(name) if not _HEADING.fullmatch(line)]
    return textwrap.dedent("\n".join(lines[:_MOST_CHANGELOG_LINES])).strip()


def _by_a_model(change: Change, known: str, ask: Ask) -> str | None:
    """None if the model gives nothing, or keeps quoting the change."""
    code, tests = (
        shorten(change.patch(names).decode(errors="replace"), _DIFF_CHARS)
        for names in (change.code, change.tests)
    )
    parts = [_INSTRUCTION, "# Description", known, "# Change", code, "# Tests", tests]
    messages = [Message("user", "\n\n".join(parts))]
    for _ in range(_TRIES):
        reply = ask(messages).strip()
        leaked = _leaked_line(change, reply)
        if leaked is None:
            return reply or None
        complaint = f"That gives away this line of the change. Write it again without:\n\n{leaked}"
        messages = [*messages, Message("assistant", reply), Message("user", complaint)]
    return None


def _leaked_line(change: Change, spec: str) -> str | None:
    """A line of code that the commit adds and the spec repeats, however it is spaced."""
    said = _tokens(spec)
    for name in change.code:
        for line in change.added_lines(name) if name.endswith(".py") else []:
            # The value of a `return` gives as much away as the statement does.
            tokens = _tokens(line.strip().removeprefix("return "))
            is_code = re.search(r"[=(\[+*/%<>-]", line) and not _NO_SECRET.match(line)
            if is_code and len(tokens.split()) >= _LEAKING_TOKENS and tokens in said:
                return line.strip()
    return None


def _tokens(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+|[^\w\s`]", text.lstrip("-* "))) + " "
