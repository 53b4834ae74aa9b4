"""An agent's settings: the table `[tool.codebench.agents.NAME]`, and the command line."""

import os
import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.command import words
from pytest_codebench.models.options import Options
from pytest_codebench.models.settings import Positive, Seconds, read_tables

_WRITTEN_KEY = re.compile(r"""\b([A-Z_]*(?:KEY|TOKEN|SECRET))=["']?[\w-]{20}""")


class AgentSettings(Struct, frozen=True, forbid_unknown_fields=True):
    command: str
    # Each is NAME, to pass a variable on, or NAME=VALUE.
    env: list[str] = []
    # None leaves the network open, unless the agent is given a model.
    hosts: list[str] | None = None
    read: list[str] = []
    timeout: Seconds = 900.0
    concurrency: Positive = 2


def read_agent(
    text: str, options: Options, project: Path, *, may_be_named: bool = False
) -> tuple[str, AgentSettings]:
    """The name and settings of a command, or of the table that `text` names."""
    named = re.fullmatch(r"([\w.-]+)=(.*)", text, re.DOTALL) if may_be_named else None
    name, text = (named[1], named[2].strip()) if named else ("", text.strip())
    table = read_tables(project, "agents", AgentSettings).get(text)
    agent = table or AgentSettings(text)
    if not (program := words(agent.command)):
        raise CodebenchError("the agent has no command; write agent:COMMAND")
    if key := _WRITTEN_KEY.search(" ".join([agent.command, *options.agent_env])):
        raise CodebenchError(
            f"commands are reported, so export {key[1]} and give only its name to "
            "--codebench-agent-env"
        )
    hosts = agent.hosts
    if options.agent_hosts:
        hosts = [*(hosts or ()), *(host for host in options.agent_hosts if host != "none")]
    read = [project / os.path.expanduser(path) for path in agent.read]
    read += [Path(path).expanduser().absolute() for path in options.agent_read]
    if missing := [path for path in read if not path.exists()]:
        raise CodebenchError(f"{missing[0]}, which the agent is to read, does not exist")
    settings = replace(
        agent,
        env=[*agent.env, *options.agent_env],
        hosts=hosts,
        read=list(map(str, read)),
        timeout=options.agent_timeout or agent.timeout,
        concurrency=options.concurrency or agent.concurrency,
    )
    return name or (text if table else re.sub(r"[:=+]", "-", Path(program[0]).name)), settings
