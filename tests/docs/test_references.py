"""docs/commands.md and docs/api.md list all that the package offers, and nothing else."""

import inspect
import re
import subprocess
import sys

import click
import pytest

import pytest_codebench
from pytest_codebench import hookspecs, records, rewards
from pytest_codebench.cli import main
from pytest_codebench.suite.task import Task as InnerTask

from .pages import ROOT

CONTEXT = click.Context(main)
COMMANDS = {name: main.get_command(CONTEXT, name) for name in main.list_commands(CONTEXT)}


def sections(page, heading):
    """By the group in the pattern `heading`, the text up to the next heading."""
    text = re.sub(r"(?s)```.*?```", "", (ROOT / "docs" / page).read_text())
    return dict(re.findall(rf"(?ms)^#+ {heading}\n(.*?)(?=^#|\Z)", text))


def rows(text):
    """By each name or option in the first column of the text's tables, its whole row."""
    found = {}
    for row, first_cell in re.findall(r"(?m)^(\| (`.*?) \| .*)$", text):
        found |= dict.fromkeys(re.findall(r"`([\w-]+)", first_cell), row)
    return found


def public_names():
    """Each public function, class, method and hook, by the name of its section."""
    names = {name: getattr(pytest_codebench, name) for name in pytest_codebench.__all__}
    names |= {name: getattr(rewards, name) for name in rewards.__all__}
    names |= {name: hook for name, hook in vars(hookspecs).items() if name.startswith("pytest_")}
    for owner in pytest_codebench.Grader, pytest_codebench.Task:
        for name in vars(owner).keys() - dir(InnerTask):
            if not name.startswith("_"):
                names[f"{owner.__name__}.{name}"] = getattr(owner, name)
    return names


def test_every_pytest_option_is_listed(tmp_path):
    help_text = subprocess.check_output([sys.executable, "-m", "pytest", "-h"], cwd=tmp_path)
    options = re.findall(r"(?m)^  (--codebench-[\w-]+)", help_text.decode())
    listed = rows((ROOT / "docs/commands.md").read_text())
    assert {name for name in listed if name.startswith("--codebench-")} == set(options)


def test_every_command_is_listed():
    assert sections("commands.md", r"codebench (\w+)").keys() == COMMANDS.keys()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_its_options_with_their_defaults_and_choices(name):
    listed = rows(sections("commands.md", r"codebench (\w+)")[name])
    options = [param for param in COMMANDS[name].params if isinstance(param, click.Option)]
    spellings = {each for option in options for each in option.opts + option.secondary_opts}
    assert listed.keys() == spellings

    for option in options:
        row = re.sub(r"(?<=\d),(?=\d)", "", listed[option.opts[0]])
        values = [*getattr(option.type, "choices", ())]
        if type(option.default) in (int, float, str):
            values.append(option.default)
        for value in values:
            assert re.search(rf"(?<![\w.]){re.escape(str(value))}(?!\w|\.\d)", row), (value, row)


def test_every_public_name_is_listed():
    assert sections("api.md", r"`([\w.]+)`").keys() == public_names().keys()


@pytest.mark.parametrize("name", sorted(public_names()))
def test_a_public_name_has_its_signature_or_its_fields(name):
    value = public_names()[name]
    text = sections("api.md", r"`([\w.]+)`")[name]
    if inspect.isroutine(value) or name == "Grader":
        parameters = [
            each.replace(annotation=each.empty)
            for each in inspect.signature(value).parameters.values()
            if each.name != "self"
        ]
        assert f"`{name}{inspect.Signature(parameters)}`" in text
    elif issubclass(value, records.Record):
        assert rows(text).keys() == set(value.__struct_fields__)
    else:
        assert text.strip()
