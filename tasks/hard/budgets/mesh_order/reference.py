"""Search, with a narrow beam, for the order in which to shade the vertices.

A triangle is drawn as soon as its vertices are all cached. A move shades the neighbours that one
cached vertex still needs, which finishes the fan of triangles around it. Drawings that have about
as many triangles compete. They are scored by the vertices that left the cache unfinished, and by
the risk that each cached vertex will do so.

Two vertices shaded in a row are *linked* if the other order would have drawn the same triangles.
That choice is put off until the older one is about to leave the cache. At the end the triangles
are sorted by the turn of their last vertex.
"""

import random
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from operator import itemgetter

CACHE = 9
LARGEST_FAN = 10  # The search has tables for up to this many triangles at a vertex.
NEWEST_LINK = 1 << CACHE - 2
NONE = -1

WIDTH = 3
PARENT_MARGIN, CHILD_MARGIN = 2.0, 2.5  # How far behind the best a drawing may be.
ENOUGH_MOVES, SMALL_FAN = 3, 3  # After enough moves, only small fans are tried.
RESTART_REACH = 40
RECENT = 7  # A neighbour from this place in the cache on has only just been shaded.

# Prices in shadings, fitted by simulation.
TRIANGLE_WORTH = 0.2034
DOOMED, DOOMED_SLOPE = 0.9395, -0.01329
RISK_BASE, RISK_SCALE, RISK_POWER, RISK_SLOPE = 0.19854, 0.8394, 1.151, -0.01406
FAN_OFFSET, PLACE_OFFSET = 0.5992, 2.387
STAYS_FIRST = 0.3429  # The chance that the older of two linked vertices leaves first.

Triangle = tuple[int, int, int]
# A triangle as one vertex sees it: the other two, its bit in the fan of each of the three, itself.
Corner = tuple[int, int, int, int, int, Triangle]
# A vertex is shaded, a triangle is drawn, or (None) the two oldest cached vertices trade turns.
Event = int | Triangle | None


def _risk(place: int, left: int) -> float:
    """Estimate the cost of a vertex that has triangles left. Place 0 leaves the cache next."""
    if not left:
        return 0.0
    if left > place + 1:
        return DOOMED + DOOMED_SLOPE * (left - place - 1)
    pressure = (left - FAN_OFFSET) / (place + PLACE_OFFSET)
    return RISK_BASE + RISK_SCALE * pressure**RISK_POWER + RISK_SLOPE * place


@cache
def _risks_at(place: int, linked: int) -> list[float]:
    risks = [
        STAYS_FIRST * _risk(place, left) + (1 - STAYS_FIRST) * _risk(place + linked, left)
        for left in range(LARGEST_FAN + 1)
    ]
    return [risks[fan.bit_count()] for fan in range(1 << LARGEST_FAN)]


# The risks by the cache's links, by place in the cache and by the mask of triangles left.
RISKS = [
    [_risks_at(place, links >> place & 1) for place in range(CACHE)]
    for links in range(2 * NEWEST_LINK)
]


@cache
def _rim_picker(fan: int) -> itemgetter:
    """Pick from a vertex's rim both ends of each triangle of `fan`, from the first gap on."""
    gap = (fan ^ fan + 1).bit_length()
    order = [index for index in (*range(gap, LARGEST_FAN), *range(gap)) if fan >> index & 1]
    return itemgetter(*[2 * index + end for index in order for end in (0, 1)])


def _breadth_first(neighbours: dict[int, list[int]], start: int) -> list[int]:
    order, seen = [start], {start}
    for vertex in order:
        for other in neighbours[vertex]:
            if other not in seen:
                seen.add(other)
                order.append(other)
    return order


def _sweep(neighbours: dict[int, list[int]]) -> dict[int, int]:
    """Number the vertices of each part of the mesh by their distance from one far end."""
    numbers: dict[int, int] = {}
    for vertex in neighbours:
        if vertex not in numbers:
            far = _breadth_first(neighbours, _breadth_first(neighbours, vertex)[-1])[-1]
            for other in _breadth_first(neighbours, far):
                numbers[other] = len(numbers)
    return numbers


def _in_turn(fan: list[tuple[int, int, int]]) -> dict[int, tuple[int, int]]:
    """Order a vertex's triangles around it. Each is given as two other vertices and an index."""
    starting_at = {wedge[0]: wedge for wedge in fan}
    ends = {wedge[1] for wedge in fan}
    ordered: dict[int, tuple[int, int]] = {}
    for wedge in [wedge for wedge in fan if wedge[0] not in ends] + fan:
        while wedge[2] not in ordered:
            ordered[wedge[2]] = wedge[:2]
            wedge = starting_at.get(wedge[1], wedge)
    return ordered


class _Mesh:
    """The triangles around each vertex. Vertices without any fill the cache at the start."""

    def __init__(self, triangles: list[Triangle], vertices: int) -> None:
        wedges: list[list[tuple[int, int, int]]] = [[] for _ in range(vertices + CACHE)]
        for index, (a, b, c) in enumerate(triangles):
            wedges[a].append((b, c, index))
            wedges[b].append((c, a, index))
            wedges[c].append((a, b, index))
        fans = [_in_turn(fan) for fan in wedges]
        bits = [{index: 1 << turn for turn, index in enumerate(fan)} for fan in fans]
        self.corners: list[list[Corner]] = [
            [
                (a, b, own[index], bits[a][index], bits[b][index], triangles[index])
                for index, (a, b) in fan.items()
            ]
            for fan, own in zip(fans, bits, strict=True)
        ]
        self.rims = [[end for edge in fan.values() for end in edge] for fan in fans]
        self.neighbours = [set(rim) for rim in self.rims]
        self.rings: list[dict[int, tuple[int, ...]]] = [{} for _ in fans]
        rng = random.Random(0)
        self.hashes = [rng.getrandbits(30) for _ in fans]


class _Drawing:
    """A drawing in progress, and the events since its parent."""

    def __init__(
        self, mesh: _Mesh, fans: array, queue: list[int], parent: "_Drawing | None"
    ) -> None:
        self.mesh, self.parent = mesh, parent
        self.fans = fans  # For each vertex, a mask of the triangles that are left.
        self.queue = queue  # The cache, from the oldest vertex on.
        self.cached = set(queue)
        self.events: list[Event] = []
        self.links = 0  # Bit n links the places n and n + 1.
        self.evicted = NONE  # What the last shading evicted, if that shading can still be linked.
        self.repeats = self.drawn = 0

    def branch(self) -> "_Drawing":
        child = _Drawing(self.mesh, self.fans[:], self.queue[:], self)
        child.links, child.evicted = self.links, self.evicted
        child.repeats, child.drawn = self.repeats, self.drawn
        return child

    def children(self) -> list["_Drawing"]:
        children = []
        for centre, vertices in self._moves():
            child = self.branch()
            if child.shade(vertices, centre):
                children.append(child)
        if not children:
            children.append(self.branch())
            children[0].shade(self._restart(), NONE)
        return children

    def score(self) -> tuple[float, int]:
        """Return the estimated cost, and a hash of the unfinished vertices in the cache."""
        fans, hashes = self.fans, self.mesh.hashes
        score, key = self.repeats - TRIANGLE_WORTH * self.drawn, 0
        for vertex, risks in zip(self.queue, RISKS[self.links], strict=True):
            if fan := fans[vertex]:
                score += risks[fan]
                key += hashes[vertex] * fan
        return score, key or ~self.drawn

    def _moves(self) -> Iterator[tuple[int, list[int]]]:
        """Yield the vertices that can be finished in time, each with the neighbours to shade."""
        mesh, fans, cached, count = self.mesh, self.fans, self.cached, 0
        for place, centre in enumerate(self.queue):
            fan = fans[centre]
            left = fan.bit_count()
            if not fan or (count >= ENOUGH_MOVES and left > SMALL_FAN):
                continue
            slack = place + 1 + (self.links >> place & 1)
            if left > slack + 1:
                continue
            ring = mesh.rings[centre].get(fan)
            if ring is None:
                ring = tuple(dict.fromkeys(_rim_picker(fan)(mesh.rims[centre])))
                mesh.rings[centre][fan] = ring
            needed = [vertex for vertex in ring if vertex not in cached]
            if len(needed) < slack or left <= len(needed) == slack:
                if len(needed) > 1 and self._goes_backwards(ring, len(needed), place):
                    needed.reverse()
                count += 1
                yield centre, needed

    def _goes_backwards(self, ring: tuple[int, ...], needed: int, place: int) -> bool:
        """Choose the end to start a fan from. A cached end that is about to leave goes first."""
        queue, urgent = self.queue, max(needed, place)
        ends = [end for end in (ring[0], ring[-1]) if end in self.cached]
        if not ends:
            return False
        oldest = min(map(queue.index, ends))
        starts = oldest < urgent or (len(ends) == 1 and (oldest >= RECENT or needed > place))
        return starts == (queue[oldest] == ring[-1])

    def _restart(self) -> list[int]:
        """Return what to shade for a triangle with few others around it, early in the sweep."""
        fans = self.fans
        first = len(fans) - (len(fans.tobytes().lstrip(b"\0")) + 1) // fans.itemsize
        reach = islice(range(first, len(fans)), RESTART_REACH)

        def left(vertex: int) -> int:
            return fans[vertex].bit_count()

        start = min((vertex for vertex in reach if fans[vertex]), key=left)
        _, pair = min(
            (left(a) + left(b), sorted((a, b), key=left))
            for a, b, bit, *_ in self.mesh.corners[start]
            if fans[start] & bit
        )
        return [vertex for vertex in (start, *pair) if vertex not in self.cached]

    def shade(self, vertices: list[int], centre: int) -> bool:
        """Shade vertices in order. Say whether each was drawn at once, or along with the next."""
        fans, queue, cached, events = self.fans, self.queue, self.cached, self.events
        corners, neighbours = self.mesh.corners, self.mesh.neighbours
        idle, idle_fan = NONE, 0  # The last vertex, if no triangle has used it yet.
        for vertex in vertices:
            if self.links & 1 and fans[queue[0]]:
                self._settle_link(centre, vertex == vertices[-1])
            old = queue.pop(0)
            cached.remove(old)
            self.links >>= 1
            events.append(vertex)
            before = fans[vertex]
            for a, b, bit, a_bit, b_bit, triangle in corners[vertex]:
                if a in cached and b in cached and before & bit:
                    fans[vertex] ^= bit
                    fans[a] ^= a_bit
                    fans[b] ^= b_bit
                    self.drawn += 1
                    events.append(triangle)
            adjacent = old in neighbours[vertex]
            if fans[old]:
                if adjacent:
                    self._draw_with_evicted(vertex, old, idle)
                self.repeats += fans[old] > 0
            used = fans[vertex] != before
            if idle != NONE and fans[idle] == idle_fan:
                if centre != NONE:
                    return False
            elif used and self.evicted not in (NONE, vertex) and old not in neighbours[queue[-1]]:
                self.links |= NEWEST_LINK
            self.evicted = NONE if adjacent or idle != NONE else old
            idle, idle_fan = NONE if used else vertex, before
            queue.append(vertex)
            cached.add(vertex)
        if idle != NONE:
            self.evicted = NONE
        return idle == NONE

    def _settle_link(self, centre: int, is_last: bool) -> None:
        """Let the two oldest vertices trade turns if the first has more use for a longer stay."""
        first, second = self.queue[:2]
        left, other_left = self.fans[first].bit_count(), self.fans[second].bit_count()
        if first == centre:
            trade = left > 1 or not is_last
        else:
            trade = second != centre and left == 2 < other_left
        if trade or not other_left:
            self.queue[:2] = second, first
            self.links &= ~0b11
            self.events.append(None)

    def _draw_with_evicted(self, vertex: int, old: int, idle: int) -> None:
        """The triangle that shades `vertex` can use `old` first, just before that is evicted."""
        fans = self.fans
        for a, b, bit, a_bit, b_bit, triangle in self.mesh.corners[vertex]:
            if old in (a, b) and fans[vertex] & bit:
                third = a + b - old
                if third in self.cached and idle in (NONE, third):
                    fans[vertex] ^= bit
                    fans[a] ^= a_bit
                    fans[b] ^= b_bit
                    self.drawn += 1
                    self.events.append(triangle)
                    return


def _search(mesh: _Mesh, triangles: int) -> _Drawing:
    fans = array("H", [(1 << len(corners)) - 1 for corners in mesh.corners])
    root = _Drawing(mesh, fans, list(range(len(fans) - CACHE, len(fans))), None)
    # Drawings wait in stages of two triangles, each with its score and its hash.
    stages = defaultdict(list, {0: [(0.0, ~0, root)]})
    best = {~0: 0.0}
    finished = []
    while stages:
        stage = min(stages)
        rivals = sorted(stages.pop(stage), key=itemgetter(0))
        lowest, room = rivals[0][0], WIDTH
        is_last_hope = not stages  # The children of such a drawing are never pruned.
        for score, key, drawing in rivals:
            if not room or score > lowest + PARENT_MARGIN:
                break
            if best[key] < score and not is_last_hope:
                continue
            for child in drawing.children():
                if child.drawn == triangles:
                    finished.append(child)
                    continue
                score, key = child.score()
                if is_last_hope or (
                    score <= lowest + CHILD_MARGIN and score < best.get(key, score + 1)
                ):
                    best[key] = score
                    stages[max(child.drawn // 2, stage + 1)].append((score, key, child))
            is_last_hope, room = False, room - 1
    return min(finished, key=lambda drawing: drawing.repeats)


def _replay(drawing: _Drawing | None) -> list[Triangle]:
    """Turn the events into an order of triangles that shades the vertices in their final turns."""
    history = []
    while drawing:
        history.append(drawing.events)
        drawing = drawing.parent
    turns: list[int] = []  # The final turn of each shading.
    latest: dict[int, int] = {}
    drawn = []
    for events in reversed(history):
        for event in events:
            if event is None:
                turns[-CACHE] += 1
                turns[1 - CACHE] -= 1
            elif isinstance(event, tuple):
                drawn.append([(latest[vertex], vertex) for vertex in event])
            else:
                latest[event] = len(turns)
                turns.append(len(turns))
    keyed = []
    for corners in drawn:
        (first, a), (second, b), (last, c) = sorted([(turns[at], vertex) for at, vertex in corners])
        # A triangle that uses the vertex which its last vertex evicts must come before the others.
        keyed.append((last, last - first < CACHE, -second, -first, (a, b, c)))
    return [entry[-1] for entry in sorted(keyed)]


def order_triangles(mesh: tuple[Triangle, ...]) -> list[Triangle]:
    neighbours: dict[int, list[int]] = defaultdict(list)
    for a, b, c in mesh:
        neighbours[a] += b, c
        neighbours[b] += c, a
        neighbours[c] += a, b
    if not mesh or max(map(len, neighbours.values())) > 2 * LARGEST_FAN:
        return list(mesh)
    numbers = _sweep(neighbours)
    names = list(numbers)
    triangles = [(numbers[a], numbers[b], numbers[c]) for a, b, c in mesh]
    drawing = _search(_Mesh(triangles, len(names)), len(mesh))
    return [(names[a], names[b], names[c]) for a, b, c in _replay(drawing)]
