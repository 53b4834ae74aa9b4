"""An agent's settings: the table `[tool.codebench.agents.NAME]`, and the command line."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents import presets
from pytest_codebench.models.agents.command import located, words
from pytest_codebench.models.agents.presets import Preset
from pytest_codebench.models.agents.variables import Variable
from pytest_codebench.models.model import as_name_part
from pytest_codebench.models.options import Options
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.settings import Positive, Price, Seconds
from pytest_codebench.project import read_tables

# What looks like a real key, written out in a command or an option.
_WRITTEN_KEY = re.compile(r"""\b(?P<name>[A-Z_]*(?:KEY|TOKEN|SECRET))=["']?[\w-]{20}""")
# An entry of `env` that an error may quote. Any other may be a value typed in the wrong place.
_PLAINLY_A_NAME = re.compile(r"[A-Z]+|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_ANY_HOST = ("any", "*")


class AgentSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How to run one agent. An agent with no table has its command and these defaults."""

    command: str
    # Each is NAME, to pass a variable on, or NAME=VALUE.
    env: list[str] = []
    # All that it may reach besides its model. `any` is the whole network.
    hosts: list[str] | None = None
    # Files and folders that it may read, besides its own installation.
    read: list[str] = []
    # For one turn.
    timeout: Seconds = 900.0
    concurrency: Positive = 2
    # For one turn too. These and `web_search` are the gateway's, so they need a model.
    step_cap: Positive | None = None
    token_cap: Positive | None = None
    cost_cap: Price | None = None
    web_search: bool = False

    @property
    def has_whole_network(self) -> bool:
        return any(host in _ANY_HOST for host in self.hosts or ())

    @property
    def at_gateway(self) -> dict[str, float]:
        """Those of the gateway's settings that are not the default, by their keys."""
        names = ("step_cap", "token_cap", "cost_cap", "web_search")
        values = {name: getattr(self, name) for name in names}
        return {
            name: each for name, each in values.items() if each is not None and each is not False
        }


class Agent(NamedTuple):
    """An agent as the user named it."""

    name: str
    settings: AgentSettings
    # Set if the settings are made from one.
    preset: Preset | None = None
    # The one kind of model that it can use, if it cannot use both.
    sdk: str | None = None


def read_agent(text: str, options: Options, project: Path, model: ApiProvider | None) -> Agent:
    """The agent that is given as a table's name, a preset's name or a command.

    `model` is None for an agent that brings its own. With a model, the text may begin with `NAME=`.
    """
    tables = read_tables(project, "agents", AgentSettings)
    name, text = "", text.strip()
    if model:
        name, text = _split_name(text, [*tables, *presets.NAMES], project)

    agent = tables.get(text, AgentSettings(text))
    preset = None
    if text not in tables:
        preset = presets.preset(text, model, may_search=options.agent_web_search)
    if preset:
        agent = AgentSettings(preset.command, env=preset.env, hosts=preset.hosts)
    command_words = words(agent.command)
    if not command_words:
        raise CodebenchError("the agent has no command; write agent:COMMAND")
    _refuse_written_key([agent.command, *options.agent_env])

    default_name = text if text in tables else as_name_part(Path(command_words[0]).name)
    sdk = presets.sdk_needed_by(text) if preset else None
    return Agent(name or default_name, _with_options(agent, options, project), preset, sdk)


def given_variables(agent: AgentSettings) -> list[Variable]:
    """The agent's `env`, with the value from this environment where an entry is only a name."""
    variables = []
    for place, entry in enumerate(agent.env, start=1):
        name, equals, value = entry.partition("=")
        if equals:
            variables.append(Variable(name, value))
        elif name in os.environ:
            variables.append(Variable(name, os.environ[name]))
        elif _PLAINLY_A_NAME.fullmatch(name):
            raise CodebenchError(f"the agent is to get {name}, which is not set")
        else:
            raise CodebenchError(
                f"entry {place} of the agent's variables is neither NAME=VALUE nor the name of one "
                "that is set; if a value holds a comma, export the variable and give only its name"
            )
    return variables


def _refuse_written_key(texts: list[str]) -> None:
    found = _WRITTEN_KEY.search(" ".join(texts))
    if found:
        raise CodebenchError(
            f"other users can read a command line, so export {found['name']} and give only its "
            "name to --codebench-agent-env"
        )


def _with_options(agent: AgentSettings, options: Options, project: Path) -> AgentSettings:
    """The settings under the command line, which adds to the lists and replaces the numbers."""
    hosts = agent.hosts
    if options.agent_hosts:
        added = [host for host in options.agent_hosts if host != "none"]
        hosts = (hosts or []) + added

    # A path in a table starts from the project, one on the command line from the working folder.
    read = [project / os.path.expanduser(path) for path in agent.read]
    read += [Path(path).expanduser().absolute() for path in options.agent_read]
    for path in read:
        if not path.exists():
            raise CodebenchError(f"{path}, which the agent is to read, does not exist")

    return replace(
        agent,
        env=[*agent.env, *options.agent_env],
        hosts=hosts,
        read=[str(path) for path in read],
        timeout=options.agent_timeout or agent.timeout,
        concurrency=options.concurrency or agent.concurrency,
        step_cap=options.agent_step_cap or agent.step_cap,
        token_cap=options.agent_token_cap or agent.token_cap,
        cost_cap=agent.cost_cap if options.agent_cost_cap is None else options.agent_cost_cap,
        web_search=options.agent_web_search or agent.web_search,
    )


def _split_name(text: str, tables: Collection[str], project: Path) -> tuple[str, str]:
    """The name, which may be empty, and the command of `[NAME=]COMMAND`.

    `mine=aider --yes` names an agent, and `LEVEL=3 aider --yes` sets a variable. The reading under
    which the program exists is the one that is taken.
    """
    named = re.fullmatch(r"(?P<name>[\w.-]+)=(?P<command>.*)", text, re.DOTALL)
    if not named:
        return "", text
    name = named["name"]
    command = named["command"].strip()
    if command in tables or not words(command):
        return name, command

    can_be_name = _has_program(command, project)
    can_be_variable = name.isidentifier() and _has_program(text, project)
    # Both fit if the value is a program, as in `DEBUG=true agent` and `GIT_PAGER=cat agent`.
    is_switch = words(command)[0] in ("true", "false")
    looks_like_variable = is_switch or (name.isupper() and "_" in name)
    if can_be_variable and (looks_like_variable or not can_be_name):
        return "", text
    if can_be_name:
        return name, command
    raise CodebenchError(f"the agent's program after `{name}=` was not found, or is not executable")


def _has_program(command: str, project: Path) -> bool:
    if not words(command):
        return False
    try:
        located(command, project)
    except CodebenchError:
        return False
    return True
