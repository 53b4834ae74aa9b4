"""Keeps the servers' queues short, serves small reads first, and hedges around silent servers."""

from collections import deque
from typing import NamedTuple

# The speeds and distances of the servers.
SERVERS = {
    "photos": ([2] * 10, [1] * 10),
    "regions": ([3, 3, 2, 2, 1, 3, 3, 2, 2, 1], [1] * 5 + [3] * 5),
    "pauses": ([2, 3] * 5, [1, 1, 1, 2, 2] * 2),
}


class Tuning(NamedTuple):
    rate_gain: float = 0.5
    rate_fade: float = 0.04
    silence: float = 2.0
    horizon: float = 1.0
    work_price: float = 0.3
    hedge_gain: float = 2.0
    hedge_price: float = 0.5
    age: float = 0.05


TUNINGS = {
    "photos": Tuning(),
    "regions": Tuning(),
    "pauses": Tuning(),
}


class Read:
    def __init__(self, number: int, size: int, servers: list["Server"], now: int) -> None:
        self.number, self.size, self.servers, self.born = number, size, servers, now
        self.versions: dict[Server, int] = {}
        self.fragments: dict[int, dict[Server, int]] = {}
        self.flying: list[Request] = []
        self.target: int | None = None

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
        self.target = floor
        return []


class Request:
    def __init__(self, number: int, read: Read, server: "Server", now: int) -> None:
        self.number, self.read, self.server, self.sent = number, read, server, now
        self.version, self.due, self.gone = read.target, 0.0, False


class Server:
    def __init__(self, number: int, speed: int, distance: int, tuning: Tuning) -> None:
        self.number, self.speed, self.trip, self.tuning = number, speed, 2 * distance, tuning
        self.queue: deque[Request] = deque()
        self.pace = 1 / speed
        self.heard = self.free = 0.0

    def hear(self, request: Request, now: int) -> None:
        if request.gone:
            return
        while not request.gone:
            self.queue.popleft().gone = True
        spent = now + 1 - max(self.heard + 1, request.sent + self.trip)
        sample = min(4 / self.speed, max(1 / self.speed, (spent - 0.5) / request.read.size))
        self.pace += (sample - self.pace) * min(1, self.tuning.rate_gain)
        self.heard = now

    def predict(self, now: int) -> None:
        self.pace += (1 / self.speed - self.pace) * min(1, self.tuning.rate_fade)
        while self.queue and max(self.heard, self.queue[0].sent) + 30 < now:
            self.queue.popleft().gone = True
        due = self.heard
        for place, request in enumerate(self.queue):
            due = max(due, request.sent + self.trip - 1) + request.read.size * self.pace
            if not place and due <= now:
                due = now + 1 + (now - due) * self.tuning.silence
            request.due = due
        self.free = max(due, now + self.trip - 1)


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
        for read in sorted(self.reads.values(), key=lambda r: r.size + r.born * self.tuning.age):
            self._plan(read)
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
        if not request.gone and request is not request.server.queue[0]:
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

    def _plan(self, read: Read) -> None:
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
        spare.sort(key=lambda s: s.free + read.size * s.pace * (1 + tuning.work_price))
        if len(useful) < need:
            for server in spare[: need - len(useful)]:
                if server.free - self.now - server.trip + 1 < tuning.horizon:
                    self._send(read, server)
        elif spare:
            due = sorted(request.due for request in useful)[need - 1]
            server = spare[0]
            work = read.size * server.pace
            if due - server.free - work > tuning.hedge_gain + work * tuning.hedge_price:
                self._send(read, server)
