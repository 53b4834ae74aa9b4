"""Keeps the servers' queues short, serves small reads first, and hedges around silent servers."""

from collections import deque
from typing import NamedTuple

# The speeds and distances of the servers.
SERVERS = {
    "photos": ([2] * 10, [1] * 10),
    "regions": ([3, 3, 2, 2, 1, 3, 3, 2, 2, 1], [1] * 5 + [3] * 5),
    "pauses": ([2, 3] * 5, [1, 1, 1, 2, 2] * 2),
}


# For reads of one unit, of two, of up to four, and of more.
BySize = tuple[float, float, float, float]


class Tuning(NamedTuple):
    rate_gain: float = 0.6
    rate_fade: float = 0.04
    pause_fade: float = 0.5
    silence: float = 1.5
    alarm: float = 3.0
    alarm_decay: float = 0.5
    staleness: float = 0.03
    horizon: BySize = (2.0, 1.5, 1.0, 0.7)
    work_price: BySize = (0.3, 0.3, 0.4, 0.6)
    hedge_gain: BySize = (0.5, 0.7, 1.0, 2.0)
    hedge_price: BySize = (0.5, 0.5, 0.5, 0.5)
    insurance: BySize = (0.3, 0.3, 0.3, 0.3)
    lead: BySize = (4.0, 4.0, 4.0, 4.0)
    near_price: BySize = (0.2, 0.2, 0.2, 0.2)
    lane_price: BySize = (0.03, 0.03, 0.1, 0.2)
    haste: float = 0.3
    reserve: float = 0.5
    load_price: float = 0.03
    age: float = 0.03
    progress: float = 0.5
    regret: float = 3.0
    probe: float = 6.0
    afterthought: BySize = (1.0, 1.0, 1.0, 1.0)
    depth: BySize = (2.0, 2.0, 2.0, 2.0)


TUNINGS = {
    "photos": Tuning(
        rate_gain=0.714,
        rate_fade=0.129,
        pause_fade=0.203,
        silence=0.374,
        alarm=0.806,
        alarm_decay=0.243,
        staleness=0.0443,
        horizon=(5.37, 4.46, 1.29, 0.464),
        work_price=(0.243, 0.113, 0.0553, 1.06),
        hedge_gain=(0.615, 0.515, 0.387, 0.593),
        hedge_price=(0.461, 0.0666, 0.046, 0.217),
        insurance=(0.67, 0.366, 0.344, 0.252),
        lead=(17.7, 5.33, 11.1, 6.98),
        near_price=(0.131, 0.236, 0.385, 0.042),
        lane_price=(0.109, 0.0403, 0.528, 0.048),
        haste=0.658,
        reserve=0.0752,
        load_price=0.0454,
        age=0.0381,
        progress=0.721,
        regret=8.89,
        probe=14.4,
        afterthought=(0.609, 0.62, 1.65, 0.664),
        depth=(1.81, 1.32, 1.87, 2.64),
    ),
    "regions": Tuning(
        rate_gain=0.552,
        rate_fade=0.209,
        pause_fade=0.15,
        silence=0.8,
        alarm=2.8,
        alarm_decay=0.509,
        staleness=0.0169,
        horizon=(3.64, 7.42, 2.88, 1.59),
        work_price=(0.509, 0.33, 0.193, 0.374),
        hedge_gain=(0.42, 0.484, 0.721, 0.621),
        hedge_price=(0.673, 0.114, 0.116, 0.503),
        insurance=(0.29, 0.619, 0.236, 0.241),
        lead=(6.55, 7.36, 6.74, 9.56),
        near_price=(0.0995, 0.157, 0.123, 0.309),
        lane_price=(0.0866, 0.0356, 0.797, 0.0673),
        haste=0.308,
        reserve=0.301,
        load_price=0.0414,
        age=0.039,
        progress=0.545,
        regret=13.0,
        probe=4.41,
        afterthought=(1.15, 0.614, 0.509, 1.31),
        depth=(2.23, 2.65, 1.07, 2.0),
    ),
    "pauses": Tuning(
        rate_gain=0.528,
        rate_fade=0.161,
        pause_fade=0.592,
        silence=0.282,
        alarm=3.41,
        alarm_decay=0.339,
        staleness=0.0184,
        horizon=(3.35, 2.87, 4.05, 1.38),
        work_price=(0.498, 0.0984, 0.106, 0.355),
        hedge_gain=(0.456, 0.94, 0.467, 0.707),
        hedge_price=(0.211, 0.0832, 0.0515, 0.212),
        insurance=(0.955, 0.726, 0.388, 0.288),
        lead=(9.17, 5.75, 8.56, 11.8),
        near_price=(0.298, 0.215, 0.346, 0.0591),
        lane_price=(0.0189, 0.0654, 0.1, 0.0473),
        haste=0.45,
        reserve=0.33,
        load_price=0.0292,
        age=0.0258,
        progress=0.591,
        regret=8.71,
        probe=8.45,
        afterthought=(1.05, 0.928, 0.251, 0.585),
        depth=(3.55, 2.34, 3.8, 2.91),
    ),
}


class Read:
    def __init__(self, number: int, size: int, servers: list["Server"], now: int) -> None:
        self.number, self.size, self.servers, self.born = number, size, servers, now
        self.versions: dict[Server, int] = {}
        self.fragments: dict[int, dict[Server, int]] = {}
        self.flying: list[Request] = []
        self.target: int | None = None
        self.rank = (size > 1) + (size > 2) + (size > 4)

    def choose(self) -> list[int]:
        """Returns the fragments of an answer, or else settles on the version to collect."""
        masks = list(self.versions.values())
        if len(masks) < 3:
            return []
        floor = max(masks).bit_length() - 1
        while sum(not mask >> floor & 1 for mask in masks) > 2:
            floor -= 1
        for version, numbers in self.fragments.items():
            if version >= floor and len(numbers) >= 3:
                return list(numbers.values())
        # A newer version that two servers have already sent is usually quicker to complete.
        self.target = floor
        for version, numbers in self.fragments.items():
            missing = sum(not mask >> version & 1 for mask in masks)
            if (
                version > floor
                and missing < 2
                and len(numbers) > len(self.fragments.get(floor, ()))
            ):
                self.target = version
        return []


class Request:
    def __init__(self, number: int, read: Read, server: "Server", now: int) -> None:
        self.number, self.read, self.server, self.sent = number, read, server, now
        self.version, self.gone = read.target, False
        self.start = self.due = server.free


class Server:
    def __init__(self, number: int, speed: int, distance: int, tuning: Tuning) -> None:
        self.number, self.speed, self.trip, self.tuning = number, speed, 2 * distance, tuning
        self.queue: deque[Request] = deque()
        self.pace = 1 / speed
        self.heard = self.free = self.overdue = self.risk = 0.0
        self.probed = 0

    def hear(self, request: Request, now: int) -> None:
        if request.gone:
            return
        while not request.gone:
            self.queue.popleft().gone = True
        spent = now - max(self.heard, request.sent + self.trip - 1)
        normal, size = 1 / self.speed, request.read.size
        if spent > 4 * size * normal + 1.5:  # That was a pause, and it is over.
            self.pace += (normal - self.pace) * min(1, self.tuning.pause_fade)
        elif spent < 4 * size * normal - 0.99:
            self.pace += (normal - self.pace) * min(1, 2 * self.tuning.rate_gain)
        elif spent > size * normal + 0.99:
            self.pace += (4 * normal - self.pace) * min(1, self.tuning.rate_gain)
        self.heard = now

    def predict(self, now: int) -> None:
        tuning = self.tuning
        self.pace += (1 / self.speed - self.pace) * min(1, tuning.rate_fade)
        while self.queue and max(self.heard, self.queue[0].sent) + 40 < now:
            self.queue.popleft().gone = True
        due, self.overdue = self.heard, 0
        for place, request in enumerate(self.queue):
            request.start = max(due, request.sent + self.trip - 1)
            due = request.start + request.read.size * self.pace
            if not place and request.start + request.read.size / self.speed <= now:
                self.overdue = now + 1 - request.start - request.read.size / self.speed
                wait = tuning.alarm + min(self.overdue, 8) * tuning.silence
                due = max(due, now + wait + request.read.size * self.pace * tuning.alarm_decay)
            request.due = due
        self.free = max(due, now + self.trip - 1)
        self.risk = min(now - self.heard, 15) * tuning.staleness


class Reader:
    def __init__(self, profile: str) -> None:
        self.tuning = TUNINGS[profile]
        speeds, distances = SERVERS[profile]
        self.servers = [Server(n, speeds[n], distances[n], self.tuning) for n in range(10)]
        self.reads: dict[int, Read] = {}
        self.requests: list[Request] = []
        self.now = -1

    def tick(self, reads: list[tuple], replies: list[tuple[int, int]]) -> tuple[list, list, list]:
        self.now += 1
        self.fetches, self.cancels, self.answers = [], [], []
        for number, size, places in reads:
            self.reads[number] = Read(number, size, [self.servers[n] for n in places], self.now)
        for number, versions in replies:
            self._hear(self.requests[number], versions)
        for server in self.servers:
            server.predict(self.now)
        reads = sorted(self.reads.values(), key=self._priority)
        for read in reads:
            self._plan(read, again=False)
        for read in reads:  # Capacity that is still spare insures what was just sent.
            if read.flying and read.flying[-1].sent == self.now:
                self._plan(read, again=True)
        return self.fetches, self.cancels[:60], self.answers

    def _hear(self, request: Request, versions: int) -> None:
        read, server = request.read, request.server
        server.hear(request, self.now)
        if read.number not in self.reads:
            return
        read.versions[server] = read.versions.get(server, 0) | versions
        version = versions.bit_length() - 1 if request.version is None else request.version
        if versions >> version & 1:
            read.fragments.setdefault(version, {})[server] = request.number
        if numbers := read.choose():
            self.answers.append((read.number, numbers))
            del self.reads[read.number]
            for other in read.flying:
                self._cancel(other)

    def _cancel(self, request: Request) -> None:
        """Withdraws a request, unless the server will have begun on it."""
        server = request.server
        if request.gone or request is server.queue[0] or request.sent == self.now:
            return
        if request.start >= self.now + server.trip - 1:
            self.cancels.append(request.number)
            request.server.queue.remove(request)
            request.gone = True

    def _send(self, read: Read, server: Server) -> None:
        if len(self.fetches) < 60:
            request = Request(len(self.requests), read, server, self.now)
            server.free = request.due = server.free + read.size * server.pace
            server.queue.append(request)
            read.flying.append(request)
            self.requests.append(request)
            self.fetches.append((read.number, server.number, read.target))

    def _plan(self, read: Read, again: bool) -> None:
        tuning, target = self.tuning, read.target
        read.flying = [request for request in read.flying if not request.gone]
        if target is None:
            done = set(read.versions)
            need = 3 - len(done)
        else:
            done = set(read.fragments.get(target, ()))
            need = 3 - len(done)
            done.update(s for s, mask in read.versions.items() if not mask >> target & 1)
        useful = [request for request in read.flying if request.server not in done]
        done.update(request.server for request in useful)
        spare = [server for server in read.servers if server not in done]
        if not spare:
            return
        finish = {s: s.free + read.size * s.pace + s.risk for s in spare}
        dues = sorted(request.due for request in useful)
        if len(useful) < need:
            if not again:
                self._place(read, finish, dues, need - len(useful))
            return
        server = min(spare, key=lambda s: finish[s] + self._burden(read, s))
        second = dues[need - 2] if need > 1 else 0
        gain = dues[need - 1] - max(finish[server], second - tuning.regret)
        if len(useful) == need:
            gain = max(gain, gain * tuning.haste) + tuning.insurance[read.rank] * need
        price = tuning.hedge_gain[read.rank] + read.size * server.pace * tuning.hedge_price[
            read.rank
        ] * (1 + len(self.reads) * tuning.load_price)
        if again:
            price *= tuning.afterthought[read.rank]
        if gain > price and server.free - self.now - server.trip + 1 < tuning.depth[read.rank]:
            self._send(read, server)
        elif read.rank == 0:
            self._probe(read, spare)
        for request in useful:
            if request.due > dues[need - 1] + tuning.regret:
                self._cancel(request)

    def _priority(self, read: Read) -> float:
        begun = min(3, len(read.versions) + len(read.flying))
        return read.size / (1 + begun * self.tuning.progress) + read.born * self.tuning.age

    def _burden(self, read: Read, server: Server) -> float:
        """What the work would cost other reads. Even servers are a lane kept for small reads."""
        tuning, rank = self.tuning, read.rank
        price = tuning.work_price[rank] + tuning.near_price[rank] * (server.trip == 2)
        return (
            read.size * server.pace * (price + tuning.lane_price[rank] * (server.number % 2 == 0))
        )

    def _place(
        self, read: Read, finish: dict[Server, float], dues: list[float], count: int
    ) -> None:
        tuning = self.tuning
        end = max([*dues, *sorted(finish.values())[:count]])
        scores = {
            s: max(t, end) + t * tuning.haste + self._burden(read, s) for s, t in finish.items()
        }
        for server in sorted(scores, key=scores.get)[:count]:
            wait = server.free - self.now - server.trip + 1
            if wait < tuning.horizon[read.rank] and (
                finish[server] > end - tuning.lead[read.rank] or self.now - read.born > 60
            ):
                self._send(read, server)
            else:
                server.free += read.size * server.pace * tuning.reserve

    def _probe(self, read: Read, spare: list[Server]) -> None:
        """A silent server may only have lost a request, which a small one behind it reveals."""
        for server in spare:
            if (
                server.overdue
                and len(server.queue) < 3
                and self.now - server.probed > self.tuning.probe
            ):
                server.probed = self.now
                self._send(read, server)
