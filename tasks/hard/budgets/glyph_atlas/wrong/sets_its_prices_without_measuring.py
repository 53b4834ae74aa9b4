"""Choose the place that wastes least now and leaves the most useful skyline."""

COLUMNS = 21
WALL = 10**9

# Prices in cells. The first five tables are indexed by a ledge's width.
WELL = (2.0, 1.0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5)
WELL_DEPTH = (1.0, 0.6, 0.3, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1)
STAIR = (1.5, 1.0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5)
STAIR_DROP = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
PEAK = (1.0, 1.0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5)
STEP = (1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5)
STEEPNESS = 0.1
ALTITUDE = 0.5

Skyline = list[tuple[int, int]]  # The width and the top of each ledge, from the left.


class Atlas:
    def __init__(self) -> None:
        self.skyline: Skyline = [(COLUMNS, 0)]

    def place(self, width: int, height: int) -> tuple[int, bool]:
        edges, tops = [0], []
        for span, top in self.skyline:
            edges.append(edges[-1] + span)
            tops += [top] * span
        options = []
        for across, up in sorted({(width, height), (height, width)}):
            for x in {*edges, *[edge - across for edge in edges]}:
                if 0 <= x <= COLUMNS - across:
                    under = tops[x : x + across]
                    base = max(under)
                    price = base * across - sum(under) + ALTITUDE * (base + up / 2)
                    options.append((price, x, across, base + up))
        best = None
        for price, x, across, top in options:
            skyline = _covered(self.skyline, x, across, top)
            option = (price + _roughness(skyline), x, across, skyline)
            if best is None or option < best:
                best = option
        _, x, across, self.skyline = best
        return x, across != width


def _covered(skyline: Skyline, x: int, across: int, level: int) -> Skyline:
    left, right, start, stop = [], [], 0, x + across
    for span, top in skyline:
        end = start + span
        if start < x:
            left.append((span if end <= x else x - start, top))
        if end > stop:
            right.append((span if start >= stop else end - stop, top))
        start = end
    if left and left[-1][1] == level:
        across += left.pop()[0]
    if right and right[0][1] == level:
        across += right.pop(0)[0]
    return [*left, (across, level), *right]


def _roughness(skyline: Skyline) -> float:
    price, before, last = 0.0, WALL, len(skyline) - 1
    for index, (span, top) in enumerate(skyline):
        after = skyline[index + 1][1] if index < last else WALL
        size = span - 1 if span < 12 else 11
        lower = before if before < after else after
        if lower > top:
            price += WELL[size] + WELL_DEPTH[size] * (lower - top if last else 0)
        elif before < top > after:
            price += PEAK[size]
        else:
            price += STAIR[size] + STAIR_DROP[size] * (top - lower)
        if index:
            step = abs(top - before)
            price += STEP[step - 1 if step < 12 else 11] + STEEPNESS * step
        before = top
    return price
