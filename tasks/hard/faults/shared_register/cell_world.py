"""The memory, its four processors, and the check that their calls have an order."""

import math

from step_scheduler import Run, World

CELLS, WIDTH, LIMIT = 90, 6, 80
ZERO = (0,) * WIDTH


class Memory(World):
    def __init__(self):
        self.cells = [0] * CELLS

    def serve(self, call, request):
        assert len(call.log) < LIMIT, f"{call} makes too many requests"
        assert 0 <= request[1] < CELLS, request
        if request[0] == "load":
            return self.cells[request[1]]
        assert request[0] == "store", request
        assert 0 <= request[2] < 16, request
        self.cells[request[1]] = request[2]
        return None


class History(Run):
    """Keeps every way in which the calls so far could be ordered, so that long histories are cheap.

    Such a way is the register's value and the open calls that it has placed, each with its result.
    """

    def __init__(self, programs, rng, values):
        super().__init__(programs, Memory(), rng, LIMIT)
        self.values, self.running, self.open = values, {}, []
        self.ways = {(ZERO, frozenset())}

    def start(self, processor):
        """Begin a call on `w0`, `w1`, `r0` or `r1`, and drop the one that it was making."""
        number = int(processor[1])
        if processor[0] == "w":
            call = self.begin("write", number, next(self.values))
        else:
            call = self.begin("read", number)
        assert not call.done, f"{call} made no request"
        dropped = self.running.get(processor)
        if dropped in self.open and dropped.name == "read":
            self._close(dropped, self.ways)
        self.running[processor] = call
        self.open.append(call)
        return call

    def step(self, call):
        super().step(call)
        if not call.done:
            return
        ways = [way for way in self._extended() if (call, call.result) in way[1]]
        assert ways, f"no order explains the last of these calls: {self.calls[-10:]}"
        self._close(call, ways)
        if call.name == "write":
            for dropped in [
                c for c in self.open if c.name == "write" and c.args[0] == call.args[0]
            ]:
                self._close(dropped, self.ways)

    def _close(self, call, ways):
        self.open.remove(call)
        self.ways = {
            (value, frozenset([pair for pair in placed if pair[0] is not call]))
            for value, placed in ways
        }

    def _extended(self):
        """The ways that come of placing more of the open calls."""
        found, todo = set(self.ways), list(self.ways)
        while todo:
            value, placed = todo.pop()
            taken = {call for call, _ in placed}
            for call in self.open:
                if call in taken:
                    continue
                if call.name == "read":
                    way = (value, placed | {(call, value)})
                else:
                    # The writer's earlier calls that are not placed by now never will be.
                    earlier = [
                        c for c in self.open if c.name == "write" and c.args[0] == call.args[0]
                    ]
                    way = (
                        call.args[1],
                        placed | {(c, None) for c in earlier if c.began <= call.began},
                    )
                if way not in found:
                    found.add(way)
                    todo.append(way)
        return found

    def advance(self, processor, steps=math.inf):
        """Let a processor make requests, up to the end of its call. An idle one begins a call."""
        call = self.running.get(processor)
        if call is None or call.done:
            call = self.start(processor)
        while steps and not call.done:
            self.step(call)
            steps -= 1

    def play(self, script, choices=None):
        """`w0` finishes the processor's call or makes a whole one, and `*w0` restarts it first.

        `w0?` stops at a chosen point, and so does `w0!`, which prefers early ones.
        """
        for word in script.split():
            processor = word.strip("*?!")
            if word[0] == "*":
                self.start(processor)
            if word[-1] not in "?!":
                self.advance(processor)
                continue
            pause = 0.12 if word[-1] == "?" else 0.35
            self.advance(processor, 1)
            while not self.running[processor].done and not choices.chance(pause):
                self.advance(processor, 1)

    def wander(self, turns, processors, restarts):
        """Give the processors turns of drawn lengths, at speeds that change now and then."""
        rng = self.rng
        for turn in range(turns):
            if turn % 25 == 0:
                speeds = [rng.choice((1, 1, 4, 12)) for _ in processors]
            processor = rng.choices(processors, speeds)[0]
            if len(self.open) < 7 and rng.random() < restarts:
                self.start(processor)
            self.advance(processor, rng.choice((1, 1, 2, 3, 5, 9, math.inf, math.inf, math.inf)))
