import math
from collections import defaultdict
from dataclasses import dataclass, field


class Locked(Exception):
    def __init__(self, retry_after: int) -> None:
        self.retry_after = retry_after


@dataclass
class _Record:
    failures: list[float] = field(default_factory=list)
    # Kept apart: in floats, (locked_at + length) - locked_at can exceed length.
    locked_at: float = -math.inf
    length: float = 0


class Throttle:
    def __init__(self, clock, check, limit=3, window=60, penalty=30, max_penalty=200):
        self._clock, self._check, self._limit, self._window = clock, check, limit, window
        self._penalty, self._max_penalty = penalty, max_penalty
        self._accounts: dict[str, _Record] = defaultdict(_Record)
        self._addresses: dict[str, _Record] = defaultdict(_Record)

    def attempt(self, name: str, password: str, address: str) -> bool:
        key, now = name, self._clock()
        account, source = self._accounts[key], self._addresses[address]
        wait = max(record.length - (now - record.locked_at) for record in (account, source))
        if wait > 0:
            raise Locked(math.ceil(wait))
        if self._check(name, password):
            del self._accounts[key]
            return True
        self._fail(account, self._limit, now)
        self._fail(source, 2 * self._limit, now)
        return False

    def _fail(self, record: _Record, limit: int, now: float) -> None:
        record.failures = [*(at for at in record.failures if now - at < self._window), now]
        if len(record.failures) == limit:
            record.locked_at = now
            record.length = min(2 * record.length or self._penalty, self._max_penalty)
            record.failures.clear()
