"""Route greedily. The coming gates pull on their qubits, with strengths fitted to the workloads."""

from collections.abc import Sequence

# By the number of sites.
#   ahead:  a gate's pull, by how many groups are before it on this qubit and on the other one
#   queue:  a factor for its place among the qubit's coming gates
#   due:    a factor for a step closer, and then for a step away, by the distance, if the gate is due
#   later:  the same for any other gate
#   other:  a cheap swap, a remote gate, what a remote gate gives up, and lateness
TABLES: dict[int, dict[str, list[float]]] = {8: {'ahead': [2.0, 1.2, 0.72, 0.43, 0.26, 1.2, 1.02, 0.61, 0.37, 0.22, 0.72, 0.61, 0.52, 0.31, 0.19, 0.43, 0.37, 0.31, 0.27, 0.16, 0.26, 0.22, 0.19, 0.16, 0.14], 'queue': [1, 1, 1, 1, 1, 1, 1], 'due': [1.3, 1, 1, 1, 1, 1, 1, 1, 1], 'later': [1, 1, 1, 1, 1, 1, 1, 1, 1], 'other': [2, 2.5, 0, -0.3]}}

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
            for (_, other, own, far), factor in zip(self.coming[qubit], self.tables["queue"], strict=False):
                ahead = min(own - self.current[qubit], 4) * 5 + min(far - self.current[other], 4)
                pulls.append((other, self.tables["ahead"][ahead] * factor, self.steps[ahead > 0]))
        return self.pulls[qubit]

    def gain(self, a: int, b: int) -> float:
        """Rate the move of the qubit at site `a` to site `b`."""
        before, after, site, total = self.distance[a], self.distance[b], self.site, 0.0
        for other, strength, factors in self.pulls_on(self.qubit[a]):
            there = site[other]
            if there != b:
                old = before[there]
                total += strength * factors[old][after[there] - old]
        return total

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
        options += [(extra + self.gain(a, b) + self.gain(b, a), (a, b)) for (a, b), extra in bonus.items()]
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
