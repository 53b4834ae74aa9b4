"""Checks what can be checked of a block without running it."""

import ast
import importlib
import json
import re
import shlex
import tomllib

import click
import yaml

from pytest_codebench.cli import main

from .pages import ROOT, Block, commands_of

RUN = ("sh", "console", "python")
_PARSERS = {
    "json": json.loads,
    "jsonl": lambda text: [json.loads(line) for line in text.splitlines()],
    "python": ast.parse,
    "toml": tomllib.loads,
    "yaml": yaml.safe_load,
}
# These are only shown, or written to a file. `output` is compared with what was last printed.
_OTHERS = ("csv", "diff", "html", "jinja", "latex", "markdown", "md", "output", "tex", "text")
_LOOKS_LIKE_A_COMMAND = r"(?m)^(\$ |(pytest|codebench|python|pip|make|git) \S)"


def check_block(block: Block, config) -> None:
    """Raise if the block is of no known kind, does not parse, or names what does not exist."""
    known = sorted({*RUN, *_PARSERS, *_OTHERS})
    assert block.language in known, f"{block.place}: fence the block, as one of {known}"
    if block.language in _PARSERS:
        try:
            _PARSERS[block.language](block.text)
        except Exception as error:
            raise AssertionError(f"{block.place}: {error}") from None

    if block.language == "python":
        _check_imports(block)
    elif block.language in RUN and block.not_run:
        for command in commands_of(block):
            _check_options(command.text, block.place, config)
    elif block.language == "text" and not block.title and not block.not_run:
        assert not re.search(_LOOKS_LIKE_A_COMMAND, block.text), (
            f"{block.place}: make this an sh block, or put `<!-- not run: WHY -->` above it"
        )


def _check_imports(block: Block) -> None:
    for node in ast.walk(ast.parse(block.text)):
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("pytest_codebench"):
            module = importlib.import_module(node.module)
            for alias in node.names:
                assert hasattr(module, alias.name), f"{block.place}: there is no {alias.name}"


def _check_options(command: str, place: str, config) -> None:
    """Of a command of ours, pytest or a script in benchmarks/, every option must exist."""
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars="|&;")
    lexer.whitespace_split = True
    words = list(lexer)
    while words and re.match(r"\w+=", words[0]):
        del words[0]
    end = next((at for at, word in enumerate(words) if word in ("|", "&&", "&", ";")), len(words))
    options = [word.partition("=")[0] for word in words[:end] if word.startswith("--")]

    match words:
        case ["pytest", *_]:
            unknown = [option for option in options if not is_pytest_option(option, config)]
        case ["codebench", name, *_]:
            subcommand = main.get_command(click.Context(main), name)
            assert subcommand, f"{place}: there is no command {name}"
            known = {spelling for param in subcommand.params for spelling in param.opts}
            unknown = [option for option in options if option not in {*known, "--help"}]
        case ["python", script, *_] if script.startswith("benchmarks/"):
            assert (ROOT / script).exists(), f"{place}: there is no {script}"
            source = (ROOT / script).read_text()
            unknown = [option for option in options if f'"{option}"' not in source]
        case _:
            unknown = []
    assert not unknown, f"{place}: there is no option {unknown[0]}"


def is_pytest_option(option: str, config) -> bool:
    try:
        config.getoption(option)
    except ValueError:
        return False
    return True
