"""`agent:COMMAND`. Each turn starts afresh from the last answer, so a run can resume at any."""

import hashlib
import os
import re
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.command import as_script, expanded, located, search_path
from pytest_codebench.models.agents.gateway import Gateway
from pytest_codebench.models.agents.masking import Mask
from pytest_codebench.models.agents.reach import installations
from pytest_codebench.models.agents.settings import AgentSettings, given_variables
from pytest_codebench.models.agents.variables import passwords_in, set_by_command
from pytest_codebench.models.agents.workspace import CONVERSATION, BadWorkspace, Workspace
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.provider import Provider, Reply, Request, Unavailable
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.host.agent import Ending, Order, run_agent
from pytest_codebench.sandbox.host.agent_proxy import Hosts
from pytest_codebench.text import shorten

_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|AUTH", re.IGNORECASE)
_INHERITED = ("LD_LIBRARY_PATH", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")
# Linux allows one argument 128 KiB.
_LONGEST_ARGUMENT = 120_000


class AgentProvider(Provider):
    def __init__(
        self,
        agent: AgentSettings,
        settings: ModelSettings,
        model: ApiProvider | None,
        project: Path,
        hidden: list[str],
        warn: Callable[[str], None],
    ) -> None:
        self._agent, self._model, self._hidden, self._warn = agent, model, hidden, warn
        self._command, files = located(agent.command, project)
        certificates = (os.environ.get(name, "") for name in _INHERITED[1:])
        self._read = [*installations(files), *agent.read, *filter(None, certificates)]
        is_open = agent.hosts is None and model is None
        self._hosts = None if is_open else Hosts(agent.hosts or [])
        self._values = {"project": str(project), "base_url": settings.base_url or ""}
        if model:
            self._values["model"] = model.model
        elif "{model}" in agent.command:
            raise CodebenchError("`{model}` needs a model: give the command to --codebench-agent")
        given = given_variables(agent)
        self.variables = [*given, *set_by_command(agent.command), *passwords_in(_PROXIES)]
        self._mask = Mask(self.variables)
        self._given = dict(given)
        self._public = {n: v for n, v in self._given.items() if not _SECRET.search(n)}
        self._digests = [_digest(path) for path in files]
        self.identity = {"agent": agent.command, "hosts": agent.hosts, "timeout": agent.timeout}
        self.identity["env"] = sorted(self._given)
        if model:
            self.identity |= {name: model.identity[name] for name in ("api", "base_url", "model")}
        self.concurrency = agent.concurrency
        self.retries = 0
        self._stop = threading.Event()
        self._running = threading.Semaphore(agent.concurrency)

    def context(self, request: Request) -> object:
        files = Workspace(request).files
        return files, self._public, self._digests, self._agent.read, self._values["base_url"]

    def reply(self, request: Request) -> Reply:
        with self._running:
            root = Path(os.path.realpath(tempfile.mkdtemp(prefix="codebench-agent-")))
            try:
                return self._run(request, root)
            finally:
                scratch.remove(str(root))

    def to_store(self, reply: Reply) -> Reply:
        return replace(reply, answer=reply.answer and self._mask.seal(reply.answer))

    def from_store(self, reply: Reply, request: Request) -> Reply | None:
        # Version 0.1.0 stored a turn in which the model had refused every request.
        if self._model and not reply.is_checked and reply.output_tokens == 0 and not reply.answer:
            return None
        if not reply.answer:
            return reply
        answer = self._mask.unseal(reply.answer)
        return None if answer is None else replace(reply, answer=answer)

    def close(self) -> None:
        """End the agents, and wait until their workspaces are gone."""
        self._stop.set()
        for _ in range(self.concurrency):
            self._running.acquire()
        self._running.release(self.concurrency)

    def _run(self, request: Request, root: Path) -> Reply:
        workspace, prompt = Workspace(request), request.messages[-1].content
        for folder in "work", "tmp/home", "shm":
            (root / folder).mkdir(parents=True)
        workspace.write(root / "work")
        (root / "tmp/prompt.md").write_text(prompt, encoding="utf-8")
        gateway = Gateway(self._model) if self._model else None
        ending = run_agent(
            Order(
                as_script(self._command),
                str(root),
                f"{root}/tmp/prompt.md",
                self._read,
                self._hidden,
            ),
            lambda port: self._environment(root, prompt, gateway, port),
            hosts=self._hosts,
            service=gateway.serve if gateway else None,
            seconds=self._agent.timeout,
            stop=self._stop,
        )
        if self._stop.is_set():
            raise Unavailable("the run was stopped")
        reply = Reply(ending.transcript, flags=[] if ending.is_offline else ["open_network"])
        try:
            reply.answer = workspace.answer(root / "work")
        except (BadWorkspace, OSError) as error:
            reply.text += f"\n[The workspace was refused: {error}]"
            reply.finish = "patch"
        spec = request.shown.get("spec.md", "")
        reply.text = self._mask.hide(reply.text, spec, reply.answer or "")
        if gateway:
            self._note_usage(reply, gateway)
            self._note_faults(reply, gateway, ending)
        self._note_ending(reply, ending)
        return reply

    def _note_ending(self, reply: Reply, ending: Ending) -> None:
        if ending.exit_code is None:
            reply.finish = "timeout"
        elif ending.exit_code and reply.answer == "" and reply.finish == "stop":
            reply.finish = "crash"
            last = shorten(reply.text.strip().rpartition("\n")[2], 200)
            self._warn(f"an agent exited with {ending.exit_code} and changed nothing: {last}")
        if not ending.is_offline:
            mend = "no namespaces here" if self._hosts else "set --codebench-agent-hosts"
            self._warn(f"an agent had the whole network, where it could find the answer; {mend}")
        for host in ending.refused[:5]:
            self._warn(f"an agent was refused {host}, which is not among its hosts")

    def _note_usage(self, reply: Reply, gateway: Gateway) -> None:
        have_all_come = gateway.wait(self._stop)
        spent = gateway.spent()
        if have_all_come and not spent.is_estimate:
            reply.input_tokens, reply.output_tokens = spent.input_tokens, spent.output_tokens
        else:
            reply.estimate = spent._replace(is_estimate=True)

    def _note_faults(self, reply: Reply, gateway: Gateway, ending: Ending) -> None:
        """An agent is not to blame for a turn that its model's provider cut short."""
        model, exchanges = gateway.model, list(gateway.exchanges)
        reply.is_checked = True
        was_answered = any(exchange.fault is None for exchange in exchanges)
        # A failure of a request to a second model does not end the turn of an agent that works.
        main = [e for e in exchanges if e.model == model.model] or exchanges
        fault: Exception | str | None = main[-1].fault if main else None
        if fault is None and ending.exit_code:
            # An agent that gives up on an error may still ask for a title before it exits.
            fault = next((e.fault for e in reversed(main) if _is_final(e.fault)), None)
        if isinstance(fault, Rejection):
            if not was_answered or fault.kind == "no_credit":
                model.check_setup(fault)
            # These two are failures of a chat model as well.
            if fault.is_prompt_too_long:
                reply.finish = "truncated" if reply.finish == "stop" else reply.finish
                fault = None
            elif fault.kind == "filtered":
                reply.finish = "refused" if reply.answer == "" else reply.finish
                fault = None
        fault = fault or next((exchange.cut for exchange in exchanges if exchange.cut), None)
        if fault is None:
            return
        reply.fault = self._mask.hide(model.describe(fault))
        if not reply.answer:
            raise Unavailable(reply.fault, spent=gateway.spent())

    def _environment(
        self, root: Path, prompt: str, gateway: Gateway | None, port: int
    ) -> dict[str, str]:
        prompt_file = f"{root}/tmp/prompt.md"
        fits = len(prompt.encode()) < _LONGEST_ARGUMENT and "\0" not in prompt
        values = self._values | {
            "prompt": prompt if fits else f"Do what {prompt_file} says.",
            "prompt_file": prompt_file,
            "conversation": f"{root}/work/{CONVERSATION}",
        }
        found = {name: os.environ[name] for name in (*_INHERITED, *_PROXIES) if name in os.environ}
        found |= {"PATH": search_path(), "HOME": f"{root}/tmp/home", "TMPDIR": f"{root}/tmp"}
        found |= {"LANG": "C.UTF-8", "TERM": "dumb", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        if gateway:
            api = gateway.model.sdk.upper()
            url = f"http://127.0.0.1:{port}" + ("/v1" if api == "OPENAI" else "")
            found |= {f"{api}_BASE_URL": url, f"{api}_API_BASE": url}
            found[f"{api}_API_KEY"] = gateway.password
            values["base_url"] = url
        found |= {f"CODEBENCH_{name.upper()}": value for name, value in values.items()}
        return found | {name: expanded(value, values) for name, value in self._given.items()}


def _digest(path: str) -> str | None:
    with suppress(OSError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _is_final(fault: Exception | None) -> bool:
    """Whether it is an error that sending the same request again does not mend."""
    return isinstance(fault, Rejection) and fault.kind not in ("rate_limit", "outage")
