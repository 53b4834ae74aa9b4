import threading
from collections import deque
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress


class NoQuorum(Exception):
    def __init__(self, errors):
        self.errors = errors


def quorum(futures, needed):
    replicas = list(dict.fromkeys(futures))
    if not 1 <= needed <= len(replicas):
        raise ValueError
    outcome, lock = Future(), threading.Lock()
    unfinished, answers, errors, verdicts = set(replicas), [], [], []

    def count(replica):
        unfinished.remove(replica)
        if not replica.cancelled():
            if replica.exception() is None:
                answers.append(replica.result())
            else:
                errors.append(replica.exception())
        # Not `list.count`, for which an object agrees with itself even if it is NaN.
        votes = [1 + sum(a == b for b in answers[n + 1 :]) for n, a in enumerate(answers)]
        if needed in votes:
            return outcome.set_result, answers[votes.index(needed)]
        if max(votes, default=0) + len(unfinished) < needed:
            return outcome.set_exception, NoQuorum(errors)
        return None

    def finished(replica):
        with lock:
            if verdicts:
                return
            verdict = next(filter(None, map(count, order.known_after(replica))), None)
            if not verdict:
                return
            verdicts.append(verdict)
        settle, value = verdict
        with suppress(InvalidStateError):  # The holder has cancelled it.
            settle(value)

    order = _FinishingOrder(replicas)
    outcome.add_done_callback(lambda _: [replica.cancel() for replica in replicas])
    for replica in replicas:
        replica.add_done_callback(finished)
    return outcome


class _FinishingOrder:
    """Works out the order in which futures finished from the order in which we hear of them.

    When somebody's earlier callback on one future finishes another, we hear of the second first.
    So futures that are found finished together did so in the reverse order of their callbacks.
    """

    def __init__(self, futures):
        self._heard = {}
        self._unseen = futures
        self._batches = deque([future] for future in self._newly_done())

    def known_after(self, future):
        self._heard[future] = len(self._heard)
        self._batches.append(self._newly_done())
        while self._batches and sum(f not in self._heard for f in self._batches[0]) <= 1:
            batch = self._batches.popleft()
            yield from sorted(batch, key=lambda f: -self._heard.get(f, len(self._heard)))

    def _newly_done(self):
        done = dict.fromkeys(future for future in self._unseen if future.done())
        self._unseen = [future for future in self._unseen if future not in done]
        return list(done)
