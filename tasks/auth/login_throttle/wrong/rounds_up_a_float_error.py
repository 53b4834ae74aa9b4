import math
from collections import deque


class Locked(Exception):
    def __init__(self, retry_after):
        super().__init__(retry_after)
        self.retry_after = retry_after


class _Record:
    def __init__(self):
        self.failures = deque()
        self.until = -math.inf
        self.duration = None


class Throttle:
    def __init__(self, clock, check, limit=3, window=60, penalty=30, max_penalty=200):
        self._clock = clock
        self._check = check
        self._limit = limit
        self._window = window
        self._penalty = penalty
        self._max_penalty = max_penalty
        self._records = {}

    def attempt(self, name: str, password: str, address: str) -> bool:
        account = ("account", name.strip().casefold())
        source = ("address", address)
        now = self._clock()
        records = [self._records.get(key) for key in (account, source)]
        until = max((record.until for record in records if record), default=now)
        if until > now:
            raise Locked(math.ceil(until - now))

        answer = self._check(name, password)
        if answer:
            # The address keeps its count: a guesser can sign in to an account of their own.
            self._records.pop(account, None)
        else:
            now = self._clock()
            self._fail(account, self._limit, now)
            self._fail(source, 2 * self._limit, now)
        return answer

    def _fail(self, key, limit, now):
        record = self._records.setdefault(key, _Record())
        failures = record.failures
        while failures and now >= failures[0] + self._window:
            failures.popleft()
        failures.append(now)
        if len(failures) >= limit:
            failures.clear()
            duration = self._penalty if record.duration is None else 2 * record.duration
            record.duration = min(duration, self._max_penalty)
            record.until = now + record.duration
