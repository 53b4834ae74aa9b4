"""Draw next the triangle whose vertices score best by cache age and triangles left."""

from __future__ import annotations

CACHE = 9

# Scores. The AGE tables are for cached vertices with 1, 2, 3 and more
# triangles left, and are indexed by the number of vertices shaded since.
AGE_ONE = (2.0, 2.0, 2.0, 2.1, 2.2, 2.3, 2.4, 2.5, 2.6)
AGE_TWO = (1.5, 1.5, 1.5, 1.6, 1.7, 1.8, 1.9, 2.0, 2.0)
AGE_THREE = (1.2, 1.2, 1.2, 1.3, 1.4, 1.5, 1.5, 1.4, 1.2)
AGE_MORE = (1.0, 1.0, 1.0, 1.1, 1.2, 1.2, 1.2, 1.0, 0.8)
# These are indexed by the number of triangles left, less one.
CACHED = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
FRESH = (0.6, 0.4, 0.3, 0.2, 0.1, 0.1, 0.0, 0.0)
EVICTED = (0.6, 0.4, 0.3, 0.2, 0.1, 0.1, 0.0, 0.0)
SHADE_FIRST = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
# This is indexed by the number of a triangle's vertices that are not cached.
MISSES = (3.0, 0.0, 0.0)
RECENT = 0.0
EVICTED_FIRST = 0.0

Triangle = tuple[int, int, int]


def order_triangles(mesh: tuple[Triangle, ...]) -> list[Triangle]:
    drawing = _Drawing(mesh)
    return [drawing.draw(drawing.best() or drawing.restart()) for _ in mesh]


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
        tables, scores = [AGE_ONE, AGE_TWO, AGE_THREE, *[AGE_MORE] * 5], {}
        for age, vertex in enumerate(reversed(self.shaded[-CACHE:])):
            if self.left[vertex]:
                rank = self._rank(vertex)
                scores[vertex] = tables[rank][age] + CACHED[rank] + RECENT * (vertex in self.previous)
        best, highest = None, -1e9
        for cached in scores:
            for triangle in self.left[cached]:
                score, misses = 0.0, 0
                for vertex in triangle:
                    if vertex in scores:
                        score += scores[vertex]
                    else:
                        score += self.absent[vertex]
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
