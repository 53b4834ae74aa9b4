"""Ask a provider for each reply once: across runs, and across the variants of a model."""

import random
import threading
import time

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.meter import Meter
from pytest_codebench.models.providers.provider import Provider, Reply, Request, Spent, Unavailable
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.store import Store, content_key
from pytest_codebench.text import storable

# After so many failures in a row, each with its own retries, the rest are not worth the wait.
_PATIENCE = 16
# The first wait in seconds, its growth and its most. Rate limits are mostly counted by the minute.
_BACKOFF = {"outage": (0.5, 2, 8), "rate_limit": (1, 3, 60)}
# A server that asks for a longer wait has a quota for the hour or the day.
_LONGEST_DELAY = 120


class Client:
    def __init__(
        self, provider: Provider, settings: ModelSettings, store: Store, meter: Meter
    ) -> None:
        self.provider = provider
        self.settings = settings
        self.meter = meter
        self._store = store
        self._slots = threading.Semaphore(provider.concurrency)
        self._lock = threading.Lock()
        self._failures = 0
        # Why nothing more is asked, once that is so. The event ends every wait then.
        self._halt: Exception | None = None
        self._halted = threading.Event()

    def reply(self, request: Request) -> Reply:
        provider = self.provider
        question = provider.context(request), request.messages, request.sample
        key = content_key(provider.identity, *question)
        with self._store.claim(key, self._halted):
            stored = self._stored(key, request)
            if stored is None and (narrower := provider.narrower_identity()):
                stored = self._stored(content_key(narrower, *question), request)
                if stored and stored.finish == "truncated":
                    stored = None
            if stored:
                self.meter.add_stored()
                return stored
            with self._slots:
                reply = self._ask_with_retries(request)
            if reply.is_lasting:
                self._store.put("reply", key, provider.to_store(reply))
            return reply

    def cost(self, usage: Reply | Spent) -> float | None:
        priced = self.settings.cost(usage.input_tokens, usage.output_tokens)
        return usage.cost if priced is None else priced

    def close(self) -> None:
        self._stop_asking(Unavailable("the run was stopped"))
        self.provider.close()

    def _stored(self, key: str, request: Request) -> Reply | None:
        stored = self._store.get("reply", key, Reply)
        return stored and self.provider.from_store(stored, request)

    def _ask_with_retries(self, request: Request) -> Reply:
        retried = 0
        while True:
            with self.meter.admitted():
                if self._halt:
                    raise type(self._halt)(str(self._halt))
                try:
                    return self._ask(request)
                except CodebenchError as error:
                    self._stop_asking(error)
                    raise
                except Unavailable as error:
                    if error.spent:
                        self.meter.add(error.spent, self.cost(error.spent), is_reply=False)
                    wait = _wait_after(error, retried)
                    if wait is None or retried == self.settings.retries:
                        self._count_failure(error)
                        raise
            self._halted.wait(wait)
            retried += 1
            with self._lock:
                self.provider.retries += 1

    def _ask(self, request: Request) -> Reply:
        self.provider.prepare()
        started = time.monotonic()
        reply = self.provider.reply(request)
        reply.seconds = round(time.monotonic() - started, 3)
        self._failures = 0
        reply.text = storable(reply.text)
        reply.served = reply.served and storable(reply.served)
        spent = _spent(reply)
        self.meter.add(spent, self.cost(spent or reply), is_reply=True)
        return reply

    def _count_failure(self, error: Unavailable) -> None:
        if error.is_about_prompt:
            self.meter.warn(str(error))
            return
        with self._lock:
            self._failures += 1
            if self._failures >= max(_PATIENCE, 2 * self.provider.concurrency) and not self._halt:
                self.meter.warn(f"stopped asking after {self._failures} failures in a row: {error}")
                self._stop_asking(
                    Unavailable(f"not asked, after {self._failures} failures: {error}")
                )

    def _stop_asking(self, why: Exception) -> None:
        self._halt = self._halt or why
        self._halted.set()


def _wait_after(error: Unavailable, retried: int) -> float | None:
    """The seconds until the next try, or None if there is to be none."""
    if error.retry is None:
        return None
    # Requests that failed together should not all come back together.
    spread = random.uniform(1, 1.1)
    if error.delay is not None and error.delay >= 0:
        return error.delay * spread if error.delay <= _LONGEST_DELAY else None
    first, growth, most = _BACKOFF[error.retry]
    return spread * min(first * float(growth) ** min(retried, 10), most)


def _spent(reply: Reply) -> Spent | None:
    """What a reply counts for under the caps; None if that is not known."""
    if reply.estimate:
        return reply.estimate
    if reply.text and reply.output_tokens is None:
        return None
    return Spent(reply.input_tokens or 0, reply.output_tokens or 0, reply.cost)
