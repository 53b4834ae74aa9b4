"""Open models from the user's options. Every setting is checked here, and no request is sent."""

import logging
from collections import Counter
from collections.abc import Callable
from copy import copy
from pathlib import Path

from pytest_codebench.analysis.sarif import ScannerConfig
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.environments.private_paths import hidden_from_agents
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.provider import AgentProvider
from pytest_codebench.models.agents.settings import AgentSettings, read_agent
from pytest_codebench.models.agents.variables import Variable
from pytest_codebench.models.agents.workspace import AgentWriter
from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.meter import Meter
from pytest_codebench.models.chat.model import LiveModel
from pytest_codebench.models.chat.scripts import Writer
from pytest_codebench.models.model import Model
from pytest_codebench.models.options import Options
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.provider import Request, Unavailable
from pytest_codebench.models.settings import ModelSettings, named_models, overridden
from pytest_codebench.models.sources import Offer, Source, as_name, open_provider, read_source
from pytest_codebench.models.stored import Room, Sample, Samples, read_file, read_folder
from pytest_codebench.models.stored.model import StoredModel
from pytest_codebench.project import read_tables
from pytest_codebench.records import Message, ModelInfo
from pytest_codebench.store import Store
from pytest_codebench.suite.mistakes import Warn
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable, shorten

logger = logging.getLogger(__name__)

_LONGEST_LIST_OF_NAMES = 200


class ModelLoader:
    """Opens the models of one run, in the controller.

    One source may give several models: one for each variant, for each agent that it is paired
    with, or for each model that the rows of a samples file name.
    """

    def __init__(
        self,
        options: Options,
        project: Path,
        tasks: list[Task],
        store: Store,
        warn: Warn,
        offer: Offer | None = None,
    ) -> None:
        self._options = options
        self._project = project
        self._tasks = tasks
        self._store = store
        self._warn = warn
        self._offer = offer
        self._variants = options.variants()
        # All models share the caps on tokens and cost, and the room for stored samples.
        self._meter = Meter(warn, options.token_cap, options.cost_cap)
        self._room = Room()

    def open(self) -> list[Model]:
        """The models, in the order of the command line."""
        _check_project(self._project)
        models: list[Model] = []
        for text in self._options.model:
            source = read_source(text, self._project)
            if source.is_stored:
                models += self._open_stored(source)
            elif source.is_agent:
                models += self._open_agent(source)
            else:
                models += self._open_chat_model(source)

        names = [model.name for model in models]
        for name, count in Counter(names).items():
            if count > 1:
                raise CodebenchError(f"two models are named {name!r}; name one, as NAME=SOURCE")
        if self._options.agent and not any(_is_agent_with_model(model) for model in models):
            raise CodebenchError(
                "--codebench-agent needs an openai: or anthropic: model; "
                "for an agent that brings its own, use --codebench-model=agent:COMMAND"
            )
        logger.debug("opened the models %r", names)
        return models

    def _open_stored(self, source: Source) -> list[StoredModel]:
        cutoff = source.settings.cutoff
        info = ModelInfo(source.settings.source, cutoff=str(cutoff) if cutoff else None)
        if source.settings.source == "reference":
            return [self._open_references(source.name, info)]
        if source.settings.source == "wrong":
            return [self._open_wrong_answers(source.name, info)]

        assert source.path
        if len(self._variants) > 1:
            self._warn(f"{source.name} cannot be asked, so it gets no repair or other variant")
        if source.path.is_dir():
            return [self._open_folder(source.name, source.path, info)]
        return self._open_file(source.name, source.path, info)

    def _open_references(self, name: str, info: ModelInfo) -> StoredModel:
        """A task of cases may have no reference. Its attempts are then unscored."""
        count = self._options.samples
        samples: Samples = {}
        for task in self._tasks:
            if task.reference is not None:
                samples[task.id] = [Sample("answer", task.reference)] * (count or 1)
        model = StoredModel(name, info, samples, count)
        model.why_missing = "the task has no reference.py"
        return model

    def _open_wrong_answers(self, name: str, info: ModelInfo) -> StoredModel:
        """One attempt for each file in a task's `wrong/`, and none for a task without any."""
        samples: Samples = {}
        for task in self._tasks:
            samples[task.id] = [Sample("answer", text, path) for path, text in task.wrong.items()]
        if not any(samples.values()):
            self._warn("no task of this run has a solution in wrong/")
        return StoredModel(name, info, samples, count=None, least=0)

    def _open_folder(self, name: str, folder: Path, info: ModelInfo) -> StoredModel:
        count = self._options.samples
        samples = read_folder(folder, self._tasks, count, self._room)
        return StoredModel(name, info, samples, count)

    def _open_file(self, name: str, path: Path, info: ModelInfo) -> list[StoredModel]:
        """A file's model or, if its rows name several, each of them as `NAME/MODEL`."""
        count = self._options.samples
        samples_by_model = read_file(path, self._tasks, self._warn, count, self._room)
        models = []
        for name_in_rows, samples in samples_by_model.items():
            full_name = f"{name}/{as_name(printable(name_in_rows))}" if name_in_rows else name
            models.append(StoredModel(full_name, copy(info), samples, count))
        if len(models) > 1:
            names = shorten(", ".join(model.name for model in models), _LONGEST_LIST_OF_NAMES)
            self._warn(
                f"{path}: the rows name {len(models)} models, which are scored apart: {names}; "
                "if they are one model, give every row the same `model`"
            )
        return models

    def _open_chat_model(self, source: Source) -> list[LiveModel]:
        """The model's variants and then, for an API's model, those of each agent that uses it."""
        settings = self._settings_of(source)
        provider = open_provider(settings, self._project, self._offer)
        client = Client(provider, settings, self._store, self._meter)
        self._check_chat_model(source.name, client)
        models = self._variants_of(source.name, client, Writer(self._tasks))

        if isinstance(provider, ApiProvider):
            for text in self._options.agent:
                name, agent = read_agent(text, self._options, self._project, may_be_named=True)
                client = self._agent_client(agent, settings, provider)
                models += self._variants_of(
                    f"{source.name}+{name}", client, AgentWriter(self._tasks)
                )
        return models

    def _open_agent(self, source: Source) -> list[LiveModel]:
        """The variants of `agent:COMMAND`, an agent that brings its own model."""
        settings = self._settings_of(source)
        text = settings.source.removeprefix("agent:")
        default_name, agent = read_agent(text, self._options, self._project)
        client = self._agent_client(agent, settings, model=None)
        return self._variants_of(source.name or default_name, client, AgentWriter(self._tasks))

    def _settings_of(self, source: Source) -> ModelSettings:
        options = self._options
        return overridden(
            source.settings,
            options.base_url,
            temperature=options.temperature,
            max_tokens=options.max_tokens,
            concurrency=options.concurrency,
            retries=options.retries,
        )

    def _agent_client(
        self, agent: AgentSettings, settings: ModelSettings, model: ApiProvider | None
    ) -> Client:
        provider = AgentProvider(
            agent,
            settings,
            model=model,
            project=self._project,
            hidden=hidden_from_agents(self._tasks, self._project, self._store.folder),
            warn=self._meter.warn,
        )
        return Client(provider, settings, self._store, self._meter)

    def _variants_of(self, name: str, client: Client, writer: Writer) -> list[LiveModel]:
        """One model for each variant. They share the client, and so its limit on concurrency."""
        count = self._options.samples or 1
        models = []
        for suffix, variant in self._variants.items():
            if not writer.suits(variant):
                self._meter.warn("agents get no control, no diff format and no system message")
                continue
            model = LiveModel(name + suffix, client, variant, writer, self._tasks, count=count)
            self._check_tasks_have_turns(model)
            models.append(model)
        return models

    def _check_chat_model(self, name: str, client: Client) -> None:
        """Refuse a cap that could not be kept, and warn of options that will not do their job."""
        options = self._options
        is_paid = isinstance(client.provider, ApiProvider)
        has_prices = client.settings.cost(0, 0) is not None
        if options.cost_cap is not None and is_paid and not has_prices:
            raise CodebenchError(
                f"a cap on cost needs {name}'s `input_price` and `output_price`; "
                "set them in a table [tool.codebench.models.NAME] of pyproject.toml"
            )

        warn = self._meter.warn
        if (options.samples or 1) > 1 and client.provider.identity.get("temperature") == 0:
            warn(f"at temperature 0, {name}'s samples will be alike; set --codebench-temperature")

        if options.repair:
            untested = sum(not task.can_be_repaired for task in self._tasks)
            if untested:
                warn(f"{untested} task(s) have no public tests, so they get no round of repair")

        for task in self._tasks:
            warning = kind_of(task).prompt_warning(options.context_chars)
            if warning:
                warn(warning)

    def _check_tasks_have_turns(self, model: LiveModel) -> None:
        """Warn if some tasks have no turns for the model's protocol, and stop if none has."""
        protocol = model.variant.protocol
        lacking = sum(model.samples(task) == 0 for task in self._tasks)
        if lacking == 0:
            return
        if lacking == len(self._tasks):
            raise CodebenchError(
                f"no task has [{protocol}] in a turns.toml; `codebench new --turns` drafts one"
            )
        self._meter.warn(f"{lacking} task(s) have no [{protocol}] turns, and are left out of it")


def asker(
    source: str,
    *,
    store: Store,
    project: Path,
    base_url: str | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
) -> Callable[[list[Message]], str]:
    """Open a chat model outside a run, as a function from a conversation to a reply.

    The function is safe in threads, and its replies are stored as a run's are.
    """
    _check_project(project)
    found = read_source(source, project)
    if found.is_stored or found.is_agent:
        raise CodebenchError(f"{source} is not a chat model; give one such as openai:MODEL")
    settings = overridden(found.settings, base_url, max_tokens=max_tokens, temperature=temperature)
    provider = open_provider(settings, project, offer=None)
    client = Client(provider, settings, store, Meter(warn=lambda message: None))

    def ask(messages: list[Message]) -> str:
        try:
            return client.reply(Request(messages)).text
        except Unavailable as error:
            raise CodebenchError(str(error)) from None

    return ask


def variables_of(model: Model) -> list[Variable]:
    """The variables that a model is given, whose values must be masked. Only an agent has any."""
    if isinstance(model, LiveModel) and isinstance(model.client.provider, AgentProvider):
        return model.client.provider.variables
    return []


def progress(models: list[Model]) -> str | None:
    """One line on what the models have been asked so far, or None if all of them are stored."""
    clients = {model.client for model in models if isinstance(model, LiveModel)}
    if not clients:
        return None
    retries = sum(client.provider.retries for client in clients)
    # Every client of a run has the same meter.
    return clients.pop().meter.line(retries)


def _check_project(project: Path) -> None:
    """Read all of `[tool.codebench]`, so that a mistake shows whichever tables are used."""
    named_models(project)
    read_tables(project, "agents", AgentSettings)
    read_tables(project, "scanners", ScannerConfig)


def _is_agent_with_model(model: Model) -> bool:
    return "agent" in model.info.settings and "api" in model.info.settings
