"""Draw greedily. Each triangle at the window is scored by tables fitted to the workloads."""

from collections import defaultdict, deque
from collections.abc import Sequence

Triangle = tuple[int, int, int]

# By the size of the window. The triangle with the highest sum is drawn next.
#   held:   a corner in the window, by its age and by how many triangles still need it
#   fresh:  a corner that was never loaded, by how many triangles need it
#   lost:   a corner that has left the window, likewise
#   sides:  how many neighbours are not drawn yet
#   strip:  the same, as a bonus for going on with the strip
#   turn:   the last command, and whether the strip goes left or right
#   beyond: each such neighbour, by its own open sides and whether its far corner is in the window
#   evict:  each load, by how many triangles need the vertex that it pushes out
#   other:  a change of paint, the distance from the start of the sweep, and a neighbour that
#           has another paint
#   far:    each open neighbour again, by whether its far corner is needed once, twice or more
#   slack:  each load, the strip, and the oldest vertex that is needed, by how many loads that
#           vertex can outlast
TABLES: dict[int, dict[str, list[float]]] = {
    16: {
        "held": [3.54, 1.9, 2.46, 2.6, 2.12, 4.11, 2.4, 5, 5.02, 1.71, 3.99, 4.04, 4.25,
            5.19, 3.57, 6.27, 3.87, 4.61, 4.63, 4.95, 9.05, 5.55, 5.47,
            3.45, 2.73, 5.21, 5.49, 2.66, 4.33, 3.1],
        "fresh": [3.05, 0.36, 0, -0.52, -1.26, -1.82, -1.67],
        "lost": [4.18, 1.67, -1.38, -0.08, 0.14],
        "sides": [2.76, 3.3, 0.85, -1.01],
        "strip": [1.43, 5.74, 8.6, 1.26],
        "turn": [2.52, 1.74, 1.93, 1.9, 1.09, 0.4],
        "beyond": [3.7, -1.48, -2.44, 2.21, -1.67, -0.17],
        "evict": [1.5, -2.89, 0.93, 0.82],
        "other": [-4.44, -0.83, 0],
        "far": [0, 0, 0, 0, 0, 0],
        "slack": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
    },
    10: {
        "held": [0.57, 3.72, 2.71, 1.21, -0.96, 3.94, 4.44, 5.24, 2.01, 0.65, 5.04, 6.83,
            4.92, 3.29, 2.26, 6.43, 5.93, 4.31, 4.2, 0.24, 4.7, 5.14, 0.18,
            2.78, 0.67, 8.56, 2.97, -1.21, 1.5, 1.25],
        "fresh": [3.2, 0.66, 1.44, 0.29, -1.42, -2.44, -1.36],
        "lost": [2.87, 1.09, 2.39, -1.64, -3.32],
        "sides": [4.83, 3.06, 2.17, -0.29],
        "strip": [6.47, 8.72, 6.63, 2.28],
        "turn": [2.37, 1.97, 3.06, 3.03, -0.19, 2.03],
        "beyond": [-3.37, -0.27, -4.13, 0.32, -2.08, 1.23],
        "evict": [-4.32, 0.01, -3.25, -4.14],
        "other": [-3.58, 0.07, -0.39],
        "far": [2.22, -1.51, 0.43, 2.48, -0.92, -1.76],
        "slack": [-0.57, 0.28, -1, 1.17, -1.01, 0.26, -1.16, -0.55, -0.55, -1.22, 0.2, -0.41,
            -0.98, 0.68, -2.66, -0.26, 0.01, 1.04, 0.42, 1.41, -0.25],
    },
    24: {
        "held": [3.58, 2.44, 2.41, 2.1, 2.17, 4.62, 4.11, 3.38, 2.88, 4.34, 5.95, 3.83, 2.96,
            2.01, 3.51, 5.08, 4.92, 3.76, 3.18, 0.83, 6.84, 5.39, 3.49,
            3.04, 1.49, 8.27, 4.88, 5.09, 0.97, 2.21],
        "fresh": [0.06, 5.07, 0.47, 0.25, 0.4, -0.48, -0.7],
        "lost": [0.18, 3.95, 0.16, -2.17, 0.36],
        "sides": [0.62, -0.16, -0.87, -0.5],
        "strip": [-0.81, 4.56, 6.07, 0.48],
        "turn": [3.31, 2.41, 2.12, 2.43, 2.4, 0.84],
        "beyond": [1.08, -2.01, -3.29, 0.91, -1.49, 2.65],
        "evict": [-1.16, 0.74, -2.82, -1.15],
        "other": [-8.75, -0.22, 0],
        "far": [0, 0, 0, 0, 0, 0],
        "slack": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
    },
}  # fmt: skip


def rotations(triangle: Triangle) -> list[Triangle]:
    a, b, c = triangle
    return [(a, b, c), (b, c, a), (c, a, b)]


def neighbours(triangles: Sequence[Triangle]) -> list[list[tuple[int, int]]]:
    """Pair triangles across edges, and give each neighbour with its far corner."""
    waiting: dict[tuple[int, int], tuple[int, int]] = {}
    across: list[list[tuple[int, int]]] = [[] for _ in triangles]
    for index, triangle in enumerate(triangles):
        for a, b, c in rotations(triangle):
            if (b, a) in waiting:
                other, far = waiting.pop((b, a))
                across[index].append((other, far))
                across[other].append((index, c))
            else:
                waiting[a, b] = index, c
    return across


def distances(across: list[list[tuple[int, int]]], start: int) -> dict[int, int]:
    found = {start: 0}
    queue = [start]
    for index in queue:
        for other, _ in across[index]:
            if other not in found:
                found[other] = found[index] + 1
                queue.append(other)
    return found


def sweep(across: list[list[tuple[int, int]]]) -> dict[int, int]:
    """Give each triangle its distance from a far end of its piece, nearest first."""
    levels: dict[int, int] = {}
    for index in range(len(across)):
        if index not in levels:
            levels |= distances(across, next(reversed(distances(across, index))))
    return levels


class Encoder:
    def __init__(self, triangles: Sequence[Triangle], size: int, paints: Sequence[int]) -> None:
        self.triangles, self.size, self.paints = triangles, size, paints
        self.tables = TABLES[min(TABLES, key=lambda known: abs(known - size))]
        self.across = neighbours(triangles)
        self.levels = sweep(self.across)
        self.sides = [len(others) for others in self.across]
        self.drawn = [False] * len(triangles)
        self.needs: dict[int, set[int]] = defaultdict(set)
        for index, triangle in enumerate(triangles):
            for vertex in triangle:
                self.needs[vertex].add(index)
        fresh = self.tables["fresh"]
        self.absent = {v: fresh[min(len(needs), 7) - 1] for v, needs in self.needs.items()}
        self.window: deque[int] = deque()
        self.commands: list[tuple] = []
        self.paint = 0
        self.turn = 2
        self.opening = 0  # Where the latest "draw" stands. Its rotation is settled afterwards.
        self.exits: dict[int, tuple[int, int, Triangle]] = {}

    def choose(self) -> int | None:
        tables, needs, absent, sides = self.tables, self.needs, self.absent, self.sides
        table, beyond, open_sides = tables["held"], tables["beyond"], tables["sides"]
        repaint, slope, border = tables["other"]
        by_far, paints = tables["far"], self.paints
        held, candidates, room = {}, set(self.exits), self.size
        for age, vertex in enumerate(self.window):
            if waiting := needs[vertex]:
                held[vertex] = table[age * 6 // self.size * 5 + min(len(waiting), 5) - 1]
                candidates |= waiting
                room = self.size - 1 - age
        oldest = len(needs[self.window[-1]]) if len(self.window) == self.size else 0
        evict, strip, urgency = tables["slack"][min(room, 6) * 3 :][:3]
        evict += tables["evict"][min(oldest, 3)]
        if held:
            held[self.window[self.size - 1 - room]] += urgency
        best, highest, drawn = None, float("-inf"), self.drawn
        for index in candidates:
            score = open_sides[sides[index]] + slope * self.levels[index] / 4
            for vertex in self.triangles[index]:
                score += held[vertex] if vertex in held else absent[vertex] + evict
            for other, far in self.across[index]:
                if not drawn[other]:
                    score += beyond[sides[other] * 2 - 2 + (far in held)]
                    score += by_far[min(len(needs[far]), 3) * 2 - 2 + (far in held)]
                    if paints[other] != paints[index]:
                        score += border
            if index in self.exits:
                score += strip + tables["strip"][sides[index]]
                score += tables["turn"][self.turn * 2 + self.exits[index][0]]
            if self.paints[index] != self.paint:
                score += repaint
            if score > highest:
                best, highest = index, score
        return best

    def load(self, vertices: Sequence[int]) -> None:
        """Load those that are needed least first, since they also leave first."""
        while missing := [vertex for vertex in vertices if vertex not in self.window]:
            vertex = min(missing, key=lambda v: len(self.needs[v]))
            self.commands.append(("load", vertex))
            self.window.appendleft(vertex)
            if len(self.window) > self.size:
                self.window.pop()

    def draw(self, index: int) -> None:
        if self.paints[index] != self.paint:
            self.paint = self.paints[index]
            self.commands.append(("paint", self.paint))
        if index in self.exits:
            side, far, (a, b, c) = self.exits[index]
            if self.turn == 2:
                self.commands[self.opening] = ("draw", a, b, c)
            self.load([far])
            self.commands.append((("left", "right")[side], far))
            self.turn, forms = side, [(c, b, far) if side else (a, c, far)]
        else:
            self.load(self.triangles[index])
            self.opening = len(self.commands)
            self.commands.append(("draw", *self.triangles[index]))
            self.turn, forms = 2, rotations(self.triangles[index])
        self.drawn[index] = True
        for vertex in self.triangles[index]:
            self.needs[vertex].remove(index)
            self.absent[vertex] = self.tables["lost"][min(len(self.needs[vertex]), 5) - 1]
        self.exits = {}
        for other, far in self.across[index]:
            self.sides[other] -= 1
            if not self.drawn[other]:
                self.note_exit(other, far, forms)

    def note_exit(self, other: int, far: int, forms: list[Triangle]) -> None:
        wanted = rotations(self.triangles[other])
        for a, b, c in forms:
            if (a, c, far) in wanted:
                self.exits[other] = 0, far, (a, b, c)
                return
        a, b, c = forms[0]
        if (c, b, far) in wanted:
            self.exits[other] = 1, far, (a, b, c)


def encode(
    triangles: Sequence[Triangle], window: int | None = None, paints: Sequence[int] | None = None
) -> list[tuple]:
    encoder = Encoder(
        [(a, b, c) for a, b, c in triangles],
        window or 3 * len(triangles),
        paints or [0] * len(triangles),
    )
    rest = (index for index in encoder.levels if not encoder.drawn[index])
    for _ in triangles:
        chosen = encoder.choose()
        encoder.draw(next(rest) if chosen is None else chosen)
    return encoder.commands
