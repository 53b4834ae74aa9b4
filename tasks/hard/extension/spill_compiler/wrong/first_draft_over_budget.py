"""Order the operations by fitted tables, and then give out registers with the order known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

# By the number of registers. The ready operation with the highest sum goes next.
#   operand: by its place (six ages in a register, in memory, never loaded) and its demand
#   partner: each value that the result will meet, by its place or state and its uses
#   fanout:  how many operations use the result
#   other:   depth, sweep level, depth-first rank, jump in rank, and time spent ready
TABLES: dict[int, dict[str, list[float]]] = {8: {'operand': [3.5, 2.7, 2.2, 2.3, 2.0, 3.4, 2.6, 2.1, 2.2, 1.9, 3.3, 2.5, 2.0, 2.1, 1.8, 3.2, 2.4, 1.9, 2.0, 1.7, 3.1, 2.3, 1.8, 1.9, 1.6, 3.0, 2.2, 1.7, 1.8, 1.5, 1.5, 0.7, 0.2, 0.3, 0, 1.5, 0.7, 0.2, 0.3, 0], 'partner': [0.6, 0.5, 0.6, 0.5, 0.6, 0.5, 0.6, 0.5, 0.6, 0.5, 0.6, 0.5, 0.1, 0, 0.1, 0, 0.1, 0, 0.1, 0], 'fanout': [1, 0, -0.3, -0.6], 'other': [0, 0, -0.5, -0.2, 0]}}

COMMUTATIVE = ("add", "mul")
IN_MEMORY, UNTOUCHED, READY, BLOCKED = 6, 7, 8, 9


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
            if waiting := [n for n in self.operands[stack[-1]] if self.operands[n] and n not in ranks]:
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

    def wake(self, node: int) -> None:
        if all(self.places[n] < READY for n in self.graph.operands[node]):
            self.places[node] = READY
            self.since[node] = len(self.order)
            for operand in self.graph.operands[node]:
                self.ready_users[operand].add(node)

    def choose(self, first: int) -> int:
        places, uses, ready_users, partners = self.places, self.uses, self.ready_users, self.partners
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
            for n in partners[node]:
                score += by_partner[places[n] * 2 + (uses[n] > 1)]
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
