"""Order the operations by fitted tables, and then give out registers with the order known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

# By the number of registers. The ready operation with the highest sum goes next.
#   operand: by its place (six ages in a register, in memory, never loaded) and its demand
#   partner: each related value, by its place or state and its uses. The relatives are the values
#            that the result meets, their operands, and the values that a sole user meets.
#   fanout:  how many operations use the result
#   other:   depth, sweep level, depth-first rank, jump in rank, and time spent ready
TABLES: dict[int, dict[str, list[float]]] = {
    10: {
        "operand": [10.97, 6.58, 2.67, 6.15, -3.52, 18.98, -4.25, -0.26, -0.53, -0.76, 7.42,
            3.75, 6.24, 6.83, 0.97, 11.19, 5.56, 1.27, 0.15, -1.52, 14.8,
            8.39, 2.04, 2, 3.26, 9.53, 8.75, 5.31, 0.23, 7.85, 5.55, -1.83,
            -5.82, -0.72, -2.96, 4.59, -4.4, -1.75, 4.68, -5.7],
        "partner": [15.11, 5.41, 9.54, -0.47, 8.87, 7.4, 12.89, 3.61, 8.46, -5.36, 5.53, 5.55,
            0.88, 5.04, -2, 8.48, 0.4, -1.12, -5.55, 2.77, -6.81, -0.19,
            -5.86, 6, -2.42, -0.87, 0.85, 1.12, 6.98, -2.93, 2.48, 3.37,
            1.32, -1.32, 1.3, -4, 7.39, 1.34, 4.23, 3.21, -6.42, -0.2,
            -6.13, -9.42, -2.23, 2.56, -2, 4.27, -3.59, 0.77, 5.85, 0.51,
            2.06, 3.46, 3.12, 3.58, -3.19, -1.29, -4.51, -0.75, 0.4, -0.51,
            3.44, -2.17, 2.16, 0.07],
        "fanout": [4.53, -2.11, 4.09, 5.42],
        "other": [-0.67, 3.04, -4.82, -0.82, -3.39],
    },
    20: {
        "operand": [6.99, -0.76, -4.24, 0.15, -0.79, 10.73, 5.71, -0.62, 0.86, 3.66, 5.56, 3.86,
            -10.03, 1.27, -0.65, 10.43, 1.91, -3.44, 1.42, 0.98, 6.13, 4.05,
            3.34, -1.4, 2.33, 13.23, -2.07, 0.68, 0.43, 3.69, 9.7, 2.42,
            -2.16, -3.74, -3.97, 5.51, 7.72, 7.05, -5.28, 6.18],
        "partner": [0.19, 3.22, 5.19, -3.52, 8.09, 0.78, 6.49, -0.36, 5.56, -6.15, 6.06, 4.43,
            -0.19, 0.58, 7.94, 8.3, -5.79, -6.06, -7.18, 4.52, -12.1, -4.75,
            1.18, 5.99, -2.64, 1.99, 2.03, -1.89, 5.1, 3.91, 2.52, 1.57, 6,
            2.37, 1.56, -4.17, -0.44, -4.42, -0.25, -0.25, 1.47, -3.14,
            1.47, -5.55, -0.57, -1.54, 2.32, 3.53, 0.9, 4.54, -1.1, -1.63,
            -0.13, -3.7, 4.86, -1.53, -1.16, 0.43, 3.45, -0.97, -2.2, -0.49,
            0.68, -2.9, 0.43, -0.8],
        "fanout": [-4.27, 1.5, 1.78, 4.1],
        "other": [-11.53, 4.42, -1.9, -2.25, -8.21],
    },
    12: {
        "operand": [15.3, 2.36, 0.91, 0.85, -0.12, 15.01, 1.76, 5.52, 0.3, -2.63, 9.52, 6.8,
            -4.94, -1.61, -1.76, 2.32, 5.68, -0.56, 1.12, -1.58, 9.09, 3.25,
            4.79, 1.46, -3.84, 5.67, 6.22, 9.69, 0.01, -1.38, 12, 3.07,
            -7.62, -0.25, -7.08, 4.28, -7.84, -0.77, 6.68, -5.72],
        "partner": [11.9, 3.15, -0.36, 3.19, 11.61, 1.97, -5.49, 2.51, 3.28, 1.95, 12.83, -0.7,
            10.52, -0.46, -4.87, -10.19, 2.02, 1.58, -6.2, 3.3, -11.05,
            3.85, -4.84, 3.46, -0.33, 1.21, -1.51, 0.25, 4.22, 2.13, 3.04,
            0.87, 3.72, 1.34, 5.53, -3.51, 1.75, -2.52, -2.52, -1.07, 1.51,
            3.43, -2.83, 1.66, 4.53, 2.74, -5.65, 0.86, -3.73, -3.63, -0.73,
            -2, 4.98, -6.22, -3.22, -2.04, 8.82, 2.53, 0.84, -0.87, -4.04,
            -6.74, -6.41, -0.29, -3.9, 0.25],
        "fanout": [8.98, -1.61, -0.65, 4.5],
        "other": [-4.39, 1.42, -0.77, -3.54, 2.21],
    },
}  # fmt: skip

COMMUTATIVE = ("add", "mul")
IN_MEMORY, UNTOUCHED, READY, NEARLY, BLOCKED = range(6, 11)


class Graph:
    """The distinct values that the outputs need, numbered so that operands come first."""

    def __init__(self, nodes: Sequence[Sequence], outputs: Mapping[int, int]) -> None:
        numbers: dict[tuple, int] = {}
        same: list[int] = []
        for op, *operands in nodes:
            if op != "input":
                operands = [same[n] for n in operands]
            key = (op, *(sorted(operands) if op in COMMUTATIVE else operands))
            same.append(numbers.setdefault(key, len(numbers)))
        self.nodes = list(numbers)
        self.operands = [() if op == "input" else tuple(set(rest)) for op, *rest in self.nodes]
        self.cells: dict[int, list[int]] = defaultdict(list)
        for cell, node in outputs.items():
            self.cells[same[node]].append(cell)
        self.users: list[list[int]] = [[] for _ in self.nodes]
        for node in reversed(range(len(self.nodes))):
            if self.users[node] or node in self.cells:
                for operand in self.operands[node]:
                    self.users[operand].append(node)
        self.depths: list[int] = []
        for operands in self.operands:
            self.depths.append(max((self.depths[n] + 1 for n in operands), default=0))
        self.levels: dict[int, int] = {}
        for node in self.cells:
            if node not in self.levels:
                self.levels |= self.distances(node)
        self.ranks = self.depth_first()

    def distances(self, start: int) -> dict[int, int]:
        found, queue = {start: 0}, [start]
        for node in queue:
            for other in (*self.operands[node], *self.users[node]):
                if other not in found:
                    found[other] = found[node] + 1
                    queue.append(other)
        return found

    def depth_first(self) -> dict[int, int]:
        ranks: dict[int, int] = {}
        stack = sorted(self.cells, key=self.levels.__getitem__, reverse=True)
        while stack:
            if waiting := [
                n for n in self.operands[stack[-1]] if self.operands[n] and n not in ranks
            ]:
                stack.append(max(waiting, key=self.depths.__getitem__))
            else:
                ranks.setdefault(stack.pop(), len(ranks))
        return {node: rank for node, rank in ranks.items() if self.operands[node]}


class Scheduler:
    """Imagines that the registers hold the live values that were touched last."""

    def __init__(self, graph: Graph, registers: int) -> None:
        self.graph, self.registers = graph, registers
        self.tables = TABLES[min(TABLES, key=lambda known: abs(known - registers))]
        self.places = [BLOCKED if operands else UNTOUCHED for operands in graph.operands]
        self.uses = [len(users) for users in graph.users]
        self.ready_users: list[set[int]] = [set() for _ in graph.nodes]
        self.partners = [
            [n for user in users for n in graph.operands[user] if n != node]
            for node, users in enumerate(graph.users)
        ]
        self.relatives = [self.relatives_of(node) for node in range(len(graph.nodes))]
        depth, level, rank, _, _ = self.tables["other"]
        self.fixed = {
            node: self.tables["fanout"][min(self.uses[node], 3)]
            + (depth * graph.depths[node] + level * graph.levels[node]) / 4
            + rank * position / 200
            for node, position in graph.ranks.items()
        }
        self.recent: list[int] = []
        self.order: list[int] = []
        self.since: dict[int, int] = {}
        for node in graph.ranks:
            self.wake(node)

    def relatives_of(self, node: int) -> list[tuple[int, int]]:
        """Give each with the start of its part of the table."""
        partners, users = self.partners[node], self.graph.users[node]
        found = [(n, 0) for n in partners]
        if len(users) == 1:
            found += [
                (n, 22) for p in partners if self.uses[p] == 1 for n in self.graph.operands[p]
            ]
            found += [(n, 44) for n in self.partners[users[0]]]
        return found

    def wake(self, node: int) -> None:
        if all(self.places[n] < READY for n in self.graph.operands[node]):
            self.places[node] = READY
            self.since[node] = len(self.order)
            for operand in self.graph.operands[node]:
                self.ready_users[operand].add(node)
            for user in self.graph.users[node]:
                if all(self.places[n] <= READY for n in self.graph.operands[user]):
                    self.places[user] = NEARLY

    def choose(self, first: int) -> int:
        places, uses, ready_users, partners = (
            self.places,
            self.uses,
            self.ready_users,
            self.partners,
        )
        operands, ranks = self.graph.operands, self.graph.ranks
        by_operand, by_partner = self.tables["operand"], self.tables["partner"]
        *_, jump, patience = self.tables["other"]
        candidates = {first}
        for value in self.recent:
            candidates |= ready_users[value]
            for partner in partners[value]:
                if places[partner] == READY:
                    candidates.add(partner)
        now = len(self.order)
        here = ranks[self.order[-1]] if now else 0
        best, highest = first, float("-inf")
        for node in candidates:
            score = self.fixed[node] + jump * abs(ranks[node] - here).bit_length() / 4
            score += patience * (now - self.since[node]).bit_length() / 4
            for n in operands[node]:
                left = uses[n]
                demand = 0 if left == 1 else (1 if left == 2 else 3) + (len(ready_users[n]) < left)
                score += by_operand[places[n] * 5 + demand]
            for n, start in self.relatives[node]:
                score += by_partner[start + places[n] * 2 + (uses[n] > 1)]
            if score > highest:
                best, highest = node, score
        return best

    def run(self, node: int) -> None:
        self.order.append(node)
        del self.since[node]
        touched = (node, *self.graph.operands[node])
        for operand in touched[1:]:
            self.uses[operand] -= 1
            self.ready_users[operand].remove(node)
        recent = [n for n in touched if self.uses[n]] + [n for n in self.recent if n not in touched]
        for value in (*touched, *recent[self.registers :]):
            self.places[value] = IN_MEMORY
        self.recent = recent[: self.registers]
        for age, value in enumerate(self.recent):
            self.places[value] = age * 6 // self.registers
        for user in self.graph.users[node]:
            self.wake(user)

    def schedule(self) -> list[int]:
        for first in self.graph.ranks:
            while self.places[first] >= READY:
                self.run(self.choose(first))
        return self.order


class Allocator:
    def __init__(self, graph: Graph, order: list[int], registers: int) -> None:
        self.graph = graph
        self.code: list[tuple] = []
        self.free = list(range(registers))
        self.held: dict[int, int] = {}
        self.homes = {n: node[1] for n, node in enumerate(graph.nodes) if node[0] == "input"}
        self.scratch: Iterator[int] = count(1000)
        self.due: dict[int, list[int]] = defaultdict(list)
        for time, node in reversed(list(enumerate(order))):
            for operand in graph.operands[node]:
                self.due[operand].append(time)
        self.now = 0

    def save(self, value: int) -> None:
        if value not in self.homes:
            self.homes[value] = next(self.scratch)
            self.code.append(("store", self.held[value], self.homes[value]))

    def idleness(self, value: int) -> float:
        """A value that memory holds already is cheaper to give up."""
        return (self.due[value][-1] - self.now) * (2.2 if value in self.homes else 1)

    def take(self, pinned: Sequence[int]) -> int:
        if self.free:
            return self.free.pop()
        victim = max((value for value in self.held if value not in pinned), key=self.idleness)
        self.save(victim)
        return self.held.pop(victim)

    def fetch(self, value: int, pinned: Sequence[int]) -> int:
        if value not in self.held:
            self.held[value] = self.take(pinned)
            self.code.append(("load", self.held[value], self.homes[value]))
        return self.held[value]

    def settle(self, value: int) -> None:
        if not self.due[value]:
            self.free.append(self.held.pop(value))

    def publish(self, value: int) -> None:
        for cell in self.graph.cells.get(value, ()):
            self.code.append(("store", self.held[value], cell))
            self.homes[value] = cell
        self.settle(value)

    def pass_inputs(self) -> None:
        """Rescue the inputs whose cells are written, and write the outputs that are inputs."""
        written = {cell for cells in self.graph.cells.values() for cell in cells}
        inputs = list(self.homes)
        for value in inputs:
            if self.homes[value] in written:
                self.fetch(value, ())
                del self.homes[value]
                self.save(value)
                self.free.append(self.held.pop(value))
        for value in inputs:
            if value in self.graph.cells:
                self.fetch(value, ())
                self.publish(value)

    def destination(self, op: str, a: int, b: int) -> tuple[int, int, int]:
        """Return the registers of an operation that overwrites its first operand."""
        later = {n: self.idleness(n) if self.due[n] else float("inf") for n in (a, b)}
        if op in COMMUTATIVE and later[b] > later[a]:
            a, b = b, a
        left, right = self.held[a], self.held[b]
        rivals = [self.idleness(n) for n in self.held if n not in later]
        if not self.due[a] or (not self.free and later[a] >= max(rivals, default=0)):
            if self.due[a]:
                self.save(a)
            del self.held[a]
            target = left
        else:
            target = self.take((a, b))
            self.code.append(("copy", target, left))
        if a != b:
            self.settle(b)
        return target, target, right

    def compute(self, node: int, destructive: bool) -> None:
        op, a, b = self.graph.nodes[node]
        left, right = self.fetch(a, (a, b)), self.fetch(b, (a, b))
        for operand in self.graph.operands[node]:
            self.due[operand].pop()
        if destructive:
            target, left, right = self.destination(op, a, b)
        else:
            for operand in self.graph.operands[node]:
                self.settle(operand)
            target = self.take(())
        self.code.append((op, target, left, right))
        self.held[node] = target
        self.publish(node)
        self.now += 1


def compile_block(
    nodes: Sequence[Sequence],
    outputs: Mapping[int, int],
    registers: int | None = None,
    destructive: bool = False,
) -> list[tuple]:
    graph = Graph(nodes, outputs)
    registers = registers or 32
    order = Scheduler(graph, registers).schedule()
    allocator = Allocator(graph, order, registers)
    allocator.pass_inputs()
    for node in order:
        allocator.compute(node, destructive)
    return allocator.code
