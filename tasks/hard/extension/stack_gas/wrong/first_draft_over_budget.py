"""Two passes, each steered by fitted tables: one orders the steps, and one moves the operands."""

from collections.abc import Sequence
from functools import cache

Move = tuple[str, int]

# By the number of arguments.
#   operand: by its band of depth in the stack, and by what else waits for it
#   partner: each value that the result will meet, by its band or state, and by its uses
#   fanout:  how many steps use the result
#   other:   height in the graph, number of the value, time spent ready, depth of a last use and
#            of any other
#   lift:    whether to bring a value up as it is copied. Each value above it has a vote, by whose
#            next two uses come first. The last entry is the threshold.
TABLES: dict[int, dict[str, list[float]]] = {8: {'operand': [1.5, 0.7, 0.2, 0.3, 0.0, 1.4, 0.6, 0.1, 0.2, -0.1, 1.3, 0.5, 0.0, 0.1, -0.2, 1.2, 0.4, -0.1, -0.0, -0.3, 1.1, 0.3, -0.2, -0.1, -0.4, 1.0, 0.2, -0.3, -0.2, -0.5, 0.9, 0.1, -0.4, -0.3, -0.6, 0.8, -0.0, -0.5, -0.4, -0.7], 'partner': [0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], 'fanout': [1, 0, -0.3, -0.6], 'other': [0, 0, 0, -1, -1], 'lift': [1, 1, 1, -1, -1, -1, 0]}}

BANDS = (0, 1, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6)
DEEP, READY, BLOCKED = 7, 8, 9
TAKE, LIFT, COPY = range(3)
NEVER = 10**9


def cost(moves: Sequence[Move]) -> int:
    return sum(depth + (kind == "pick") for kind, depth in moves)


def in_turn(first: int, second: int, first_mode: int, second_mode: int) -> list[Move]:
    """Bring the values at two depths to the top, one after the other."""
    moves = []
    if second_mode == LIFT:
        moves.append(("roll", second))
        first, second = first + (first < second), 0
    if first_mode != COPY:
        moves.append(("roll", first))
        second += second < first
    if first_mode != TAKE:
        moves.append(("pick", first if first_mode == COPY else 0))
        second += 1
    if second_mode != TAKE:
        moves.append(("pick", second))
    elif second > 1:
        moves.append(("roll", second))
    return moves


@cache
def pair(a: int, b: int, a_mode: int, b_mode: int) -> list[Move]:
    return min(in_turn(a, b, a_mode, b_mode), in_turn(b, a, b_mode, a_mode), key=cost)


class Planner:
    """Chooses the order, and supposes that every use brings a value to the top."""

    def __init__(self, arguments: int, steps: Sequence[Sequence]) -> None:
        self.inputs = [()] * arguments + [tuple(dict.fromkeys(step[1:])) for step in steps]
        self.readers: list[list[int]] = [[] for _ in self.inputs]
        self.heights = []
        for value, inputs in enumerate(self.inputs):
            self.heights.append(max((self.heights[n] + 1 for n in inputs), default=0))
            for n in inputs:
                self.readers[n].append(value)
        calls = [arguments + n for n, step in enumerate(steps) if step[0] == "call"]
        self.next_call = dict(zip(calls, calls[1:], strict=False))
        self.waits = [sum(n >= arguments for n in inputs) for inputs in self.inputs]
        for call in calls[1:]:
            self.waits[call] += 1
        self.left = [len(readers) for readers in self.readers]
        self.tables = TABLES[min(TABLES, key=lambda known: abs(known - arguments))]
        self.mates = [
            [n for reader in readers for n in self.inputs[reader] if n != value]
            for value, readers in enumerate(self.readers)
        ]
        self.bands = [DEEP] * arguments + [BLOCKED] * len(steps)
        self.stack = list(reversed(range(arguments)))  # The top comes first.
        self.eager = [0] * len(self.inputs)
        self.ready: dict[int, float] = {}
        self.since: dict[int, int] = {}
        self.order: list[int] = []
        for value in range(arguments, len(self.inputs)):
            if not self.waits[value]:
                self.release(value)

    def release(self, value: int) -> None:
        height, number, *_ = self.tables["other"]
        self.ready[value] = (
            self.tables["fanout"][min(self.left[value], 3)]
            + height * self.heights[value] / 4
            + number * value / 100
        )
        self.since[value] = len(self.order)
        self.bands[value] = READY
        for n in self.inputs[value]:
            self.eager[n] += 1

    def best(self) -> int:
        bands, left, eager, depth_of = self.bands, self.left, self.eager, self.stack.index
        operand, partner = self.tables["operand"], self.tables["partner"]
        _, _, patience, last_use, other_use = self.tables["other"]
        for value, band in zip(self.stack, (*BANDS, DEEP, DEEP, DEEP, DEEP), strict=False):
            bands[value] = band
        now, winner, top = len(self.order), 0, float("-inf")
        for value, merit in self.ready.items():
            merit += patience * (now - self.since[value]).bit_length() / 4
            for n in self.inputs[value]:
                if left[n] == 1:
                    merit += operand[bands[n] * 5] + last_use * depth_of(n) / 8
                else:
                    demand = (1 if left[n] == 2 else 3) + (eager[n] < left[n])
                    merit += operand[bands[n] * 5 + demand] + other_use * depth_of(n) / 8
            for n in self.mates[value]:
                merit += partner[bands[n] * 2 + (left[n] > 1)]
            if merit > top:
                winner, top = value, merit
        return winner

    def plan(self) -> list[int]:
        while self.ready:
            value = self.best()
            del self.ready[value]
            self.order.append(value)
            for n in self.inputs[value]:
                self.left[n] -= 1
                self.eager[n] -= 1
                self.stack.remove(n)
            self.stack[:0] = [n for n in (value, *self.inputs[value]) if self.left[n]]
            for reader in (*self.readers[value], self.next_call.get(value)):
                if reader is not None:
                    self.waits[reader] -= 1
                    if not self.waits[reader]:
                        self.release(reader)
        return self.order


class Emitter:
    def __init__(self, arguments: int, planner: Planner, order: list[int]) -> None:
        self.stack = list(reversed(range(arguments)))
        self.code: list[tuple] = []
        self.votes = planner.tables["lift"]
        self.times = [[NEVER, NEVER] for _ in planner.inputs]  # The next use comes last.
        for time in reversed(range(len(order))):
            for n in planner.inputs[order[time]]:
                self.times[n].append(time)

    def move(self, kind: str, depth: int) -> None:
        self.stack.insert(0, self.stack[depth] if kind == "pick" else self.stack.pop(depth))
        self.code.append((kind, depth))

    def mode(self, value: int) -> int:
        *_, then, soon = self.times[value]
        if soon == NEVER:
            return TAKE
        total = 0.0
        for other in self.stack[: self.stack.index(value)]:
            times = self.times[other]
            if soon < times[-1]:
                total += self.votes[0 if then == NEVER else 1 + (then < times[-1])]
            elif soon > times[-1]:
                total += self.votes[3 if times[-2] == NEVER else 4 + (times[-2] < soon)]
        return LIFT if total > self.votes[6] else COPY

    def compute(self, value: int, op: str, operands: Sequence[int]) -> None:
        for n in set(operands):
            self.times[n].pop()
        if len(operands) == len(set(operands)) == 2:
            for move in pair(*map(self.stack.index, operands), *map(self.mode, operands)):
                self.move(*move)
            if op == "sub" and self.stack[0] == operands[0]:
                op = "rsub"
        else:
            self.gather(operands)
        self.stack[: len(operands)] = [value]
        self.code.append((op,))

    def gather(self, operands: Sequence[int]) -> None:
        for position, n in enumerate(operands):
            if n in operands[:position] and len(operands) == 2:
                self.move("pick", 0)
            else:
                last = self.times[n][-1] == NEVER and (len(operands) == 2 or n not in operands[position + 1 :])
                self.move("roll" if last else "pick", self.stack.index(n, position))

    def deliver(self, value: int, numbers: list[int]) -> None:
        for number in numbers:
            last = self.times[value][-1] == NEVER and number == numbers[-1]
            self.move("roll" if last else "pick", self.stack.index(value))
            self.code.append(("emit", number))
            del self.stack[0]


def generate(arguments: int, steps: Sequence[Sequence], results: Sequence[int]) -> list[tuple]:
    planner = Planner(arguments, steps)
    order = planner.plan()
    emitter = Emitter(arguments, planner, order)
    numbers: dict[int, list[int]] = {}
    for number, value in enumerate(results):
        numbers.setdefault(value, []).append(number)
    for value in (*range(arguments), *order):
        if value >= arguments:
            op, *operands = steps[value - arguments]
            emitter.compute(value, op, operands)
        emitter.deliver(value, numbers.get(value, []))
    return emitter.code
