"""Route greedily. The coming gates pull on their qubits, with strengths fitted to the workloads."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

# By the number of sites.
#   ahead:  a gate's pull, by how many groups are before it on this qubit and on the other one
#   queue:  a factor for its place among the qubit's coming gates
#   due:    if the gate is due, a factor for a step closer and for one away, by the distance
#   later:  the same for any other gate
#   other:  a cheap swap, a remote gate, what a remote gate gives up, and lateness
#   circle: for the next three gates, the pull of the other qubit's partners before and after
#   centre: a step towards the middle of the chip, by how long the qubit's next gate must wait
TABLES: dict[int, dict[str, list[float]]] = {
    20: {
        "ahead": [1.1, 0.49, 0.14, -0.45, -0.18, 1.94, 0.03, 0.06, -0.45, -0.61, 1.16, 0.95,
            -0.41, 0.25, -0.62, 0.68, 0.12, -0.63, 1.22, -1.53, 2.25, 0.41,
            -0.37, -1.18, -0.34],
        "queue": [1.56, 1.23, 0.71, 0.58, 0.44, 0.5, 0.09],
        "due": [2.71, 2.62, 1.82, 1.5, 1.36, 0.74, 2.15, 1.83, 1.85],
        "later": [0.46, 1.19, 0.96, 1.22, 1.67, 0.67, 0.92, 1.33, 1.33],
        "other": [1.02, 2.06, 0.97, -2.63],
        "circle": [0.36, 0.14, 0.32, 0.68, 0.25, 0.08],
        "centre": [1.66, -0.13, 0.79, -0.19, -1.06],
    },
    24: {
        "ahead": [1.78, -0.44, 0.12, -0.26, 0.34, 1.29, 1.01, 1.26, 0.06, 1.68, 1.66, 0.84,
            -0.13, 0.6, -0.49, 0.29, 1.07, -1.38, 0.91, -0.64, 0.88, -1.01,
            0.4, 0.03, 0.03],
        "queue": [1.73, 1.48, 1.2, 1.14, 0.97, -0.01, 1.16],
        "due": [1.53, 1.24, 1.06, 1.06, 1.16, 1.22, 1.55, 1.46, 1.06],
        "later": [0.78, 0.7, 1.11, 0.85, 1.13, 0.78, 0.4, 0.64, 0.73],
        "other": [0.94, 3.18, -0.75, -2.43],
        "circle": [0, 0, 0, 0, 0, 0],
        "centre": [0, 0, 0, 0, 0],
    },
    18: {
        "ahead": [2.17, 1.32, 0.12, 0.58, 0.35, 2.27, 1.14, 0.07, 0.22, 0.16, 1.39, -0.38,
            1.42, 0.32, 0.67, 1.24, 2.12, 1.23, 0.47, 0.53, 1.25, -0.81,
            -1.43, -0.44, -0.62],
        "queue": [1.12, 0.97, 0.65, 0.53, 0.47, -0.12, 0.03],
        "due": [1.84, 1.63, 2.19, 1.87, 1.39, -0.25, 1.74, 1.95, 1.05],
        "later": [0.54, 1.22, 0.83, 1.83, 1.7, 0.53, 0.63, 1.18, 1.07],
        "other": [0.75, 3.58, 0.56, -3.4],
        "circle": [0.71, 0.92, 0.14, 0.5, 0.24, 0.78],
        "centre": [0.13, -0.21, 0.12, 0.26, -0.62],
    },
}  # fmt: skip

ROLES = {"cx": "zx", "cz": "zz", "z": "z", "x": "x", "h": "h"}
HORIZON = 7


def all_distances(adjacent: list[list[int]]) -> list[list[int]]:
    table = []
    for start in range(len(adjacent)):
        found, queue = {start: 0}, [start]
        for site in queue:
            for other in adjacent[site]:
                if other not in found:
                    found[other] = found[site] + 1
                    queue.append(other)
        table.append([found[site] for site in range(len(adjacent))])
    return table


class Router:
    def __init__(self, links: Sequence[Sequence[int]], gates: Sequence[Sequence]) -> None:
        size = 1 + max(map(max, links))
        self.tables = TABLES[min(TABLES, key=lambda known: abs(known - size))]
        self.adjacent: list[list[int]] = [[] for _ in range(size)]
        for a, b in links:
            self.adjacent[a].append(b)
            self.adjacent[b].append(a)
        self.distance = all_distances(self.adjacent)
        self.site, self.qubit = list(range(size)), list(range(size))
        self.operands = [tuple(gate[1:]) for gate in gates]
        # On each qubit, the gates fall into groups, within which any order will do.
        self.groups: list[list[list[int]]] = [[] for _ in range(size)]
        self.group_of: list[dict[int, int]] = []
        self.coming: list[list[tuple[int, int, int, int]]] = [[] for _ in range(size)]
        roles = ["h"] * size
        for index, (name, *qubits) in enumerate(gates):
            for qubit, role in zip(qubits, ROLES[name], strict=True):
                if role == "h" or role != roles[qubit]:
                    self.groups[qubit].append([])
                roles[qubit] = role
                self.groups[qubit][-1].append(index)
            group = {qubit: len(self.groups[qubit]) - 1 for qubit in qubits}
            self.group_of.append(group)
            if len(qubits) == 2:
                for a, b in (qubits, qubits[::-1]):
                    self.coming[a].append((index, b, group[a], group[b]))
        self.circle: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
        for coming in self.coming:
            for (early, p, _, _), (late, q, _, _) in pairwise(coming):
                if p != q:
                    self.circle[late, q].append((early, p, 0))
                    self.circle[early, p].append((late, q, 1))
        self.remoteness = [sum(row) / size for row in self.distance]
        self.inward = [0.0] * size
        self.current = [0] * size
        self.due: set[int] = set()
        self.fresh = [index for groups in self.groups if groups for index in groups[0]]
        self.commands: list[tuple | None] = []
        self.written: dict[int, int] = {}
        # The gates that ran since the qubit moved, and that could as well run again last.
        self.movable: list[list[int]] = [[] for _ in range(size)]
        self.idle = 0
        self.steps = [self.step_factors(self.tables[name], size) for name in ("due", "later")]
        self.pulls: dict[int, list[tuple[int, float, list[list[float]]]]] = {}

    @staticmethod
    def step_factors(table: list[float], size: int) -> list[list[float]]:
        """Index the result by the old distance, and then by the change, which is 0, 1 or -1."""
        return [[0, -table[4 + min(d, 4)], table[min(max(d - 2, 0), 4)]] for d in range(size)]

    def span(self, index: int) -> int:
        qubits = self.operands[index]
        return self.distance[self.site[qubits[0]]][self.site[qubits[-1]]]

    def run(self, index: int) -> None:
        self.due.discard(index)
        self.written[index] = len(self.commands)
        self.commands.append(("gate", index))
        self.idle = 0
        for qubit, group in self.group_of[index].items():
            movable = self.movable[qubit]
            if movable and self.group_of[movable[0]][qubit] != group:
                movable.clear()
            movable.append(index)
            self.pulls.pop(qubit, None)
            for position, (gate, *_) in enumerate(self.coming[qubit]):
                if gate == index:
                    del self.coming[qubit][position]
                    break
            self.groups[qubit][group].remove(index)
            if not self.groups[qubit][group]:
                self.current[qubit] += 1
                for _, other, _, _ in self.coming[qubit][:HORIZON]:
                    self.pulls.pop(other, None)
                if group + 1 < len(self.groups[qubit]):
                    self.fresh += self.groups[qubit][group + 1]

    def run_all_that_can(self) -> None:
        while self.fresh:
            index = self.fresh.pop()
            is_due = all(self.current[q] == group for q, group in self.group_of[index].items())
            if is_due and index not in self.written:
                if self.span(index) <= 1:
                    self.run(index)
                else:
                    self.due.add(index)

    def swap(self, a: int, b: int) -> None:
        p, q = self.qubit[a], self.qubit[b]
        if shared := [index for index in self.movable[p] if index in self.movable[q]]:
            self.commands[self.written[shared[0]]] = None
            self.commands.append(("gate", shared[0]))
        self.commands.append(("swap", a, b))
        self.qubit[a], self.qubit[b], self.site[p], self.site[q] = q, p, b, a
        self.movable[p], self.movable[q] = [], []
        self.fresh += [i for i in self.due if p in self.operands[i] or q in self.operands[i]]
        self.idle += 1

    def pulls_on(self, qubit: int) -> list[tuple[int, float, list[list[float]]]]:
        if qubit not in self.pulls:
            self.pulls[qubit] = pulls = []
            for (_, other, own, far), factor in zip(
                self.coming[qubit], self.tables["queue"], strict=False
            ):
                ahead = min(own - self.current[qubit], 4) * 5 + min(far - self.current[other], 4)
                pulls.append((other, self.tables["ahead"][ahead] * factor, self.steps[ahead > 0]))
            for place, (index, other, _, far) in enumerate(self.coming[qubit][:3]):
                if place == 0:
                    self.inward[qubit] = self.tables["centre"][min(far - self.current[other], 4)]
                for gate, partner, after in self.circle[index, qubit]:
                    if gate not in self.written:
                        pulls.append(
                            (partner, self.tables["circle"][place * 2 + after] / 2, self.steps[1])
                        )
        return self.pulls[qubit]

    def gain(self, a: int, b: int) -> float:
        """Rate the move of the qubit at site `a` to site `b`."""
        before, after, site, total = self.distance[a], self.distance[b], self.site, 0.0
        for other, strength, factors in self.pulls_on(self.qubit[a]):
            there = site[other]
            if there != b:
                old = before[there]
                total += strength * factors[old][after[there] - old]
        return total + self.inward[self.qubit[a]] * (self.remoteness[a] - self.remoteness[b])

    def closer(self, index: int) -> list[tuple[int, int]]:
        a, b = (self.site[qubit] for qubit in self.operands[index])
        return [
            (start, step) if start < step else (step, start)
            for start, goal in ((a, self.distance[b]), (b, self.distance[a]))
            for step in self.adjacent[start]
            if goal[step] < goal[start]
        ]

    def step(self) -> None:
        cheap, remote, regret, lateness = self.tables["other"]
        due = sorted(self.due)
        if self.idle > 12:
            self.swap(*self.closer(due[0])[0])
            return
        bonus: dict[tuple[int, int], float] = {}
        options: list[tuple[float, tuple[int, ...]]] = []
        for index in due:
            late = lateness * (index - due[0]).bit_length() / 4
            for link in self.closer(index):
                bonus.setdefault(link, late)
            if self.span(index) == 2:
                p, q = self.operands[index]
                again = sum(pull for other, pull, _ in self.pulls_on(p) if other == q)
                options.append((remote + regret * again + late, (index,)))
        for index in {i for movable in self.movable for i in movable}:
            p, q = self.operands[index][0], self.operands[index][-1]
            if index in self.movable[p] and index in self.movable[q] and self.span(index) == 1:
                a, b = sorted((self.site[p], self.site[q]))
                bonus[a, b] = cheap
        options += [
            (extra + self.gain(a, b) + self.gain(b, a), (a, b)) for (a, b), extra in bonus.items()
        ]
        _, choice = max(options)
        if len(choice) == 1:
            self.run(*choice)
        else:
            self.swap(*choice)


def route(links: Sequence[Sequence[int]], gates: Sequence[Sequence]) -> list[tuple]:
    router = Router(links, gates)
    router.run_all_that_can()
    while router.due:
        router.step()
        router.run_all_that_can()
    return [command for command in router.commands if command]
