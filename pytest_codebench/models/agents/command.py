"""An agent's command line, which `sh` runs in the workspace, and the files that it names."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError

PLACEHOLDERS = ("prompt", "prompt_file", "conversation", "model", "base_url", "project")

# `{prompt}`, but not the shell's own `${prompt}`.
_PLACEHOLDER = re.compile(rf"(?<!\$)\{{(?P<name>{'|'.join(PLACEHOLDERS)})\}}")
_PLACEHOLDER_OR_QUOTE = re.compile(rf"""{_PLACEHOLDER.pattern}|\\["'\\]|["']""")
_ASSIGNMENT = re.compile(r"\w+=.*", re.DOTALL)
_PLAIN_OPTION = re.compile(r"-[uBEIOsSex]+")
# First words that the shell knows by itself, so that there is no program to look for.
_SHELL_WORDS = re.compile(r"[({!:.].*|cd|exit|export|for|if|while|set|exec|trap|case|until|read")


class Located(NamedTuple):
    """A command that can be run from any folder."""

    command: str
    # Its program, its script and the other files that it names. A stored turn is keyed by their
    # contents, in this order.
    files: list[str]
    # None if the first word is the shell's own.
    program: str | None


def words(command: str) -> list[str]:
    """The command's words, from its program on: without any `NAME=VALUE` before that."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        found = list(lexer)
    except ValueError as error:
        raise CodebenchError(f"the agent's command cannot be read: {error}") from None
    while found and _ASSIGNMENT.fullmatch(found[0]):
        found.pop(0)
    return found


def search_path() -> str:
    """Where an agent's program is looked for: beside this interpreter, and then on `PATH`."""
    return os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])


def located(command: str, project: Path) -> Located:
    """Make the paths of a command's program and script absolute.

    The user writes `python agent.py` with the project in mind, but it is run in the workspace.
    """
    first, *arguments = [expanded(word, {"project": str(project)}) for word in words(command)]
    # By word of the command, the absolute path that is to stand for it.
    absolute: dict[str, str] = {}

    if "/" in first:
        absolute[first] = str(project / os.path.expanduser(first))
        program = shutil.which(absolute[first])
        is_shell_word = False
    else:
        program = shutil.which(first, path=search_path())
        is_shell_word = bool(_SHELL_WORDS.fullmatch(first))
    if program is None and not is_shell_word:
        raise CodebenchError(f"the agent's program {first!r} was not found, or is not executable")

    # The script may follow options of its interpreter's, as in `python -u agent.py`.
    after_options = list(dropwhile(_PLAIN_OPTION.fullmatch, arguments))
    if after_options:
        script = after_options[0]
        # `solution.py` means the workspace's, even if the project has a file of that name.
        if not script.startswith("solution.py") and os.path.isfile(project / script):
            absolute[script] = str(project / script)
    # `Program` must be able to find these words, and a placeholder is filled in only by the shell.
    for word in words(command):
        spelled_out = expanded(word, {"project": str(project)})
        if word != spelled_out and os.path.isfile(spelled_out):
            command = with_word_replaced(command, word, shlex.quote(spelled_out))
    for word, path in absolute.items():
        command = with_word_replaced(command, word, shlex.quote(path))

    files = [program] if program else []
    files += absolute.values()
    files += _files_named_by(arguments)
    return Located(command, list(dict.fromkeys(files)), program)


def expanded(text: str, values: dict[str, str]) -> str:
    """Fill in the placeholders that `values` has. The result must never be run as shell code."""
    return _PLACEHOLDER.sub(lambda found: values.get(found["name"], found[0]), text)


def variable_for(placeholder: str) -> str:
    """The name of the environment variable that holds a placeholder's value."""
    return f"CODEBENCH_{placeholder.upper()}"


def as_script(command: str) -> str:
    """Make each placeholder a variable, so that a prompt is never read as shell code.

    The variable must end up in double quotes, whichever quotes the placeholder stands in:

        run {prompt}         run "${CODEBENCH_PROMPT}"
        run "Do {prompt}"    run "Do ${CODEBENCH_PROMPT}"
        run 'Do {prompt}'    run 'Do '"${CODEBENCH_PROMPT}"''
    """
    open_quote = ""

    def rewrite(found: re.Match[str]) -> str:
        nonlocal open_quote
        if found["name"]:
            return _quoted_variable(variable_for(found["name"]), open_quote)
        open_quote = _open_quote_after(found[0], open_quote)
        return found[0]

    return _PLACEHOLDER_OR_QUOTE.sub(rewrite, command)


def with_word_replaced(command: str, word: str, replacement: str) -> str:
    """Replace the first place where `word` stands alone, in quotes or not."""
    pattern = rf"""(?<!\S)(["']?){re.escape(word)}\1(?![^\s;&|<>)])"""
    return re.sub(pattern, lambda _: replacement, command, count=1)


def _files_named_by(arguments: list[str]) -> Iterator[str]:
    """The files that are named by an absolute path, as an argument or as in `--config=PATH`."""
    for argument in arguments:
        _, _, value = argument.partition("=")
        for text in (argument, value):
            path = os.path.expanduser(text)
            if os.path.isabs(path) and os.path.isfile(path):
                yield path


def _quoted_variable(name: str, open_quote: str) -> str:
    variable = "${" + name + "}"
    if open_quote == '"':
        return variable
    if open_quote == "'":
        return f"'\"{variable}\"'"
    return f'"{variable}"'


def _open_quote_after(token: str, open_quote: str) -> str:
    """Which quote is open, if any, after a token that is a quote or a backslash and a character."""
    if open_quote == "'":
        # Within single quotes a backslash escapes nothing.
        return "" if token.endswith("'") else open_quote
    if token == open_quote:
        return ""
    if not open_quote and token in ('"', "'"):
        return token
    return open_quote
