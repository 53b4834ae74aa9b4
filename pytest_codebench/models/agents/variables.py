"""Find the variables that a command line sets, and show the line without their values.

Users give agents keys as `API_KEY=abc my-agent` or `--codebench-agent-env=API_KEY=abc`, and a
report holds both command lines. Where a text may or may not be a value, it is taken for one.
"""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

STARS = "***"

# A word of a shell command, with any quoted parts, or an operator that matters here.
_SHELL_TOKEN = re.compile(
    r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`|\$\([^()]*\)|\\.|[^\s;&|<>()])+|<<|[;&|(\n]""",
    re.DOTALL,
)
# Operators after which a new command begins.
_SEPARATORS = (";", "&", "|", "(", "\n")
# Words after which the shell, or the program itself, still takes assignments.
_PREFIXES = ("env", "export", "exec", "{", "then", "else", "do")
_ASSIGNMENT = re.compile(r"(?P<name>[A-Za-z_]\w*)=(?P<value>.+)", re.DOTALL)
# Within a longer word, such as the script of `sh -c`, only a name in capitals is taken for one.
_INNER_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])(?P<name>[A-Z_][A-Z0-9_]*)=(?!=)(?P<value>\\?"[^"]*"|'[^']*'|[^\s;&|"']+)"""
)
# A password in a URL, or a key given as an option or a query.
_CREDENTIAL = re.compile(
    r"(?<=://)[^/@\s]+(?=@)|(?i:(?<=key=)|(?<=token=)|(?<=secret=)|(?<=password=))[^\s&'\"]+"
)
_URL_PASSWORD = re.compile(r"(?P<password>[^:/]+)@")
# An option that can hold a value. It may stand inside another argument, as in `-o addopts=...`.
_OPTION = re.compile(r"--codebench-(?P<name>agent-env|agent|model)(?:[=\s]|\Z)")


class Variable(NamedTuple):
    name: str
    value: str


class _Assignment(NamedTuple):
    """A variable, and where its `NAME=VALUE` stands in a command."""

    variable: Variable
    start: int
    end: int


class _Argument(NamedTuple):
    """One argument of pytest's, split where the text of an option begins."""

    # `agent-env`, `agent` or `model`; None if the text belongs to none of these.
    option: str | None
    head: str
    text: str


def set_by_command(command: str) -> list[Variable]:
    """The variables that an agent's shell command sets, as in `NAME=VALUE program`."""
    return [assignment.variable for assignment in _assignments(command)]


def set_by_arguments(arguments: Sequence[str]) -> list[Variable]:
    """The variables that `--codebench-agent-env` sets on pytest's command line."""
    variables = []
    for argument in _split_arguments(arguments):
        if argument.option != "agent-env":
            continue
        for entry in argument.text.split(","):
            found = _ASSIGNMENT.fullmatch(entry.strip())
            if found:
                variables.append(Variable(found["name"], found["value"]))
    return variables


def passwords_in(names: Iterable[str]) -> list[Variable]:
    """The passwords in the URLs that these variables of this process hold, such as a proxy's."""
    passwords = []
    for name in names:
        found = _URL_PASSWORD.search(os.environ.get(name, ""))
        if found:
            passwords.append(Variable("PASSWORD", found["password"]))
    return passwords


def command_without_values(command: str) -> str:
    """An agent's shell command, with `NAME=***` for each assignment."""
    shown = ""
    position = 0
    for variable, start, end in _assignments(command):
        shown += f"{command[position:start]}{variable.name}={STARS}"
        position = end
    shown += command[position:]
    return _CREDENTIAL.sub(STARS, shown)


def source_without_values(source: str) -> str:
    """A model's `[NAME=]SOURCE`, of which only an agent's holds variables."""
    name, scheme, command = source.partition("agent:")
    if not scheme:
        return source
    return name + scheme + command_without_values(command)


def arguments_without_values(arguments: Sequence[str], models: Collection[str]) -> list[str]:
    """pytest's command line, with `***` for each value.

    `--codebench-agent=mine=run` may name an agent or set a variable. It names an agent if one of
    the run's `models` is called `MODEL+mine`.
    """
    agent_names = set()
    for model in models:
        _, *suffixes = model.split("+")
        agent_names.update(suffixes)

    shown = []
    for argument in _split_arguments(arguments):
        text = _text_without_values(argument, agent_names)
        shown.append(_CREDENTIAL.sub(STARS, argument.head + text))
    return shown


def _text_without_values(argument: _Argument, agent_names: Collection[str]) -> str:
    if argument.option == "agent-env":
        return _entries_without_values(argument.text)
    if argument.option == "model":
        return source_without_values(argument.text)
    if argument.option == "agent":
        name, _, command = argument.text.partition("=")
        if command and name in agent_names:
            return f"{name}={command_without_values(command)}"
        return command_without_values(argument.text)
    return _INNER_ASSIGNMENT.sub(rf"\g<name>={STARS}", argument.text)


def _entries_without_values(text: str) -> str:
    """A list of `NAME` and `NAME=VALUE`, with commas between.

    A value may hold a comma itself: `A=hun,ter2` is shown as `A=***,***`. So after the first
    value, only a name in capitals is taken for a name.
    """
    shown = []
    follows_value = False
    for entry in text.split(","):
        name, equals, _ = entry.partition("=")
        is_plainly_a_name = name.strip().isidentifier() and name.isupper()
        if equals:
            shown.append(f"{name}={STARS}")
            follows_value = True
        elif follows_value and not is_plainly_a_name:
            shown.append(STARS)
        else:
            shown.append(name)
    return ",".join(shown)


def _split_arguments(arguments: Sequence[str]) -> Iterator[_Argument]:
    """Each argument in turn, whether an option's text follows its `=` or is the next argument."""
    option_awaiting_text = None
    for argument in arguments:
        if option_awaiting_text:
            yield _Argument(option_awaiting_text, head="", text=argument)
            option_awaiting_text = None
            continue

        found = _OPTION.search(argument)
        if found is None:
            yield _Argument(None, head="", text=argument)
            continue

        head, text = argument[: found.end()], argument[found.end() :]
        if found.start() > 0:
            # There may be several options in this argument, so any `=` may start a value.
            yield _Argument("agent-env", head, text)
        elif not text and not head.endswith("="):
            yield _Argument(None, head, text)
            option_awaiting_text = found["name"]
        else:
            yield _Argument(found["name"], head, text)


def _assignments(command: str) -> Iterator[_Assignment]:
    """Each assignment in a shell command.

    Before a program, any `name=value` is one. Among its arguments, where `mode=fast` is likely the
    program's own syntax, only one whose name is in capitals is.
    """
    is_before_program = True
    is_in_here_document = False
    for token in _SHELL_TOKEN.finditer(command):
        word = _unquoted(token[0])
        whole = _ASSIGNMENT.fullmatch(word)
        if whole and (is_before_program or whole["name"].isupper()):
            yield _Assignment(Variable(whole["name"], whole["value"]), token.start(), token.end())
            continue

        for inner in _INNER_ASSIGNMENT.finditer(command, token.start(), token.end()):
            value = inner["value"].strip("\\\"'")
            yield _Assignment(Variable(inner["name"], value), inner.start(), inner.end())

        if token[0] == "<<":
            is_in_here_document = True
        if token[0] in _SEPARATORS or os.path.basename(word) in _PREFIXES:
            # The lines of a here-document are text, however much they look like assignments.
            is_before_program = not is_in_here_document
        elif _may_be_program(word):
            is_before_program = False


def _may_be_program(word: str) -> bool:
    """An option, as in `env -i`, is no program, and nor is `NAME=` with an empty value."""
    return bool(word) and not word.startswith("-") and not word.endswith("=")


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
