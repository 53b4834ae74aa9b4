"""Draw greedily. Each triangle at the window is scored by tables that were fitted to the workloads."""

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
#   other:  a change of paint, and the distance from the start of the sweep
TABLES: dict[int, dict[str, list[float]]] = {8: {'held': [4.0, 3.0, 2.67, 2.5, 2.4, 4.3, 3.3, 2.97, 2.8, 2.7, 4.6, 3.6, 3.27, 3.1, 3.0, 4.9, 3.9, 3.57, 3.4, 3.3, 5.2, 4.2, 3.87, 3.7, 3.6, 5.5, 4.5, 4.17, 4.0, 3.9], 'fresh': [2.0, 1.0, 0.6666666666666666, 0.5, 0.4, 0.3333333333333333, 0.2857142857142857], 'lost': [1.5, 0.5, 0.16666666666666663, 0.0, -0.09999999999999998], 'sides': [1.5, 1, 0.5, 0], 'strip': [2, 2, 2, 2], 'turn': [0, 0, 0, 0, 0, 0], 'beyond': [0, 0, 0, 0, 0, 0], 'evict': [0, -0.5, -0.5, -0.5], 'other': [-3, 0]}}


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
        repaint, slope = tables["other"]
        held, candidates = {}, set(self.exits)
        for age, vertex in enumerate(self.window):
            if waiting := needs[vertex]:
                held[vertex] = table[age * 6 // self.size * 5 + min(len(waiting), 5) - 1]
                candidates |= waiting
        oldest = len(needs[self.window[-1]]) if len(self.window) == self.size else 0
        evict = tables["evict"][min(oldest, 3)]
        best, highest, drawn = None, float("-inf"), self.drawn
        for index in candidates:
            score = open_sides[sides[index]] + slope * self.levels[index] / 4
            for vertex in self.triangles[index]:
                score += held[vertex] if vertex in held else absent[vertex] + evict
            for other, far in self.across[index]:
                if not drawn[other]:
                    score += beyond[sides[other] * 2 - 2 + (far in held)]
            if index in self.exits:
                score += tables["strip"][sides[index]]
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
