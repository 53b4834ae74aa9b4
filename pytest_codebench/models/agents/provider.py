"""Run one turn of an agent, and make a reply of it.

Each turn starts in a new workspace that holds the last answer, and keeps nothing else. So a turn
can be stored like a chat model's reply, and a run can go on from any of them.
"""

import hashlib
import logging
import os
import re
import tempfile
import threading
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.models.agents import endings
from pytest_codebench.models.agents.caps import Caps
from pytest_codebench.models.agents.command import located
from pytest_codebench.models.agents.environment import Environments
from pytest_codebench.models.agents.gateway import Gateway
from pytest_codebench.models.agents.masking import Mask
from pytest_codebench.models.agents.program import Program
from pytest_codebench.models.agents.settings import Agent, given_variables
from pytest_codebench.models.agents.starting import PROXIES, WORKSPACE, Starter
from pytest_codebench.models.agents.variables import passwords_in, set_by_command
from pytest_codebench.models.agents.workspace import BadWorkspace, Workspace
from pytest_codebench.models.chat.meter import Meter
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.provider import Provider, Reply, Request, Unavailable
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.host.agent import Ending
from pytest_codebench.suite.repository import NotFetched

logger = logging.getLogger(__name__)

# The variables whose values a stored turn does not depend on, so that a new key costs nothing.
# Masking has a wider pattern. This one is part of the store's keys, and so cannot change.
_CREDENTIAL_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|AUTH", re.IGNORECASE)

_MOST_HOSTS_WARNED_OF = 5
# The flag of a turn that had the whole network.
_OPEN_NETWORK = "open_network"
_HAD_NETWORK = "an agent had the whole network, where it could find the answer"


class AgentProvider(Provider):
    """The provider of `agent:COMMAND` and of `--codebench-agent`. A `Client`'s threads call it."""

    def __init__(
        self,
        agent: Agent,
        settings: ModelSettings,
        *,
        model: ApiProvider | None,
        project: Path,
        hidden: list[str],
        grading: Settings,
        meter: Meter,
    ) -> None:
        """`model` is None for an agent that brings its own. `hidden` is what it may never read."""
        table = self._agent = agent.settings
        self._preset = agent.preset
        self._settings = settings
        self._model = model
        self._meter = meter
        _check_gateway_settings(agent, settings, has_model=model is not None)

        found = located(table.command, project)
        self._file_digests = [_digest(path) for path in found.files]
        program = Program(found, table.read)
        self._environments = Environments(program, grading, project, hidden)

        placeholders = {"project": str(project), "base_url": settings.base_url or ""}
        if model:
            placeholders["model"] = model.model

        given = given_variables(table)
        self._given_variables = dict(given)
        # Every variable whose value must not be written anywhere.
        self.variables = [*given, *set_by_command(table.command), *passwords_in(PROXIES)]
        self._mask = Mask(self.variables)
        self._starter = Starter(
            agent, program, placeholders=placeholders, variables=dict(given), hidden=hidden
        )

        self.identity = {
            "agent": table.command,
            "hosts": table.hosts,
            "timeout": table.timeout,
            "env": sorted(self._given_variables),
            **table.at_gateway,
        }
        if model:
            for name in ("api", "base_url", "model"):
                self.identity[name] = model.identity[name]

        self.concurrency = table.concurrency
        self.retries = 0
        self._stop = self._starter.stop
        self._slots = threading.Semaphore(table.concurrency)

    def context(self, request: Request) -> object:
        """What else a turn depends on. These parts and their order make the store's keys."""
        assert request.task
        plain_variables = {
            name: value
            for name, value in self._given_variables.items()
            if not _CREDENTIAL_NAME.search(name)
        }
        try:
            # Not a dict, so that `streamed_key` reads one file at a time.
            files = Workspace(request).files
        except NotFetched as error:
            raise Unavailable(str(error), reason="broken_task") from None
        base_url = self._settings.base_url or ""
        parts: list[object] = [
            files,
            plain_variables,
            self._file_digests,
            self._agent.read,
            base_url,
        ]

        # Each of these is left out unless it is set, so that older turns keep their keys.
        config = request.task.config
        if config.environment:
            parts += [config.environment, config.requires]
        if self._preset:
            parts += [self._preset.variables, self._preset.home_files]
        if self._agent.cost_cap is not None:
            parts.append(self._settings.prices)
        return tuple(parts)

    def earlier_identity(self) -> dict[str, Any] | None:
        """In version 0.1.0, an agent had the whole network unless it listed hosts."""
        return self.identity | {"hosts": None} if self._agent.has_whole_network else None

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
        if _OPEN_NETWORK in reply.flags:
            self._meter.warn(f"{_HAD_NETWORK}, in turns that were stored earlier")
        elif self._agent.has_whole_network:
            return None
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
        self._environments.close()
        for _ in range(self.concurrency):
            self._slots.acquire()
        self._slots.release(self.concurrency)

    def _take_turn(self, request: Request, root: Path) -> Reply:
        """Lay the workspace down in the empty folder `root`, run the agent, and take its answer."""
        task = request.task
        assert task
        (root / WORKSPACE).mkdir()
        environment = self._environments.lay_down(task, request.shown, root, root / WORKSPACE)
        workspace = Workspace(request)
        workspace.write(root / WORKSPACE, environment.generated)

        gateway = self._open_gateway(request)
        logger.debug("starting an agent on %r sample %d in %s", task.id, request.sample, root)
        try:
            ending = self._starter.run(root, request.messages[-1].content, environment, gateway)
            if self._stop.is_set():
                raise Unavailable("the run was stopped")
            reply = self._read_reply(request, workspace, root, ending)
            if gateway:
                have_all_come = gateway.wait(self._stop)
                endings.add_steps(reply, gateway, have_all_come, self._meter.warn)
                endings.add_provider_fault(reply, gateway, ending, self._mask)
        finally:
            if gateway:
                gateway.caps.close()
        endings.add_ending(reply, ending, self._meter.warn)
        self._check_network(reply, ending)
        logger.debug(
            "the agent on %r sample %d ended: finish %r, an answer of %d characters",
            task.id,
            request.sample,
            reply.finish,
            len(reply.answer or ""),
        )
        return reply

    def _open_gateway(self, request: Request) -> Gateway | None:
        if self._model is None:
            return None
        return Gateway(
            self._model,
            Caps(self._agent, self._settings, self._meter),
            self._mask.hider(request.shown.get("spec.md", "")),
            may_search=self._agent.web_search,
        )

    def _read_reply(
        self, request: Request, workspace: Workspace, root: Path, ending: Ending
    ) -> Reply:
        """The masked transcript, with the answer that the workspace holds."""
        reply = Reply(
            ending.transcript, flags=[_OPEN_NETWORK] if self._agent.has_whole_network else []
        )
        try:
            reply.answer = workspace.answer(root / WORKSPACE)
        except (BadWorkspace, OSError) as error:
            reply.text += f"\n[The workspace was refused: {error}]"
            reply.finish = "patch"
        reply.flags += map(self._mask.hide, workspace.flags)
        spec = request.shown.get("spec.md", "")
        reply.text = self._mask.hide(reply.text, spec, reply.answer or "")
        return reply

    def _check_network(self, reply: Reply, ending: Ending) -> None:
        """Warn of what the agent was refused. If that may have been its model, stop the run."""
        may_lack_model = self._model is None and self._agent.hosts is None and not reply.answer
        advice = (
            "an agent has no network unless it lists its hosts, so give its model's to "
            "--codebench-agent-hosts, or `none` if it needs none"
        )
        if may_lack_model and ending.refused:
            raise CodebenchError(
                f"an agent was refused {ending.refused[0]}, and did nothing; {advice}"
            )
        if may_lack_model and reply.finish == "crash":
            self._meter.warn(advice)
        if self._agent.has_whole_network:
            self._meter.warn(_HAD_NETWORK)
        for host in ending.refused[:_MOST_HOSTS_WARNED_OF]:
            self._meter.warn(f"an agent was refused {host}, which is not among its hosts")


def _check_gateway_settings(agent: Agent, settings: ModelSettings, *, has_model: bool) -> None:
    """Refuse what only the gateway could do, for an agent that does not use it."""
    table = agent.settings
    if not has_model and "{model}" in table.command:
        raise CodebenchError("`{model}` needs a model: give the command to --codebench-agent")
    caps = [name for name in table.at_gateway if name != "web_search"]
    if caps and not has_model:
        raise CodebenchError(
            f"the requests of {agent.name} cannot be seen, so it cannot be held to a `{caps[0]}`: "
            "give it to --codebench-agent, with a model"
        )
    if table.cost_cap is not None and not settings.prices:
        raise CodebenchError(
            f"a cap on cost needs the `input_price` and `output_price` of {settings.source}; "
            "set them in a table [tool.codebench.models.NAME] of pyproject.toml"
        )


def _digest(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
