"""Run one turn of an agent, and make a reply of it.

Each turn starts in a new workspace that holds the last answer, and keeps nothing else. So a turn
can be stored like a chat model's reply, and a run can go on from any of them.
"""

from __future__ import annotations

import hashlib
import logging
import os
import re
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.command import (
    as_script,
    expanded,
    located,
    needed_to_run,
    search_path,
    variable_for,
)
from pytest_codebench.models.agents.masking import Mask
from pytest_codebench.models.agents.settings import AgentSettings, given_variables
from pytest_codebench.models.agents.variables import passwords_in, set_by_command
from pytest_codebench.models.agents.workspace import CONVERSATION, BadWorkspace, Workspace
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.provider import Provider, Reply, Request, Unavailable
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.messages import AgentLaunch
from pytest_codebench.text import shorten

# Every run imports this module. Only one with an agent needs these, which bring in HTTP and TLS,
# so each is imported where it is used.
if TYPE_CHECKING:
    from pytest_codebench.models.agents.gateway import Gateway
    from pytest_codebench.sandbox.host.agent import Ending

logger = logging.getLogger(__name__)

# The variables whose values a stored turn does not depend on, so that a new key costs nothing.
# Masking has a wider pattern. This one is part of the store's keys, and so cannot change.
_CREDENTIAL_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|AUTH", re.IGNORECASE)

_CERTIFICATES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
# The variables that every agent gets from this process.
_INHERITED = ("LD_LIBRARY_PATH", *_CERTIFICATES, *_PROXIES)

# Paths within a turn's temporary folder.
_WORKSPACE = "work"
_TEMPORARY = "tmp"
_HOME = "tmp/home"
_SHARED_MEMORY = "shm"
_PROMPT_FILE = "tmp/prompt.md"

# Linux allows one argument 128 KiB.
_LONGEST_ARGUMENT_BYTES = 120_000
_LONGEST_QUOTED_LINE = 200
_MOST_HOSTS_WARNED_OF = 5


class AgentProvider(Provider):
    """The provider of `agent:COMMAND` and of `--codebench-agent`. A `Client`'s threads call it."""

    def __init__(
        self,
        agent: AgentSettings,
        settings: ModelSettings,
        *,
        model: ApiProvider | None,
        project: Path,
        hidden: list[str],
        warn: Callable[[str], None],
    ) -> None:
        """`model` is None for an agent that brings its own. `hidden` is what it may never read."""
        from pytest_codebench.sandbox.host.agent_proxy import Hosts

        self._agent = agent
        self._model = model
        self._hidden = hidden
        self._warn = warn

        self._command, files = located(agent.command, project)
        self._file_digests = [_digest(path) for path in files]
        certificates = [os.environ[name] for name in _CERTIFICATES if os.environ.get(name)]
        self._readable = [*needed_to_run(files), *agent.read, *certificates]

        # An agent that brings its own model and lists no hosts has the whole network.
        self._hosts: Hosts | None = None
        if agent.hosts is not None or model is not None:
            self._hosts = Hosts(agent.hosts or [])

        # The placeholders that are the same in every turn.
        self._placeholders = {"project": str(project), "base_url": settings.base_url or ""}
        if model:
            self._placeholders["model"] = model.model
        elif "{model}" in agent.command:
            raise CodebenchError("`{model}` needs a model: give the command to --codebench-agent")

        given = given_variables(agent)
        self._given_variables = dict(given)
        # Every variable whose value must not be written anywhere.
        self.variables = [*given, *set_by_command(agent.command), *passwords_in(_PROXIES)]
        self._mask = Mask(self.variables)

        self.identity = {
            "agent": agent.command,
            "hosts": agent.hosts,
            "timeout": agent.timeout,
            "env": sorted(self._given_variables),
        }
        if model:
            for name in ("api", "base_url", "model"):
                self.identity[name] = model.identity[name]

        self.concurrency = agent.concurrency
        self.retries = 0
        self._stop = threading.Event()
        self._slots = threading.Semaphore(agent.concurrency)

    def context(self, request: Request) -> object:
        """What else a turn depends on. These parts and their order make the store's keys."""
        plain_variables = {
            name: value
            for name, value in self._given_variables.items()
            if not _CREDENTIAL_NAME.search(name)
        }
        return (
            # Not a dict, so that `streamed_key` reads one file at a time.
            Workspace(request).files,
            plain_variables,
            self._file_digests,
            self._agent.read,
            self._placeholders["base_url"],
        )

    def reply(self, request: Request) -> Reply:
        with self._slots:
            root = Path(os.path.realpath(tempfile.mkdtemp(prefix="codebench-agent-")))
            try:
                return self._take_turn(request, root)
            finally:
                scratch.remove(str(root))

    def to_store(self, reply: Reply) -> Reply:
        if not reply.answer:
            return reply
        return replace(reply, answer=self._mask.seal(reply.answer))

    def from_store(self, reply: Reply, request: Request) -> Reply | None:
        if reply.answer:
            answer = self._mask.unseal(reply.answer)
            if answer is None:
                logger.debug("a stored answer holds a value that has changed, and is not used")
                return None
            return replace(reply, answer=answer)

        # Version 0.1.0 stored a turn in which the model had refused every request.
        if self._model and not reply.is_checked and reply.output_tokens == 0:
            return None
        return reply

    def close(self) -> None:
        """End the agents, and wait until their workspaces are gone."""
        self._stop.set()
        for _ in range(self.concurrency):
            self._slots.acquire()
        self._slots.release(self.concurrency)

    def _take_turn(self, request: Request, root: Path) -> Reply:
        """Lay the workspace down in the empty folder `root`, run the agent, and take its answer."""
        assert request.task
        for folder in (_WORKSPACE, _HOME, _SHARED_MEMORY):
            (root / folder).mkdir(parents=True)
        from pytest_codebench.models.agents.gateway import Gateway

        workspace = Workspace(request)
        workspace.write(root / _WORKSPACE)
        prompt = request.messages[-1].content
        (root / _PROMPT_FILE).write_text(prompt, encoding="utf-8")

        gateway = Gateway(self._model) if self._model else None
        logger.debug(
            "starting an agent on %r sample %d in %s", request.task.id, request.sample, root
        )
        ending = self._run_command(root, prompt, gateway)
        if self._stop.is_set():
            raise Unavailable("the run was stopped")

        reply = self._read_reply(request, workspace, root, ending)
        if gateway:
            self._add_usage(reply, gateway)
            self._add_provider_fault(reply, gateway, ending)
        self._add_ending(reply, ending)
        self._warn_about_network(ending)
        logger.debug(
            "the agent on %r sample %d ended: finish %r, an answer of %d characters",
            request.task.id,
            request.sample,
            reply.finish,
            len(reply.answer or ""),
        )
        return reply

    def _run_command(self, root: Path, prompt: str, gateway: Gateway | None) -> Ending:
        from pytest_codebench.sandbox.host.agent import run_agent

        launch = AgentLaunch(
            script=as_script(self._command),
            root=str(root),
            stdin=str(root / _PROMPT_FILE),
            read=self._readable,
            hidden=self._hidden,
        )
        return run_agent(
            launch,
            partial(self._environment, root, prompt, gateway),
            hosts=self._hosts,
            service=gateway.serve if gateway else None,
            seconds=self._agent.timeout,
            stop=self._stop,
        )

    def _environment(
        self, root: Path, prompt: str, gateway: Gateway | None, gateway_port: int
    ) -> dict[str, str]:
        """The agent's variables. Those that the user gave come last, and so win."""
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {
            "PATH": search_path(),
            "HOME": str(root / _HOME),
            "TMPDIR": str(root / _TEMPORARY),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        placeholders = self._placeholders | {
            "prompt": _as_argument(prompt, root / _PROMPT_FILE),
            "prompt_file": str(root / _PROMPT_FILE),
            "conversation": str(root / _WORKSPACE / CONVERSATION),
        }
        if gateway:
            environment |= gateway.variables(gateway_port)
            placeholders["base_url"] = gateway.url(gateway_port)

        for placeholder, value in placeholders.items():
            environment[variable_for(placeholder)] = value
        for name, value in self._given_variables.items():
            environment[name] = expanded(value, placeholders)
        return environment

    def _read_reply(
        self, request: Request, workspace: Workspace, root: Path, ending: Ending
    ) -> Reply:
        """The masked transcript, with the answer that the workspace holds."""
        reply = Reply(ending.transcript, flags=[] if ending.is_offline else ["open_network"])
        try:
            reply.answer = workspace.answer(root / _WORKSPACE)
        except (BadWorkspace, OSError) as error:
            reply.text += f"\n[The workspace was refused: {error}]"
            reply.finish = "patch"
        spec = request.shown.get("spec.md", "")
        reply.text = self._mask.hide(reply.text, spec, reply.answer or "")
        return reply

    def _add_usage(self, reply: Reply, gateway: Gateway) -> None:
        """Give the reply its tokens if all are known, and else an estimate for the caps."""
        have_all_come = gateway.wait(self._stop)
        spent = gateway.spent()
        if have_all_come and not spent.is_estimate:
            reply.input_tokens = spent.input_tokens
            reply.output_tokens = spent.output_tokens
        else:
            reply.estimate = spent._replace(is_estimate=True)

    def _add_provider_fault(self, reply: Reply, gateway: Gateway, ending: Ending) -> None:
        """Mark a turn that the model's provider cut short, for which the agent is not to blame.

        If the agent has no answer either, there is nothing to grade, and this raises `Unavailable`.
        """
        reply.is_checked = True
        fault: Exception | str | None = gateway.final_fault(has_agent_failed=bool(ending.exit_code))
        if isinstance(fault, Rejection):
            if not gateway.was_answered() or fault.kind == "no_credit":
                # This stops the run if the key, the model's name or the account is at fault.
                gateway.model.check_setup(fault)
            if _count_against_model(fault, reply):
                fault = None
        if fault is None:
            fault = gateway.why_prompt_was_cut()
        if fault is None:
            return

        reply.fault = self._mask.hide(gateway.model.describe(fault))
        if not reply.answer:
            raise Unavailable(reply.fault, spent=gateway.spent())

    def _add_ending(self, reply: Reply, ending: Ending) -> None:
        """Set the finish reason of an agent that ran out of time, or failed with nothing done."""
        if ending.exit_code is None:
            reply.finish = "timeout"
        elif ending.exit_code != 0 and reply.answer == "" and reply.finish == "stop":
            reply.finish = "crash"
            _, _, last_line = reply.text.strip().rpartition("\n")
            said = shorten(last_line, _LONGEST_QUOTED_LINE)
            self._warn(f"an agent exited with {ending.exit_code} and changed nothing: {said}")

    def _warn_about_network(self, ending: Ending) -> None:
        if not ending.is_offline:
            advice = "no namespaces here" if self._hosts else "set --codebench-agent-hosts"
            self._warn(f"an agent had the whole network, where it could find the answer; {advice}")
        for host in ending.refused[:_MOST_HOSTS_WARNED_OF]:
            self._warn(f"an agent was refused {host}, which is not among its hosts")


def _count_against_model(rejection: Rejection, reply: Reply) -> bool:
    """If a chat model would fail for this rejection too, set the finish reason and return True."""
    if rejection.is_prompt_too_long:
        if reply.finish == "stop":
            reply.finish = "truncated"
        return True
    if rejection.kind == "filtered":
        if reply.answer == "":
            reply.finish = "refused"
        return True
    return False


def _as_argument(prompt: str, prompt_file: Path) -> str:
    """The prompt or, if no argument can hold it, a pointer to its file."""
    if len(prompt.encode()) < _LONGEST_ARGUMENT_BYTES and "\0" not in prompt:
        return prompt
    return f"Do what {prompt_file} says."


def _digest(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
