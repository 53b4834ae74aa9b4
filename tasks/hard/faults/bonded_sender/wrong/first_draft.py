"""Predicts when each copy in flight will arrive, and buys another where that is worth its price."""

from collections import deque
from typing import NamedTuple

NUMBERS, WINDOW, LIFE = 128, 48, 30
# The delay, mean rate, queue limit, price and loss of each link.
LINKS = {
    "train": [(2, 1.8, 30, 0.1, 0.22), (4, 1.6, 50, 0.3, 0.1), (9, 2.0, 40, 0.6, 0.01)],
    "crowd": [(1, 2.2, 12, 0.05, 0.15), (3, 1.8, 60, 0.2, 0.06), (5, 1.2, 20, 0.9, 0.03)],
    "upload": [(2, 1.5, 80, 0.0, 0.2), (3, 1.5, 10, 0.05, 0.12), (6, 2.0, 30, 0.3, 0.01)],
}


class Tuning(NamedTuple):
    rate_gain: float = 0.25
    loss_gain: float = 0.2
    loss_fade: float = 0.1
    base_risk: float = 0.04
    silence_risk: float = 0.35
    recovery: float = 6.0
    horizon: float = 3.0
    thrift: float = 2.0
    copy_price: float = 1.5
    copy_floor: float = 0.3
    crowding: float = 0.3
    slack_weight: float = 0.3
    probe_gap: float = 3.0


TUNINGS = {
    "train": Tuning(),
    "crowd": Tuning(),
    "upload": Tuning(),
}


class Copy:
    def __init__(self, link: "Link", chunk: int, sent: int) -> None:
        self.link, self.chunk, self.sent = link, chunk, sent
        self.serial, self.due = link.serial, link.free
        self.gone = False


class Link:
    def __init__(self, number: int, profile: str) -> None:
        self.number, self.tuning = number, TUNINGS[profile]
        self.delay, self.mean, self.limit, self.price, self.floor = LINKS[profile][number]
        self.rate, self.loss, self.risk = self.mean, self.floor, self.floor
        self.flight: deque[Copy] = deque()
        self.serial = self.silence = self.last_sent = 0
        self.free = 0.0

    def hear(self, stamp: int, elapsed: int, top: int, delivered: int, held: int) -> None:
        tuning, passed = self.tuning, 0
        self.loss += (self.floor - self.loss) * min(1, tuning.loss_fade)
        while self.flight and self.flight[0].serial <= top:
            copy = self.flight.popleft()
            copy.gone = True
            passed += 1
            lost = copy.chunk >= delivered and not held >> copy.chunk - delivered & 1
            self.loss += (lost - self.loss) * min(1, tuning.loss_gain)
        backlog = self.flight and self.flight[0].sent + self.delay <= stamp
        if passed:
            sample = passed / (elapsed + self.silence)
            if self.silence < 3 and (backlog or sample > self.rate):
                self.rate += (sample - self.rate) * min(1, tuning.rate_gain)
            self.silence = 0
        elif backlog:
            self.silence += elapsed

    def predict(self, now: int, stamp: int) -> None:
        while self.flight and self.flight[0].sent + LIFE < now:
            self.flight.popleft().gone = True
        doubt = max(0, self.silence - 0.5 / self.rate) * self.tuning.silence_risk
        self.risk = min(0.97, self.loss + self.tuning.base_risk + doubt)
        due = stamp
        for copy in self.flight:
            due = copy.due = max(due + 1 / self.rate, copy.sent + self.delay)
        self.free = max(due + 1 / self.rate, now + self.delay)


class Sender:
    def __init__(self, profile: str) -> None:
        self.tuning = TUNINGS[profile]
        self.links = [Link(number, profile) for number in range(3)]
        self.now = self.stamp = -1
        self.total = self.delivered = self.held = 0
        self.ends: set[int] = set()
        self.copies: dict[int, list[Copy]] = {}
        self.oldest: deque[float] = deque(maxlen=LIFE)
        self.packets: list[tuple[int, int]] = []

    def tick(self, messages: list[int], reports: list[tuple[int, ...]]) -> list[tuple[int, int]]:
        self.now += 1
        for size in messages:
            self.total += size
            self.ends.add(self.total - 1)
        for report in sorted(reports):
            if report[0] > self.stamp:
                self._hear(*report)
        for link in self.links:
            link.predict(self.now, self.stamp)
        self.packets = []
        safe = min(self.oldest, default=NUMBERS) + NUMBERS - WINDOW
        end = min(self.total, self.delivered + WINDOW, safe)
        self._plan([c for c in range(self.delivered, end) if not self.held >> c - self.delivered & 1])
        self.oldest.append(min([chunk for _, chunk in self.packets], default=float("inf")))
        return self.packets

    def _hear(self, stamp: int, number: int, held: int, *tops: int) -> None:
        for _ in range((number - self.delivered) % NUMBERS):
            self.copies.pop(self.delivered, None)
            self.delivered += 1
        for link, top in zip(self.links, tops, strict=True):
            link.hear(stamp, stamp - self.stamp, top, self.delivered, held)
        self.stamp, self.held = stamp, held

    def _send(self, link: Link, chunk: int) -> None:
        if len(self.packets) < 30:
            link.serial += 1
            copy = Copy(link, chunk, self.now)
            link.flight.append(copy)
            link.free += 1 / link.rate
            link.last_sent = self.now
            self.copies.setdefault(chunk, []).append(copy)
            self.packets.append((link.number, chunk))

    def _expected(self, chunk: int) -> float:
        """When the chunk should arrive, or 0 if no copy is in flight."""
        copies = [copy for copy in self.copies.get(chunk, ()) if not copy.gone]
        if not copies:
            return 0
        copies.sort(key=lambda copy: copy.due)
        expected = max(copies[-1].due, self.now) + self.tuning.recovery
        for copy in reversed(copies):
            expected = copy.due + copy.link.risk * (expected - copy.due)
        return expected

    def _open(self) -> list[Link]:
        return [
            link
            for link in self.links
            if link.free - self.now - link.delay < self.tuning.horizon and link.risk < 0.7
        ]

    def _plan(self, missing: list[int]) -> None:
        tuning, front = self.tuning, 0.0
        unsent = sum(chunk not in self.copies for chunk in missing)
        for chunk in missing:
            links = self._open()
            if not links:
                break
            expected = self._expected(chunk)
            if not expected:
                link = min(
                    links,
                    key=lambda k: max(k.free, front) + k.risk * tuning.recovery + k.price * tuning.thrift,
                )
                self._send(link, chunk)
                expected = self._expected(chunk)
            weight = 1 if expected > front else tuning.slack_weight
            gain, link = max(
                (
                    (
                        (expected - k.free) * (1 - k.risk) * weight
                        - k.price * tuning.copy_price
                        - tuning.crowding * min(unsent, 10) / k.rate,
                        k,
                    )
                    for k in links
                ),
                key=lambda pair: pair[0],
            )
            if gain > tuning.copy_floor:
                self._send(link, chunk)
                expected = self._expected(chunk)
            front = max(front, expected)
        for link in self.links:
            if missing and link.risk >= 0.7 and self.now - link.last_sent >= tuning.probe_gap:
                self._send(link, missing[0])
