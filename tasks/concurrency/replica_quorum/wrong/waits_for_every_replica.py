import threading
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
        for answer in answers:
            if answers.count(answer) >= needed:
                return outcome.set_result, answer
        if not unfinished:
            return outcome.set_exception, NoQuorum(errors)
        return None

    def finished(replica):
        with lock:
            if verdicts or not (verdict := count(replica)):
                return
            verdicts.append(verdict)
        settle, value = verdict
        with suppress(InvalidStateError):  # The holder has cancelled it.
            settle(value)

    outcome.add_done_callback(lambda _: [replica.cancel() for replica in replicas])
    for replica in replicas:
        replica.add_done_callback(finished)
    return outcome
