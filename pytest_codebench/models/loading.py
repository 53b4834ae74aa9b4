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
from pytest_codebench.grading.jobs import Settings
from pytest_codebench.models.agents.settings import Agent, AgentSettings, read_agent
from pytest_codebench.models.agents.variables import Variable
from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.completion import CompletionWriter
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
        grading: Settings = Settings(),  # noqa: B008 (it is frozen)
    ) -> None:
        """An agent's environment follows `grading`, the settings of the run's graders."""
        self._grading = grading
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
        # Of the texts of `--codebench-agent`: those that have a model, and why others lacked one.
        self._paired: set[str] = set()
        self._unpaired: dict[str, str] = {}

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
        self._check_agents(models)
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
        if provider.is_base_model:
            if settings.system:
                raise CodebenchError(f"{source.name} is a base model, which takes no `system`")
            writer = CompletionWriter(self._tasks, settings.stop)
            return self._variants_of(source.name, client, writer)

        models = self._variants_of(source.name, client, Writer(self._tasks, settings.system))
        if isinstance(provider, ApiProvider):
            for text in self._options.agent:
                agent = read_agent(text, self._options, self._project, provider)
                if agent.sdk in (None, provider.sdk):
                    name = f"{source.name}+{agent.name}"
                    models += self._variants_of_agent(name, agent, settings, provider)
                    self._paired.add(text)
                else:
                    self._unpaired[text] = f"the agent {agent.name} needs an {agent.sdk}: model"
                    self._warn(f"{self._unpaired[text]}, so it is not run with {source.name}")
        return models

    def _open_agent(self, source: Source) -> list[LiveModel]:
        """The variants of `agent:COMMAND`, an agent that brings its own model."""
        settings = self._settings_of(source)
        text = settings.source.removeprefix("agent:")
        agent = read_agent(text, self._options, self._project, model=None)
        return self._variants_of_agent(source.name or agent.name, agent, settings, model=None)

    def _settings_of(self, source: Source) -> ModelSettings:
        options = self._options
        has_several_apis = source.settings.source.startswith(("openai:", "hf:"))
        return overridden(
            source.settings,
            options.base_url,
            api=options.api if has_several_apis else None,
            temperature=options.temperature,
            max_tokens=options.max_tokens,
            concurrency=options.concurrency,
            retries=options.retries,
        )

    def _variants_of_agent(
        self, name: str, agent: Agent, settings: ModelSettings, model: ApiProvider | None
    ) -> list[LiveModel]:
        # Only a run with an agent needs these, which bring in HTTP, TLS and the installer.
        from pytest_codebench.models.agents.history import History
        from pytest_codebench.models.agents.provider import AgentProvider
        from pytest_codebench.models.agents.writer import AgentWriter

        provider = AgentProvider(
            agent,
            settings,
            model=model,
            project=self._project,
            hidden=hidden_from_agents(self._tasks, self._project, self._store.folder),
            grading=self._grading,
            meter=self._meter,
        )
        client = Client(provider, settings, self._store, self._meter)
        history = None
        if self._options.history:
            history = History(self._tasks, client)
            if not history.has_any():
                self._meter.warn(
                    "no task has one of the same repository with an earlier `created`, so the "
                    "variants with history show the agent nothing"
                )
        return self._variants_of(name, client, AgentWriter(self._tasks, history))

    def _variants_of(self, name: str, client: Client, writer: Writer) -> list[LiveModel]:
        """One model for each variant. They share the client, and so its limit on concurrency."""
        count = self._options.samples or 1
        models = []
        for suffix, variant in self._variants.items():
            if not writer.suits(variant):
                if writer.limitation:
                    self._meter.warn(writer.limitation)
                continue
            model = LiveModel(name + suffix, client, variant, writer, self._tasks, count=count)
            self._check_tasks_have_turns(model)
            models.append(model)
        return models

    def _check_agents(self, models: list[Model]) -> None:
        """Refuse options about agents that no model of the run can use."""
        for text in self._options.agent:
            if text not in self._paired:
                raise CodebenchError(
                    self._unpaired.get(text)
                    or "--codebench-agent needs an openai: or anthropic: model; "
                    "for an agent that brings its own, use --codebench-model=agent:COMMAND"
                )
        if self._options.history and not any("agent" in each.info.settings for each in models):
            raise CodebenchError("--codebench-history needs an agent, which can read files")

    def _check_chat_model(self, name: str, client: Client) -> None:
        """Refuse a cap that could not be kept, and warn of options that will not do their job."""
        options = self._options
        is_paid = isinstance(client.provider, ApiProvider)
        if options.cost_cap is not None and is_paid and not client.settings.prices:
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
    if provider.is_base_model:
        raise CodebenchError(f"{source} is a base model; give a chat model")
    client = Client(provider, settings, store, Meter(warn=lambda message: None))
    system = [Message("system", settings.system)] if settings.system else []

    def ask(messages: list[Message]) -> str:
        try:
            return client.reply(Request([*system, *messages])).text
        except Unavailable as error:
            raise CodebenchError(str(error)) from None

    return ask


def variables_of(model: Model) -> list[Variable]:
    """The variables that a model is given, whose values must be masked. Only an agent has any."""
    if isinstance(model, LiveModel):
        return getattr(model.client.provider, "variables", [])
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
