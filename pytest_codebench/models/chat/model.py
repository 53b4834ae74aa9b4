"""A model that is asked during the run, under one prompt and protocol."""

import json
from concurrent.futures import Future
from functools import partial

from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.conversation import Conversation
from pytest_codebench.models.chat.scripts import Script, Variant, Writer
from pytest_codebench.models.model import Grade
from pytest_codebench.models.providers.provider import Reply
from pytest_codebench.models.threads import Threads
from pytest_codebench.records import Attempt, ModelInfo
from pytest_codebench.store import content_key
from pytest_codebench.suite.task import Task

# A conversation keeps its thread while it is graded. The others keep the provider busy meanwhile.
_THREADS_A_REQUEST = 4


class LiveModel:
    def __init__(
        self,
        name: str,
        client: Client,
        variant: Variant,
        writer: Writer,
        tasks: list[Task],
        count: int,
    ) -> None:
        self.name = name
        self.client = client
        self.variant = variant
        self._writer = writer
        self._count = count
        # Written now, so that a bad template or turns.toml stops the run before anything is paid.
        self._scripts = {t.id: script for t in tasks if (script := writer.script(t, variant))}
        self._threads = Threads(_THREADS_A_REQUEST * client.provider.concurrency)
        self._served: set[str] = set()
        self.info = _describe(client, variant)

    def samples(self, task: Task) -> int:
        return self._count if task.id in self._scripts else 0

    def start(self, task: Task, sample: int, grade: Grade) -> Future[Attempt]:
        script = self._scripts[task.id]
        return self._threads.submit(partial(self._attempt, task, script, sample, grade))

    def close(self) -> None:
        self._threads.cancel()
        self.client.close()

    def _attempt(self, task: Task, script: Script, sample: int, grade: Grade) -> Attempt:
        conversation = Conversation(self.client, self.variant, task, sample, grade)
        attempt = conversation.run(script, self._writer.instruction(task, self.variant, False))
        for reply in conversation.replies:
            self._note(reply)
        return attempt

    def _note(self, reply: Reply) -> None:
        if reply.served and reply.served not in self._served:
            self._served.add(reply.served)
            self.info.served = ", ".join(sorted(self._served))
        source, warn = self.client.settings.source, self.client.meter.warn
        for name in reply.dropped:
            warn(f"{source} does not take `{name}`, so it was left out")
            self.info.settings.pop(name, None)
            if name == "temperature":
                self.info.temperature = None
        for name, value in reply.changed.items():
            warn(f"{source} does not take `{name}` as it was set, so {json.dumps(value)} was sent")
            self.info.settings[name] = value
        if reply.has_lower_limit:
            warn(
                f"{source}: `max_tokens` is too large for the context window beside some prompts, "
                "so their replies got the room that was left"
            )


def _describe(client: Client, variant: Variant) -> ModelInfo:
    settings, prompt = client.settings, variant.prompt
    stated = {
        "prompt": prompt.name,
        "protocol": variant.protocol,
        "reply_format": variant.reply_format,
        "policy": variant.policy,
        "repair": variant.repair,
        "context_chars": prompt.budget,
        "input_price": settings.input_price,
        "output_price": settings.output_price,
    }
    return ModelInfo(
        settings.source,
        temperature=client.provider.identity.get("temperature"),
        settings=client.provider.identity | {k: v for k, v in stated.items() if v is not None},
        prompt_digest=content_key(prompt.source, prompt.policy),
        cutoff=str(settings.cutoff) if settings.cutoff else None,
    )
