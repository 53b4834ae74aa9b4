"""The `Model` of a chat model or an agent: one conversation for each attempt, each in a thread."""

import json
import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.conversation import Conversation
from pytest_codebench.models.chat.scripts import Script, Variant, Writer
from pytest_codebench.models.model import Grade, unscored
from pytest_codebench.models.providers.provider import Reply, Unavailable
from pytest_codebench.records import Attempt, ModelInfo
from pytest_codebench.store import content_key
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

# A conversation keeps its thread while its answer is graded. With more threads than requests at
# once, the other conversations keep the provider busy meanwhile.
_THREADS_PER_REQUEST = 4


class LiveModel:
    """One variant of a model that is asked during the run. It lives in the controller."""

    def __init__(
        self,
        name: str,
        client: Client,
        variant: Variant,
        writer: Writer,
        tasks: list[Task],
        *,
        count: int,
    ) -> None:
        """Each task that has a script under this variant gets `count` attempts."""
        self.name = name
        self.client = client
        self.variant = variant
        self.info = _describe(client, variant, writer)
        self._writer = writer
        self._count = count
        self._threads = _DaemonThreads(_THREADS_PER_REQUEST * client.provider.concurrency)
        self._served_names: set[str] = set()
        self._fingerprints: set[str] = set()

        # Written first, so that a bad template or turns.toml stops the run before anything is paid.
        self._scripts: dict[str, Script] = {}
        for task in tasks:
            script = writer.script(task, variant)
            if script is not None:
                self._scripts[task.id] = script

    def samples(self, task: Task) -> int:
        return self._count if task.id in self._scripts else 0

    def start(self, task: Task, sample: int, grade: Grade) -> Future[Attempt]:
        return self._threads.submit(partial(self._attempt, task, sample, grade))

    def close(self) -> None:
        self._threads.cancel_waiting()
        self.client.close()

    def _attempt(self, task: Task, sample: int, grade: Grade) -> Attempt:
        script = self._scripts[task.id]
        logger.debug(
            "asking %r for %r sample %d, in %d turn(s)",
            self.name,
            task.id,
            sample,
            len(script.turns),
        )
        try:
            script = self._writer.completed(script, self.variant, sample)
        except Unavailable as error:
            return unscored(error.reason, str(error))
        repair_instruction = self._writer.instruction(task, self.variant, is_first=False)
        conversation = Conversation(self.client, self.variant, task, sample, grade)
        attempt = conversation.run(script, repair_instruction)
        for reply in conversation.replies:
            self._update_info(reply)
        return attempt

    def _update_info(self, reply: Reply) -> None:
        """Make the report say what really answered, and with which settings."""
        if reply.served and reply.served not in self._served_names:
            self._served_names.add(reply.served)
            self.info.served = ", ".join(sorted(self._served_names))
        if reply.fingerprint:
            self._fingerprints.update(reply.fingerprint.split(", "))
            self.info.fingerprint = ", ".join(sorted(self._fingerprints))

        source = self.client.settings.source
        warn = self.client.meter.warn
        for name in reply.dropped:
            warn(f"{source} does not take `{name}`, so it was left out")
            self.info.settings.pop(name, None)
            if name == "temperature":
                self.info.temperature = None
        for name, value in reply.changed.items():
            if name != "endpoint":
                sent = json.dumps(value)
                warn(f"{source} does not take `{name}` as it was set, so {sent} was sent")
            self.info.settings[name] = value
        if reply.has_lower_limit:
            warn(
                f"{source}: `max_tokens` is too large for the context window beside some prompts, "
                "so their replies got the room that was left"
            )


def _describe(client: Client, variant: Variant, writer: Writer) -> ModelInfo:
    """The model's entry in the report, as far as it is known before any reply."""
    settings = client.settings
    prompt = variant.prompt
    identity = client.provider.identity
    further_settings = {
        "prompt": prompt.name,
        "protocol": variant.protocol,
        "reply_format": variant.reply_format,
        "policy": variant.policy,
        "repair": variant.repair,
        "context_chars": prompt.budget,
        "history": variant.history,
        "system": writer.system,
        "stop": settings.stop if client.provider.is_base_model else None,
        **settings.prices,
    }
    given = {name: value for name, value in further_settings.items() if value is not None}
    return ModelInfo(
        settings.source,
        temperature=identity.get("temperature"),
        settings=identity | given,
        prompt_digest=content_key(prompt.source, prompt.policy),
        cutoff=str(settings.cutoff) if settings.cutoff else None,
    )


class _DaemonThreads:
    """A pool of threads that does not hold up the end of a run.

    `ThreadPoolExecutor` joins its threads at exit, so Ctrl-C would wait for the slowest request.
    """

    def __init__(self, most_threads: int) -> None:
        self._spare_threads = most_threads
        self._waiting: deque[tuple[Future[Attempt], Callable[[], Attempt]]] = deque()
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], Attempt]) -> Future[Attempt]:
        future: Future[Attempt] = Future()
        with self._lock:
            self._waiting.append((future, work))
            if self._spare_threads > 0:
                self._spare_threads -= 1
                threading.Thread(target=self._work, name="codebench-model", daemon=True).start()
        return future

    def cancel_waiting(self) -> None:
        with self._lock:
            waiting = self._waiting
            self._waiting = deque()
        for future, _ in waiting:
            future.cancel()

    def _work(self) -> None:
        """The life of one thread, which ends when nothing is waiting."""
        while True:
            with self._lock:
                if not self._waiting:
                    self._spare_threads += 1
                    return
                future, work = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)
