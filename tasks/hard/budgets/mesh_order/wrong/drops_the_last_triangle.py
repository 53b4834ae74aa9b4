"""Draw next the triangle whose vertices score best by cache age and triangles left."""

CACHE = 9

# Scores fitted by simulation. The AGE tables are for cached vertices with 1, 2, 3 and more
# triangles left, and are indexed by the number of vertices shaded since.
AGE_ONE = (4.11, 1.55, 1.62, -0.09, 0.94, 4.51, 1.31, 6.48, 6.84)
AGE_TWO = (-0.74, 0.55, 1.43, 1.52, 1.53, 3.1, 3.16, 3.66, -0.4)
AGE_THREE = (0.69, 2.06, 1.88, 2.39, 2.28, 2.29, 3.04, -0.59, 0.6)
AGE_MORE = (1.5, 1.52, 1.52, 1.77, 1.4, 0.02, -0.44, 1.59, 0.31)
# These are indexed by the number of triangles left, less one.
CACHED = (-0.09, 0.87, 0.68, 0.52, -0.08, -0.37, 0.09, -0.09)
FRESH = (-0.61, 0.69, 1.31, 0.84, 0.01, -0.3, -1.53, -0.54)
EVICTED = (1.84, 0.73, 0.21, 0.16, -0.54, -0.08, -0.11, 0.86)
SHADE_FIRST = (-0.52, -0.21, -0.43, 0.28, 0.23, -0.28, 0.44, 1.0)
# This is indexed by the number of a triangle's vertices that are not cached.
MISSES = (5.82, 0.11, -1.94)
# These are indexed by how many of a cached vertex's neighbours are not cached, from 1 on.
NEED = (0.63, -0.06, -0.27, -0.02, 0.07, -0.43)
NEED_BY_AGE = (0.71, -0.14, -0.59, -0.06, -0.05, 0.13)
# This is indexed by how many more shadings a vertex would survive than it needs, from -2 on.
SLACK = (-0.35, -0.23, 0.27, 0.4, 0.13, 0.28, 0.45, 0.34)
# This is indexed by the number of cached neighbours of a vertex that is not cached.
TIES = (-0.14, -0.44, 0.25, 0.06, -0.1)
OLD_NEIGHBOURS = -0.38
OPEN_NEIGHBOURS = -0.55
RECENT = 0.48
EVICTED_FIRST = 0.48

Triangle = tuple[int, int, int]


def order_triangles(mesh: tuple[Triangle, ...]) -> list[Triangle]:
    drawing = _Drawing(mesh)
    return [drawing.draw(drawing.best() or drawing.restart()) for _ in mesh[1:]]


class _Drawing:
    def __init__(self, mesh: tuple[Triangle, ...]) -> None:
        self.left: dict[int, list[Triangle]] = {}
        for triangle in mesh:
            for vertex in triangle:
                self.left.setdefault(vertex, []).append(triangle)
        self.shaded: list[int] = []
        self.stamps: dict[int, int] = {}
        self.border: dict[int, None] = {}  # Shaded vertices that have triangles left.
        self.previous: tuple[int, ...] = ()
        self.absent = {vertex: FRESH[self._rank(vertex)] for vertex in self.left}

    def _rank(self, vertex: int) -> int:
        return min(len(self.left[vertex]), 8) - 1

    def best(self) -> Triangle | None:
        cache = set(self.shaded[-CACHE:])
        for vertex in self.previous:
            for triangle in self.left[vertex]:
                if cache.issuperset(triangle):
                    return triangle
        tables, scores = [AGE_ONE, AGE_TWO, AGE_THREE, *[AGE_MORE] * 5], {}
        for age, vertex in enumerate(reversed(self.shaded[-CACHE:])):
            if self.left[vertex]:
                rank = self._rank(vertex)
                scores[vertex] = tables[rank][age] + CACHED[rank] + RECENT * (vertex in self.previous)
        ties: dict[int, int] = {}
        for age, vertex in enumerate(reversed(self.shaded[-CACHE:])):
            if vertex in scores:
                needs = {other for near in self.left[vertex] for other in near if other not in scores}
                need = min(len(needs), 6) - 1
                scores[vertex] += NEED[need] + NEED_BY_AGE[need] * age / 8
                scores[vertex] += SLACK[max(0, min(7, CACHE + 1 - age - len(needs)))]
                for other in needs:
                    ties[other] = ties.get(other, 0) + 1
                    if other in self.stamps:
                        scores[vertex] += OLD_NEIGHBOURS
                    scores[vertex] += OPEN_NEIGHBOURS * len(self.left[other]) / 10
        best, highest = None, -1e9
        for cached in scores:
            for triangle in self.left[cached]:
                score, misses = 0.0, 0
                for vertex in triangle:
                    if vertex in scores:
                        score += scores[vertex]
                    else:
                        score += self.absent[vertex] + TIES[min(ties[vertex], 5) - 1]
                        misses += 1
                score += MISSES[misses]
                if score > highest:
                    best, highest = triangle, score
        return best

    def restart(self) -> Triangle:
        vertices = self.border or [vertex for vertex in self.left if self.left[vertex]]
        vertex = min(vertices, key=lambda vertex: len(self.left[vertex]))
        return min(self.left[vertex], key=lambda triangle: sum(map(self._rank, triangle)))

    def draw(self, triangle: Triangle) -> Triangle:
        def turn(vertex: int) -> float:
            if self.stamps.get(vertex, -CACHE - 1) >= len(self.shaded) - CACHE:
                return -1e9
            return SHADE_FIRST[self._rank(vertex)] - EVICTED_FIRST * (vertex in self.stamps)

        self.previous = tuple(sorted(triangle, key=turn))
        for vertex in self.previous:
            if self.stamps.get(vertex, -CACHE - 1) < len(self.shaded) - CACHE:
                self.stamps[vertex] = len(self.shaded)
                self.shaded.append(vertex)
            self.left[vertex].remove(triangle)
            self.border[vertex] = None
            if self.left[vertex]:
                self.absent[vertex] = EVICTED[self._rank(vertex)]
            else:
                del self.border[vertex]
        return self.previous
