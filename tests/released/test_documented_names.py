"""Every name that the release documented exists, and some test uses it."""

import re
import tomllib
from pathlib import Path

import pytest

import pytest_codebench

HERE = Path(__file__).parent
DOCUMENTED = tomllib.loads((HERE / "documented.toml").read_text())


@pytest.fixture(scope="module")
def tests():
    """The text of each Python file of the tests."""
    return [path.read_text(errors="replace") for path in HERE.parent.rglob("*.py")]


def missing(names, text):
    """Those of the names that are no whole word of the text."""
    words = set(re.findall(r"[\w-]+", text))
    return [name for name in names if name not in words]


def test_options(pytestconfig, tests):
    options = [f"--codebench-{name}" for name in DOCUMENTED["options"]]
    for option in options:
        # This raises for an option that pytest does not know.
        pytestconfig.getoption(option)
    assert missing(options, "\n".join(tests)) == []


@pytest.mark.parametrize("command", DOCUMENTED["commands"])
def test_commands_and_their_options(command, codebench, tests):
    options = DOCUMENTED["commands"][command]
    result = codebench(command, "--help")
    assert result.exit_code == 0
    assert missing(options, result.output) == []

    # A short option is another spelling of a long one.
    long_options = [option for option in options if option.startswith("--")]
    tests_of_command = [text for text in tests if f'"{command}"' in text]
    assert tests_of_command
    assert missing(long_options, "\n".join(tests_of_command)) == []


@pytest.mark.parametrize("hook", DOCUMENTED["hooks"])
def test_hooks(hook, pytestconfig, tests):
    assert set(DOCUMENTED["hooks"][hook]) <= set(getattr(pytestconfig.hook, hook).spec.argnames)
    assert any(f"def {hook}(" in text for text in tests)


def test_public_names(tests):
    names = DOCUMENTED["public_names"]
    assert set(names) <= set(pytest_codebench.__all__)
    assert all(getattr(pytest_codebench, name) for name in names)
    assert missing(names, "\n".join(tests)) == []


def test_the_example_tasks_use_every_key_of_task_toml():
    """An unknown key is an error, so grading the examples shows that each key is known."""
    # `[repository]` needs a URL, so test_options.py makes that task as it runs.
    used = {"repository", "repository.url", "repository.commit"}
    for path in (HERE / "examples").rglob("task.toml"):
        used |= keys(tomllib.loads(path.read_text()))
    assert used == set(DOCUMENTED["task_keys"])


def keys(table):
    """A table's keys, with those of the tables in it as `outer.inner`."""
    found = set(table)
    for outer, value in table.items():
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, dict):
                found |= {f"{outer}.{key}" for key in inner}
    return found
