"""Get each reply once: from the store if it is there, and else from the provider, with retries."""

import logging
import random
import threading
import time
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.meter import Meter
from pytest_codebench.models.providers.provider import Provider, Reply, Request, Spent, Unavailable
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.store import Store, streamed_key
from pytest_codebench.text import storable

logger = logging.getLogger(__name__)


class _Backoff(NamedTuple):
    """The waits between the tries of a request, where the server names no delay."""

    first_seconds: float
    growth: float
    longest_seconds: float


_BACKOFF = {
    "outage": _Backoff(first_seconds=0.5, growth=2.0, longest_seconds=8),
    # Rate limits are mostly counted by the minute.
    "rate_limit": _Backoff(first_seconds=1, growth=3.0, longest_seconds=60),
}
# Every wait is at its longest by then, and a much higher power would overflow.
_HIGHEST_POWER = 10
# A wait is stretched by up to this factor, so that requests that failed together come back apart.
_MOST_JITTER = 1.1
# A server that asks for a longer wait has a quota for the hour or the day.
_LONGEST_DELAY_SECONDS = 120
# After so many failures in a row, each with its own retries, the rest are not worth the wait.
_MOST_FAILURES_IN_A_ROW = 16


class Client:
    """Stands between conversations and one provider. Many threads of the controller call it.

    The variants of a model share a client, and all runs share the store. So a request that any of
    them has made is not paid for again.
    """

    def __init__(
        self, provider: Provider, settings: ModelSettings, store: Store, meter: Meter
    ) -> None:
        self.provider = provider
        self.settings = settings
        self.meter = meter
        self._store = store
        self._slots = threading.Semaphore(provider.concurrency)
        self._lock = threading.Lock()
        self._failures_in_a_row = 0
        # Both are set once nothing more is to be asked. The event ends every wait.
        self._why_stopped: Exception | None = None
        self._stopped = threading.Event()

    def reply(self, request: Request) -> Reply:
        """Block until there is a reply.

        Raises `Unavailable` if there is none in this run, and `CodebenchError` if none can come.
        """
        provider = self.provider
        # These parts and their order are a file format: with any change, users would pay again.
        question = (provider.context(request), request.messages, request.sample)
        key = streamed_key(provider.identity, *question)
        label = _label(request, key)

        # Whoever else wants this reply waits here, and then finds it in the store.
        with self._store.claim(key, self._stopped):
            stored = self._from_store(key, request)
            if stored is None:
                stored = self._stored_by_earlier_version(question, request)
            if stored is not None:
                logger.debug("%s: found in the store", label)
                self.meter.add_stored()
                return stored

            # The reply is stored before its slot is free, so a run that is killed loses no more
            # replies than it has requests at once.
            with self._slots:
                reply = self._ask_with_retries(request, label)
                if reply.is_lasting:
                    self._store.put("reply", key, provider.to_store(reply))
                else:
                    logger.debug("%s: not stored, since another run may fare better", label)
            return reply

    def close(self) -> None:
        """Send nothing more, and end the requests that are waiting."""
        self._stop_asking(Unavailable("the run was stopped"))
        self.provider.close()

    def _from_store(self, key: str, request: Request) -> Reply | None:
        stored = self._store.get("reply", key, Reply)
        if stored is None:
            return None
        return self.provider.from_store(stored, request)

    def _stored_by_earlier_version(
        self, question: tuple[object, ...], request: Request
    ) -> Reply | None:
        """A reply under the provider's earlier identity, whose token limit did not cut it off."""
        identity = self.provider.earlier_identity()
        if not identity:
            return None
        stored = self._from_store(streamed_key(identity, *question), request)
        if stored is None or stored.finish == "truncated":
            return None
        return stored

    def _ask_with_retries(self, request: Request, label: str) -> Reply:
        retries = 0
        while True:
            with self.meter.admitted():
                self._raise_if_stopped()
                try:
                    return self._ask(request, label)
                except CodebenchError as error:
                    # Such as a wrong key, which every other request would meet too.
                    self._stop_asking(error)
                    raise
                except Unavailable as error:
                    if error.spent:
                        self.meter.add(error.spent, self.settings.cost(error.spent), is_reply=False)
                    seconds = _seconds_until_retry(error, retries)
                    if seconds is None or retries == self.settings.retries:
                        logger.debug("%s: no reply, after %d retries", label, retries)
                        self._count_failure(error)
                        raise
                    logger.debug("%s: %s, so trying again in %.1f s", label, error.retry, seconds)

            self._stopped.wait(seconds)
            retries += 1
            with self._lock:
                self.provider.retries += 1

    def _ask(self, request: Request, label: str) -> Reply:
        """Send the request once, and time and count its reply."""
        self.provider.prepare()
        logger.debug("%s: sending %d message(s)", label, len(request.messages))
        started = time.monotonic()
        reply = self.provider.reply(request)
        reply.seconds = round(time.monotonic() - started, 3)
        self._failures_in_a_row = 0
        logger.debug(
            "%s: finish %r, %s tokens in, %s out, %.3f s",
            label,
            reply.finish,
            reply.input_tokens,
            reply.output_tokens,
            reply.seconds,
        )

        reply.text = storable(reply.text)
        if reply.served:
            reply.served = storable(reply.served)
        if reply.reasoning:
            reply.reasoning = storable(reply.reasoning)
        spent = _spent(reply)
        self.meter.add(spent, self.settings.cost(spent or reply), is_reply=True)
        return reply

    def _count_failure(self, error: Unavailable) -> None:
        """Give the provider up once many requests in a row have failed for good."""
        if error.reason != "provider":
            return
        if error.is_about_prompt:
            self.meter.warn(str(error))
            return
        # One short outage can fail every request in flight, so the limit is well above that.
        limit = max(_MOST_FAILURES_IN_A_ROW, 2 * self.provider.concurrency)
        with self._lock:
            self._failures_in_a_row += 1
            failures = self._failures_in_a_row
            if failures >= limit and self._why_stopped is None:
                self.meter.warn(f"stopped asking after {failures} failures in a row: {error}")
                self._stop_asking(Unavailable(f"not asked, after {failures} failures: {error}"))

    def _stop_asking(self, why: Exception) -> None:
        if self._why_stopped is None:
            self._why_stopped = why
        self._stopped.set()

    def _raise_if_stopped(self) -> None:
        why = self._why_stopped
        if why is not None:
            # A copy, since threads that raised one exception would share its traceback.
            raise type(why)(str(why))


def _label(request: Request, key: str) -> str:
    """What the log calls a request. Not its source, since an agent's holds variables' values."""
    label = f"request {key[:8]}"
    if request.task:
        label += f" for {request.task.id!r} sample {request.sample}"
    return label


def _seconds_until_retry(error: Unavailable, retries: int) -> float | None:
    """How long to wait before the next try, or None if there is to be none."""
    if error.retry is None:
        return None
    jitter = random.uniform(1, _MOST_JITTER)

    if error.delay is not None and error.delay >= 0:
        if error.delay > _LONGEST_DELAY_SECONDS:
            return None
        return error.delay * jitter

    backoff = _BACKOFF[error.retry]
    seconds = backoff.first_seconds * backoff.growth ** min(retries, _HIGHEST_POWER)
    return min(seconds, backoff.longest_seconds) * jitter


def _spent(reply: Reply) -> Spent | None:
    """What a reply counts for under the caps, or None if that is not known."""
    if reply.estimate:
        return reply.estimate
    if reply.text and reply.output_tokens is None:
        return None
    return Spent(
        reply.input_tokens or 0,
        reply.output_tokens or 0,
        reply.cost,
        cached_tokens=reply.cached_tokens,
        cache_write_tokens=reply.cache_write_tokens,
    )
