"""Open a run's models. Everything is checked here, and nothing is asked."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.provider import AgentProvider
from pytest_codebench.models.agents.reach import hidden_paths
from pytest_codebench.models.agents.settings import AgentSettings, read_agent
from pytest_codebench.models.agents.variables import Variable
from pytest_codebench.models.agents.workspace import AgentWriter
from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.meter import Meter
from pytest_codebench.models.chat.model import LiveModel
from pytest_codebench.models.chat.prompts import context_left_out
from pytest_codebench.models.chat.scripts import Writer
from pytest_codebench.models.model import Model
from pytest_codebench.models.options import Options
from pytest_codebench.models.project_check import check_project
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.settings import ModelSettings, overridden
from pytest_codebench.models.sources import Offer, Source, as_name, open_provider, read_source
from pytest_codebench.models.stored import Room, Sample, read_file, read_folder
from pytest_codebench.models.stored.model import StoredModel
from pytest_codebench.records import ModelInfo
from pytest_codebench.store import Store
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable, shorten


@dataclass
class Roster:
    options: Options
    project: Path
    tasks: list[Task]
    store: Store
    warn: Warn
    offer: Offer | None = None

    def __post_init__(self) -> None:
        self._meter = Meter(self.warn, self.options.token_cap, self.options.cost_cap)
        self._variants = self.options.variants()
        self._room = Room()

    def open(self) -> list[Model]:
        check_project(self.project)
        models: list[Model] = []
        for text in self.options.model:
            source = read_source(text, self.project)
            models += self._stored(source) if source.is_stored else self._live(source)
        for name, count in Counter(model.name for model in models).items():
            if count > 1:
                raise CodebenchError(f"two models are named {name!r}; name one, as NAME=SOURCE")
        if self.options.agent and not any(
            {"api", "agent"} <= m.info.settings.keys() for m in models
        ):
            raise CodebenchError(
                "--codebench-agent needs an openai: or anthropic: model; "
                "for an agent that brings its own, use --codebench-model=agent:COMMAND"
            )
        return models

    def _stored(self, source: Source) -> list[Model]:
        cutoff, count = source.settings.cutoff, self.options.samples
        info = ModelInfo(source.settings.source, cutoff=str(cutoff) if cutoff else None)
        if source.path is not None:
            if len(self._variants) > 1:
                self.warn(f"{source.name} cannot be asked, so it gets no repair or other variant")
            if not source.path.is_dir():
                return self._in_file(source, source.path, info)
            samples = read_folder(source.path, self.tasks, count, self._room)
            return [StoredModel(source.name, info, samples, count)]
        if info.source == "reference":
            samples = {
                task.id: [Sample("answer", task.reference or "")] * (count or 1)
                for task in self.tasks
            }
            return [StoredModel(source.name, info, samples, count)]
        samples = {
            task.id: [Sample("answer", text, path) for path, text in task.wrong.items()]
            for task in self.tasks
        }
        if not any(samples.values()):
            self.warn("no task of this run has a solution in wrong/")
        return [StoredModel(source.name, info, samples, None, least=0)]

    def _in_file(self, source: Source, path: Path, info: ModelInfo) -> list[Model]:
        """A file's model or, if its rows name several, each of them as `NAME/MODEL`."""
        count = self.options.samples
        models: list[Model] = []
        for named, samples in read_file(path, self.tasks, self.warn, count, self._room).items():
            name = f"{source.name}/{as_name(printable(named))}" if named else source.name
            models.append(StoredModel(name, copy(info), samples, count))
        if len(models) > 1:
            names = shorten(", ".join(model.name for model in models), 200)
            self.warn(
                f"{path}: the rows name {len(models)} models, which are scored apart: {names}; "
                "if they are one model, give every row the same `model`"
            )
        return models

    def _live(self, source: Source) -> Iterator[Model]:
        options = self.options
        settings = overridden(
            source.settings,
            options.base_url,
            temperature=options.temperature,
            max_tokens=options.max_tokens,
            concurrency=options.concurrency,
            retries=options.retries,
        )
        if source.is_agent:
            name, agent = read_agent(settings.source.removeprefix("agent:"), options, self.project)
            yield from self._in_agent(source.name or name, agent, settings, None)
            return
        provider = open_provider(settings, self.project, self.offer)
        client = Client(provider, settings, self.store, self._meter)
        self._advise(source.name, client)
        yield from self._varied(source.name, client, Writer(self.tasks))
        if isinstance(provider, ApiProvider):
            for text in options.agent:
                name, agent = read_agent(text, options, self.project, may_be_named=True)
                yield from self._in_agent(f"{source.name}+{name}", agent, settings, provider)

    def _in_agent(
        self, name: str, agent: AgentSettings, settings: ModelSettings, model: ApiProvider | None
    ) -> Iterator[Model]:
        hidden = hidden_paths(self.tasks, self.project, self.store.folder)
        provider = AgentProvider(agent, settings, model, self.project, hidden, self._meter.warn)
        client = Client(provider, settings, self.store, self._meter)
        return self._varied(name, client, AgentWriter(self.tasks))

    def _varied(self, name: str, client: Client, writer: Writer) -> Iterator[Model]:
        for suffix, variant in self._variants.items():
            if not writer.suits(variant):
                self._meter.warn("agents get no control, no diff format and no system message")
                continue
            count = self.options.samples or 1
            model = LiveModel(name + suffix, client, variant, writer, self.tasks, count)
            self._check_coverage(model)
            yield model

    def _advise(self, name: str, client: Client) -> None:
        options, warn = self.options, self._meter.warn
        is_paid = isinstance(client.provider, ApiProvider)
        if options.cost_cap is not None and is_paid and client.settings.cost(0, 0) is None:
            raise CodebenchError(
                f"a cap on cost needs {name}'s `input_price` and `output_price`; "
                "set them in a table [tool.codebench.models.NAME] of pyproject.toml"
            )
        if (options.samples or 1) > 1 and client.provider.identity.get("temperature") == 0:
            warn(f"at temperature 0, {name}'s samples will be alike; set --codebench-temperature")
        if options.repair and (bare := sum("public" not in t.checks for t in self.tasks)):
            warn(f"{bare} task(s) have no test_public.py, so they get no round of repair")
        for task in self.tasks:
            if task.is_repository and not task.config.context:
                warn(f"{task.id} lists no `context`, so a chat model sees only its files' names")
            elif task.is_repository and (names := context_left_out(task, options.context_chars)):
                warn(f"{task.id}: {', '.join(names)} did not fit in --codebench-context-chars")

    def _check_coverage(self, model: LiveModel) -> None:
        protocol = model.variant.protocol
        lacking = sum(not model.samples(task) for task in self.tasks)
        if lacking and lacking == len(self.tasks):
            raise CodebenchError(
                f"no task has [{protocol}] in a turns.toml; `codebench new --turns` drafts one"
            )
        if lacking:
            self._meter.warn(
                f"{lacking} task(s) have no [{protocol}] turns, and are left out of it"
            )


def variables_of(model: Model) -> list[Variable]:
    """The variables that a model is given. Only an agent has any."""
    if isinstance(model, LiveModel) and isinstance(model.client.provider, AgentProvider):
        return model.client.provider.variables
    return []


def progress(models: list[Model]) -> str | None:
    clients = list(dict.fromkeys(m.client for m in models if isinstance(m, LiveModel)))
    if not clients:
        return None
    return clients[0].meter.line(sum(client.provider.retries for client in clients))
