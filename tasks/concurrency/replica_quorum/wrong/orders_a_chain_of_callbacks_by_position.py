import threading
from concurrent.futures import Future, InvalidStateError


class NoQuorum(Exception):
    def __init__(self, errors=()):
        self.errors = list(errors)
        super().__init__(self.errors)


def quorum(futures, needed):
    replicas = list(dict.fromkeys(futures))
    if not 1 <= needed <= len(replicas):
        raise ValueError("needed must be between 1 and the number of replicas")

    result = Future()
    lock = threading.RLock()
    pending = dict.fromkeys(replicas)
    groups = []
    errors = []
    decided = False

    def count(future):
        """Count one outcome. Return (setter, argument) if it decides the result."""
        del pending[future]
        if not future.cancelled():
            error = future.exception()
            if error is not None:
                errors.append(error)
            else:
                value = future.result()
                for group in groups:
                    if group[0] == value:
                        group.append(value)
                        break
                else:
                    group = [value]
                    groups.append(group)
                if len(group) >= needed:
                    return result.set_result, group[0]
        if max(map(len, groups), default=0) + len(pending) < needed:
            return result.set_exception, NoQuorum(errors)
        return None

    def update(latest=None):
        nonlocal decided
        with lock:
            if decided or (latest is not None and latest not in pending):
                return
            # Another's callback on an input may have finished `latest` before ours on that
            # input got its turn, so inputs that are finished but not yet counted come first.
            finished = [future for future in pending if future is not latest and future.done()]
            if latest is not None:
                finished.append(latest)
            for future in finished:
                if verdict := count(future):
                    decided = True
                    break
            else:
                return
        # Outside the lock, since this runs other people's callbacks.
        setter, argument = verdict
        try:
            setter(argument)
        except InvalidStateError:
            pass  # the holder cancelled first

    def finish(_):
        nonlocal decided
        with lock:
            decided = True
        if result.cancelled():
            result.set_running_or_notify_cancel()  # wakes wait() and as_completed()
        for future in replicas:
            if not future.done():
                future.cancel()

    result.add_done_callback(finish)
    update()
    for future in replicas:
        future.add_done_callback(update)
    return result
