"""Start an agent's command in a turn's folder: its variables, its hosts and what it may read."""

import os
import sys
import threading
from functools import partial
from pathlib import Path

from pytest_codebench.models.agents import presets
from pytest_codebench.models.agents.command import as_script, expanded, variable_for
from pytest_codebench.models.agents.environment import Environment
from pytest_codebench.models.agents.gateway import Gateway
from pytest_codebench.models.agents.program import PYTHON_VARIABLE, Program
from pytest_codebench.models.agents.settings import Agent, AgentSettings
from pytest_codebench.models.agents.workspace import CONVERSATION
from pytest_codebench.sandbox.host.agent import Ending, run_agent
from pytest_codebench.sandbox.host.agent_proxy import Hosts
from pytest_codebench.sandbox.messages import SHARED_MEMORY_FOLDER, AgentLaunch
from pytest_codebench.suite.trees import write_tree

_CERTIFICATES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
# The variables that every agent gets from this process.
_INHERITED = ("LD_LIBRARY_PATH", *_CERTIFICATES, *PROXIES)

# Paths within a turn's temporary folder. Codex wants a home that does not lie in `TMPDIR`.
WORKSPACE = "work"
_TEMPORARY = "tmp/files"
_HOME = "tmp/home"
_PROMPT_FILE = "tmp/prompt.md"

# Linux allows one argument 128 KiB.
_LONGEST_ARGUMENT_BYTES = 120_000


class Starter:
    """Runs one agent's command, once for each turn. The provider's threads call it."""

    def __init__(
        self,
        agent: Agent,
        program: Program,
        *,
        placeholders: dict[str, str],
        variables: dict[str, str],
        hidden: list[str],
    ) -> None:
        """`placeholders` are those that are the same in every turn. `variables` are the user's."""
        self._agent = agent.settings
        self._preset = agent.preset
        self._program = program
        self._placeholders = placeholders
        self._given_variables = variables
        self._hidden = hidden
        self._hosts = _hosts_of(agent.settings, placeholders)
        # Setting this ends the agents that are running.
        self.stop = threading.Event()

    def run(
        self, root: Path, prompt: str, environment: Environment, gateway: Gateway | None
    ) -> Ending:
        """Run the agent to its end. `root` holds its workspace and its environment already."""
        for folder in (_TEMPORARY, _HOME, SHARED_MEMORY_FOLDER):
            (root / folder).mkdir(parents=True)
        (root / _PROMPT_FILE).write_text(prompt, encoding="utf-8")
        if self._preset:
            files = self._preset.home_files
            write_tree(str(root / _HOME), {name: text.encode() for name, text in files.items()})

        certificates = [os.environ[name] for name in _CERTIFICATES if os.environ.get(name)]
        launch = AgentLaunch(
            script=as_script(self._program.command),
            root=str(root),
            stdin=str(root / _PROMPT_FILE),
            read=self._program.readable,
            hidden=[*self._hidden, *environment.hidden],
            granted=[*environment.granted, *certificates],
            rules=environment.rules,
        )

        def must_stop() -> bool:
            return self.stop.is_set() or (gateway is not None and gateway.caps.must_end())

        return run_agent(
            launch,
            partial(self._variables, root, prompt, environment, gateway),
            hosts=self._hosts,
            service=gateway.serve if gateway else None,
            seconds=self._agent.timeout,
            must_stop=must_stop,
        )

    def _variables(
        self,
        root: Path,
        prompt: str,
        environment: Environment,
        gateway: Gateway | None,
        gateway_port: int,
    ) -> dict[str, str]:
        """The agent's variables. Those that the user gave come last, and so win."""
        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        variables |= {
            "PATH": _path(environment),
            "VIRTUAL_ENV": str(environment.folder),
            "HOME": str(root / _HOME),
            "TMPDIR": str(root / _TEMPORARY),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            PYTHON_VARIABLE: environment.python_for_program,
            **environment.variables,
        }
        placeholders = self._placeholders | {
            "prompt": _as_argument(prompt, root / _PROMPT_FILE),
            "prompt_file": str(root / _PROMPT_FILE),
            "conversation": str(root / WORKSPACE / CONVERSATION),
        }
        for_presets = {presets.TEMPORARY: str(root / _TEMPORARY)}
        if gateway:
            variables |= gateway.variables(gateway_port)
            placeholders["base_url"] = gateway.url(gateway_port)
            for_presets[presets.ORIGIN] = gateway.origin(gateway_port)
            for_presets[presets.PASSWORD] = gateway.password

        for placeholder, value in placeholders.items():
            variables[variable_for(placeholder)] = value
        for name, value in (self._preset.variables if self._preset else {}).items():
            variables[name] = for_presets.get(value) or expanded(value, placeholders)
        for name, value in self._given_variables.items():
            variables[name] = expanded(value, placeholders)
        return variables


def _hosts_of(agent: AgentSettings, placeholders: dict[str, str]) -> Hosts | None:
    """What the agent may reach besides the gateway. None is the whole network."""
    if agent.has_whole_network:
        return None
    base_url = placeholders["base_url"]
    uses_base_url = any("{base_url}" in text for text in (agent.command, *agent.env))
    if agent.hosts is None and "model" not in placeholders and uses_base_url and base_url:
        return Hosts([base_url])
    return Hosts(agent.hosts or [])


def _path(environment: Environment) -> str:
    """The task's programs, and then the user's, but for those of our virtual environment."""
    folders = os.get_exec_path()
    if sys.prefix != sys.base_prefix:
        folders = [each for each in folders if each != os.path.dirname(sys.executable)]
    return os.pathsep.join([str(environment.folder / "bin"), *folders])


def _as_argument(prompt: str, prompt_file: Path) -> str:
    """The prompt or, if no argument can hold it, a pointer to its file."""
    if len(prompt.encode()) < _LONGEST_ARGUMENT_BYTES and "\0" not in prompt:
        return prompt
    return f"Do what {prompt_file} says."
