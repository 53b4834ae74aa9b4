"""Predicts when each copy in flight will arrive, and buys another where that is worth its price."""

from collections import deque
from itertools import islice
from typing import NamedTuple

NUMBERS, WINDOW, LIFE = 128, 48, 30
# The delay, mean rate, price, loss, fades and stalls of each link.
LINKS = {
    "train": [(2, 1.8, 0.1, 0.22, 5, 1), (4, 1.6, 0.3, 0.1, 1, 4), (9, 2.0, 0.6, 0.01, 1, 0)],
    "crowd": [(1, 2.2, 0.05, 0.15, 3, 0), (3, 1.8, 0.2, 0.06, 0, 5), (5, 1.2, 0.9, 0.03, 2, 2)],
    "upload": [(2, 1.5, 0.0, 0.2, 2, 3), (3, 1.5, 0.05, 0.12, 4, 0), (6, 2.0, 0.3, 0.01, 1, 2)],
}
ByLink = tuple[float, float, float]


class Tuning(NamedTuple):
    rate_gain: float = 0.3
    rate_rise: float = 0.3
    rate_fade: float = 0.03
    false_silence: float = 0.05
    healing: float = 0.1
    persistence: float = 0.06
    hazard: ByLink = (1.0, 1.0, 1.0)
    optimism: ByLink = (1.0, 1.0, 1.0)
    horizon: ByLink = (2.0, 2.0, 2.0)
    recovery: ByLink = (4.0, 4.0, 4.0)
    toll: ByLink = (0.3, 0.3, 0.3)
    copy_floor: ByLink = (0.1, 0.1, 0.1)
    probe: ByLink = (1.0, 1.0, 1.0)
    aversion: float = 8.0
    thrift: float = 1.0
    haste: float = 0.2
    spread: float = 0.25
    base_weight: float = 1.5
    message_weight: float = 0.3
    crowding: float = 0.3
    queueing: float = 0.2
    slack: float = 0.15
    front_share: float = 0.8
    hopeless: float = 0.6
    keepalive: ByLink = (2.0, 4.0, 20.0)
    rescue: float = 0.3


TUNINGS = {
    "train": Tuning(
        rate_gain=0.439,
        rate_rise=1.52,
        rate_fade=0.0323,
        false_silence=0.1,
        healing=0.132,
        persistence=0.0202,
        hazard=(0.342, 0.826, 0.647),
        optimism=(0.916, 0.971, 1.1),
        horizon=(4.0, 2.24, 1.61),
        recovery=(7.74, 6.45, 5.57),
        toll=(0.113, 0.26, 0.168),
        copy_floor=(0.182, 0.089, 0.0455),
        probe=(0.797, 1.25, 1.5),
        aversion=8.11,
        thrift=2.02,
        haste=0.0471,
        spread=0.391,
        base_weight=0.191,
        message_weight=0.548,
        crowding=0.263,
        queueing=0.646,
        slack=0.216,
        front_share=1.36,
        hopeless=1.04,
        keepalive=(33.3, 22.5, 145.0),
        rescue=0.137,
    ),
    "crowd": Tuning(
        rate_gain=0.476,
        rate_rise=0.393,
        rate_fade=0.0444,
        false_silence=0.15,
        healing=0.199,
        persistence=0.0664,
        hazard=(2.32, 2.51, 0.761),
        optimism=(0.9, 1.04, 0.735),
        horizon=(3.25, 6.25, 1.7),
        recovery=(7.06, 1.2, 3.93),
        toll=(0.168, 0.971, 0.281),
        copy_floor=(0.112, 0.0401, 0.0626),
        probe=(3.3, 0.367, 0.548),
        aversion=4.03,
        thrift=1.89,
        haste=0.14,
        spread=2.0,
        base_weight=0.857,
        message_weight=0.199,
        crowding=0.313,
        queueing=0.718,
        slack=0.173,
        front_share=2.81,
        hopeless=0.468,
        keepalive=(3.08, 6.92, 35.7),
        rescue=0.433,
    ),
    "upload": Tuning(
        rate_gain=0.387,
        rate_rise=1.12,
        rate_fade=0.0933,
        false_silence=0.161,
        healing=0.156,
        persistence=0.096,
        hazard=(1.05, 1.07, 0.678),
        optimism=(0.947, 0.9, 0.777),
        horizon=(2.49, 2.55, 2.31),
        recovery=(4.42, 2.77, 3.38),
        toll=(0.261, 0.219, 1.09),
        copy_floor=(0.0655, 0.312, 0.115),
        probe=(0.782, 0.766, 0.543),
        aversion=5.61,
        thrift=2.59,
        haste=0.0964,
        spread=0.531,
        base_weight=2.39,
        message_weight=0.69,
        crowding=1.46,
        queueing=0.879,
        slack=0.206,
        front_share=3.18,
        hopeless=0.755,
        keepalive=(19.5, 3.29, 12.6),
        rescue=0.227,
    ),
}


class Copy:
    def __init__(self, link: "Link", chunk: int, sent: int) -> None:
        self.link, self.chunk, self.sent = link, chunk, sent
        self.serial, self.due = link.serial, link.free
        self.gone = False


class Link:
    """Believes, with some chance, that the link is in a fade or in a stall."""

    def __init__(self, number: int, profile: str) -> None:
        self.number, self.tuning = number, TUNINGS[profile]
        self.delay, self.mean, self.price, self.loss, self.fades, self.stalls = LINKS[profile][
            number
        ]
        self.hazard = (self.fades + self.stalls) / 300 * self.tuning.hazard[number]
        self.rate, self.fade, self.stall = self.mean, 0.0, 0.0
        self.flight: deque[Copy] = deque()
        self.serial = self.silence = self.last_sent = self.stamp = 0
        self.free = self.step = 0.0

    def hear(self, stamp: int, top: int, delivered: int, held: int) -> None:
        tuning, elapsed, passed, lost = self.tuning, stamp - self.stamp, 0, 0
        self.stamp = stamp
        while self.flight and self.flight[0].serial <= top:
            copy = self.flight.popleft()
            copy.gone = True
            passed += 1
            lost += copy.chunk >= delivered and not held >> copy.chunk - delivered & 1
        backlog = sum(copy.sent + self.delay <= stamp for copy in islice(self.flight, 3))
        self.rate += (self.mean - self.rate) * min(1, tuning.rate_fade)
        if passed:
            lost = min(lost, 1) if self.silence else min(lost, 4)
            arrived = max(1, min(passed - lost, 1 if self.silence else 2))
            self._weigh(self.loss**lost, 0.85**lost * 0.15**arrived, 0)
            sample = passed / (elapsed + self.silence)
            if self.silence < 3 and (backlog or sample > self.rate):
                gain = tuning.rate_gain if backlog else tuning.rate_rise
                self.rate += (sample - self.rate) * min(1, gain)
            self.silence = 0
        elif backlog:
            slow = max(0, 1 - self.rate) if self.silence < 2 else 0
            self._weigh(slow + tuning.false_silence + self.loss**backlog, 0.8, 1)
            self.silence += elapsed
        else:
            self._weigh(1, 1, 1)

    def _weigh(self, if_well: float, if_fade: float, if_stall: float) -> None:
        well, stay = 1 - self.fade - self.stall, 1 / (1 + self.tuning.healing)
        fade = self.fade * stay + well * self.fades / 250
        stall = self.stall * stay + well * self.stalls / 250
        total = (1 - fade - stall) * if_well + fade * if_fade + stall * if_stall
        self.fade, self.stall = fade * if_fade / total, stall * if_stall / total

    def trouble(self, due: float) -> float:
        """The chance that a fade or a stall catches the packet that is due then."""
        ahead, present = due - self.stamp, self.fade + self.stall
        lasting = present / (1 + ahead * self.tuning.persistence * (1 - present))
        return min(0.98, lasting + (1 - present) * ahead * self.hazard)

    def predict(self, now: int) -> None:
        while self.flight and self.flight[0].sent + LIFE < now:
            self.flight.popleft().gone = True
        self.step = 1 / (self.rate * self.tuning.optimism[self.number])
        due = self.stamp
        for copy in self.flight:
            due = copy.due = max(due + self.step, copy.sent + self.delay)
        self.free = max(due + self.step, now + self.delay)


class Sender:
    def __init__(self, profile: str) -> None:
        self.tuning = TUNINGS[profile]
        self.links = [Link(number, profile) for number in range(3)]
        self.now = self.stamp = -1
        self.total = self.delivered = self.held = 0
        self.ends: deque[int] = deque()
        self.copies: dict[int, list[Copy]] = {}
        self.oldest: deque[float] = deque(maxlen=LIFE)
        self.packets: list[tuple[int, int]] = []

    def tick(self, messages: list[int], reports: list[tuple[int, ...]]) -> list[tuple[int, int]]:
        self.now += 1
        for size in messages:
            self.total += size
            self.ends.append(self.total)
        for report in sorted(reports):
            if report[0] > self.stamp:
                self._hear(*report)
        for link in self.links:
            link.predict(self.now)
        self.packets = []
        safe = min(self.oldest, default=NUMBERS) + NUMBERS - WINDOW
        end = min(self.total, self.delivered + WINDOW, safe)
        self._plan(
            [c for c in range(self.delivered, end) if not self.held >> c - self.delivered & 1]
        )
        self.oldest.append(min([chunk for _, chunk in self.packets], default=float("inf")))
        return self.packets

    def _hear(self, stamp: int, number: int, held: int, *tops: int) -> None:
        before = self.delivered
        for _ in range((number - self.delivered) % NUMBERS):
            self.copies.pop(self.delivered, None)
            self.delivered += 1
        for link, top in zip(self.links, tops, strict=True):
            link.hear(stamp, top, self.delivered, held)
        self.stamp, self.held = stamp, held | self.held >> self.delivered - before
        while self.ends and self.ends[0] <= self.delivered:
            self.ends.popleft()

    def _send(self, link: Link, chunk: int) -> None:
        if len(self.packets) < 30:
            link.serial += 1
            copy = Copy(link, chunk, self.now)
            link.flight.append(copy)
            link.free += link.step
            link.last_sent = self.now
            self.copies.setdefault(chunk, []).append(copy)
            self.packets.append((link.number, chunk))

    def _outlook(self, chunk: int) -> list[tuple[float, float, Link]]:
        """The time, the chance of trouble and the link of each copy in flight."""
        copies = self.copies.get(chunk, ())
        return [(c.due, c.link.trouble(c.due), c.link) for c in copies if not c.gone]

    def _lateness(self, outlook: list, front: float, fallback: float) -> float:
        """When the chunk should arrive, where arriving before the front is worth little."""
        slack, chance, expected, seen = self.tuning.slack, 1.0, 0.0, []
        for due, trouble, link in sorted(outlook, key=lambda copy: copy[0]):
            risk = trouble + (1 - trouble) * link.loss
            if link in seen:
                risk = (trouble + (1 - trouble) * link.loss**2) / risk
            seen.append(link)
            due = min(due, fallback)
            expected += chance * (1 - risk) * (max(due, front) + slack * due)
            chance *= risk
        return expected + chance * (max(fallback, front) + slack * fallback)

    def _open(self) -> list[Link]:
        return [
            link
            for link in self.links
            if link.free - self.now - link.delay < self.tuning.horizon[link.number]
            and link.fade + link.stall < min(0.9, self.tuning.hopeless)
        ]

    def _score(self, link: Link, front: float) -> float:
        tuning = self.tuning
        risk = link.trouble(link.free) + link.loss
        price = link.price * tuning.thrift + tuning.toll[link.number]
        return max(link.free, front) + link.free * tuning.haste + risk * tuning.aversion + price

    def _plan(self, missing: list[int]) -> None:
        tuning, front, message = self.tuning, float(self.now), 0
        unsent = sum(chunk not in self.copies for chunk in missing)
        ends, links = list(self.ends), self._open()
        soonest = min([link.free for link in links], default=0)
        for chunk in missing:
            if not links:
                break
            while ends[message] <= chunk:
                message += 1
            outlook = self._outlook(chunk)
            if not outlook:
                # The message cannot be complete before the chunks after this one have gone too.
                rest = 0 if chunk in self.copies else ends[message] - 1 - chunk
                finish = max(front, soonest + rest * tuning.spread)
                link = min(links, key=lambda k, finish=finish: self._score(k, finish))
                self._send(link, chunk)
                outlook, links = self._outlook(chunk), self._open()
            last = self.copies.get(ends[message] - 1)
            finish = max(front, min(copy.due for copy in last)) if last else front
            weight = tuning.base_weight + (len(ends) - message) * tuning.message_weight
            if links and self._copy(chunk, outlook, links, finish, weight, unsent):
                outlook, links = self._outlook(chunk), self._open()
            due = (
                min(
                    due + trouble * tuning.aversion * tuning.front_share
                    for due, trouble, _ in outlook
                )
                if outlook
                else front
            )
            front = max(front, due)
        for link in self.links:
            doubt = (link.fade + link.stall) * tuning.probe[link.number]
            idle = self.now - link.last_sent
            if (
                missing
                and idle
                and (idle * doubt * (1.05 - link.stall) > 0.3 + link.price or idle > LIFE)
            ):
                self._send(link, min(missing, key=lambda chunk: len(self._outlook(chunk))))
            elif idle > tuning.keepalive[link.number] and self.delivered:
                self._send(link, missing[0] if missing else self.delivered - 1)

    def _copy(
        self, chunk: int, outlook: list, links: list[Link], front: float, weight: float, unsent: int
    ) -> bool:
        """Sends one more copy if it gains enough, and says whether it did."""
        if not 0 < len(outlook) < 5:
            return False
        tuning, best, choice = self.tuning, 0.0, None
        noticed = min(due + tuning.recovery[link.number] for due, _, link in outlook)
        fallback = max(noticed, self.now + 2) + min(link.free for link in links) - self.now
        fallback += tuning.rescue * min(3, len(self.copies[chunk]) - len(outlook))
        before = self._lateness(outlook, front, fallback)
        for link in links:
            price = link.price + tuning.copy_floor[link.number]
            price += link.step * tuning.crowding * min(unsent, 12)
            price += tuning.queueing * (link.free - self.now - link.delay)
            if (before - max(link.free, front) - tuning.slack * link.free) * weight > price:
                more = [*outlook, (link.free, link.trouble(link.free), link)]
                gain = (before - self._lateness(more, front, fallback)) * weight - price
                if gain > best:
                    best, choice = gain, link
        if choice:
            self._send(choice, chunk)
        return choice is not None
