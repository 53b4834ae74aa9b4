"""Two passes, each steered by fitted tables: one orders the steps, and one moves the operands."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

Move = tuple[str, int]

# By the number of arguments.
#   operand: by its band of depth in the stack, and by what else waits for it
#   partner: each value near the result in the graph, by the kind of tie, by its band or state,
#            and by its uses
#   fanout:  how many steps use the result
#   other:   height in the graph, number of the value, time spent ready, depth of a last use and
#            of any other
#   lift:    whether to bring a value up as it is copied. Each value above it has a vote, by whose
#            next two uses come first. The last entry is the threshold.
TABLES: dict[int, dict[str, list[float]]] = {
    24: {
        "operand": [5.77, 3.48, -2.16, 8.33, 1.14, 4.74, 2.96, 4.08, 1.73, 0.77, 6.99, 0.88,
            2.42, 2.46, 0.21, 6.53, 1.27, 2.11, 2.33, -0.14, 4.73, 0.13,
            -10.09, 0.69, 6.7, 0, -1.69, -0.86, 1.37, -4.21, -0.53, 2.89,
            1.78, 0.52, -0.61, 2.69, 4.31, 2.65, 1.43, -12.04],
        "partner": [11.29, 1.98, 4.28, -2.44, -4.64, 4.61, 3.81, 3.7, 0.95, 4.37, -0.28, 4.59,
            -10.81, -0.83, 8.54, -0.46, -4.84, -9.42, -0.13, 1.77, -3.64,
            -7.7, 2.45, 3.62, 0.87, 2.88, 1.76, -1.16, 2.86, -0.41, -0.07,
            0.07, -6.54, 1.56, -0.63, 1.44, 9.21, -4.7, 3.13, 0.16, -1.23,
            1.92, -1.6, 3.87, -2.73, 1.39, -3.79, 0.62, -3.19, 2.83, -2.86,
            5.18, 3.45, 4.71, -0.33, 3.01, 1.82, -2.73, 2.49, 3.91, -0.49,
            1.81, 0, -0.75, -0.6, -2.26, -0.37, -2.31, -4.87, -0.61, -3.22,
            5.82, -1.08, 4.26, 0.41, 1.82, 3.11, -1.87, 1.37, -0.44, 4.28,
            0.83, -1.24, -1.97, 2.3, 2.74, -5.76, 1.03],
        "fanout": [-0.07, -5.3, -0.64, 2.13],
        "other": [-10.18, -4.67, 0.7, -4.21, -3.74],
        "lift": [2.8, 3.98, 7.86, -5.78, -5.48, -4.68, -0.73],
    },
    32: {
        "operand": [17.18, 6.29, -0.79, -0.47, 3.33, 11.25, 3.89, 1.55, 6.4, -4.48, 15.33, 5.08,
            -0.84, 2.47, 1.08, 10.69, 3.2, -2.36, -0.28, -6.29, 2.54, 4.21,
            -5.53, -4.05, -7.4, 0.15, 2.31, -1.96, -4.28, -2.79, -3.99,
            -1.99, -5.65, 2.2, -4.12, -9.73, 1.55, -4.32, -2.15, -8.62],
        "partner": [10.49, 0.1, 7.12, -2.63, 5.44, 2.75, 10.89, 1.6, -1.28, -2.84, 0.72, -2.25,
            5.16, -5.44, -4.05, -6.65, -1.86, -4.12, -7.07, -4.64, -7.07,
            -4.64, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
            0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
            0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
            0, 0, 0, 0, 0],
        "fanout": [5.16, 0.46, 1.17, 4.05],
        "other": [-6.4, -2.8, -6.63, 2.29, -2.21],
        "lift": [4.68, 2, 5.61, -8.5, -8.13, -8.86, -0.15],
    },
    16: {
        "operand": [67.5, 16.39, 7.36, 1.58, 0.51, 25.82, 1.78, -3.21, -0.6, 1.74, 21.96, 7.06,
            0.61, -1.03, 1.11, 25.31, 9.46, -3.88, 10.87, 0.8, 23.33, 6.27,
            2.36, 0.35, -0.66, 9.13, -6.67, 6.68, -6.06, -0.89, 2.72, -0.23,
            1.72, -4.24, -0.86, -9.45, 2.25, 6.22, 1.67, 3.94],
        "partner": [32.77, 2.04, -3.97, 10.98, 27.43, 3.68, 32.27, 8.92, 16.15, 7.1, 13.99, 7.3,
            11.43, 6.21, 4.5, 6.72, -0.27, -9.71, -7.29, -12.38, -5.44,
            -9.66, 0.81, 1.97, 18.73, -2.37, 2.53, 1.08, 4.86, -0.43,
            -18.13, 3.09, 0.84, 10.03, -2.46, -3.88, -0.71, -0.34, 7.59,
            -2.96, 1.06, -8.13, -15.54, -8.93, 6.31, 0.87, -3.25, 4.15,
            15.42, 0.07, 10.25, 2.41, 4.08, 6.32, 2.33, 0.42, 1.73, -3.73,
            -1.03, -0.54, -1.47, -6.1, -3.21, -12.2, -2.96, -4, 0.3, -2.13,
            7.17, -3.67, -9.11, 0.69, 0.13, -2.4, -5.22, -5.48, -6.57,
            -3.36, -0.29, -0.97, 5.49, -4.5, 0.68, 1.75, -2.07, -4.24,
            -1.39, -2.34],
        "fanout": [27.28, -4.48, -1.58, -2.86],
        "other": [1.49, -9.18, -0.77, 1.08, -5.11],
        "lift": [6.36, 0.61, 7.56, -7.35, -0.05, -6.67, 10.84],
    },
}  # fmt: skip

BANDS = (0, 1, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6)
DEEP, READY, SOON, BLOCKED = 7, 8, 9, 10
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
        self.next_call = dict(pairwise(calls))
        self.waits = [sum(n >= arguments for n in inputs) for inputs in self.inputs]
        for call in calls[1:]:
            self.waits[call] += 1
        self.left = [len(readers) for readers in self.readers]
        self.tables = TABLES[min(TABLES, key=lambda known: abs(known - arguments))]
        mates = [
            [n for reader in readers for n in self.inputs[reader] if n != value]
            for value, readers in enumerate(self.readers)
        ]
        self.ties = [[(n, 0) for n in values] for values in mates]
        for value, readers in enumerate(self.readers):
            if len(readers) == 1:
                self.ties[value] += [
                    (n, 22)
                    for mate in mates[value]
                    for n in self.inputs[mate]
                    if self.left[mate] == 1
                ]
                self.ties[value] += [(n, 44) for n in mates[readers[0]]]
            self.ties[value] += [
                (r, 66) for n in self.inputs[value] for r in self.readers[n] if r != value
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
        for reader in self.readers[value]:
            if all(self.bands[n] <= READY for n in self.inputs[reader]):
                self.bands[reader] = SOON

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
            for n, tie in self.ties[value]:
                if left[n] or bands[n] > DEEP:
                    merit += partner[tie + bands[n] * 2 + (left[n] > 1)]
            if merit > top:
                winner, top = value, merit
        return winner

    def plan(self) -> list[int]:
        while self.ready:
            value = self.best()
            del self.ready[value]
            self.order.append(value)
            self.bands[value] = DEEP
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
                last = self.times[n][-1] == NEVER and (
                    len(operands) == 2 or n not in operands[position + 1 :]
                )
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
