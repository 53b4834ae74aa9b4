"""Choose the place that wastes least now and leaves the most useful skyline."""

COLUMNS = 21
WALL = 10**9

# Prices in cells, fitted by simulation. The first five tables are indexed by a ledge's width.
WELL = (0.87, 2.03, 2.39, 0.89, -0.6, -0.16, -0.24, 0.93, -0.89, 0.2, 0.43, 0.88)
WELL_DEPTH = (1.3, 1.2, 0.41, 0.44, 0.77, 0.22, -0.44, 0.5, 0.39, 1.29, 1.18, -0.1)
STAIR = (5.52, 0.78, 0.14, -0.34, -0.29, 0.08, -1.28, 0.55, 0.68, 0.94, 1.98, 0.11)
STAIR_DROP = (-0.38, -0.11, -0.04, -0.08, -0.22, -0.32, -0.19, -0.17, 0.45, -0.58, -0.1, 0.4)
PEAK = (0.26, 4.64, 0.36, -0.47, 1.12, -0.22, 0.53, -1.26, 0.54, -0.37, 0.2, 2.59)
STEP = (1.63, 1.35, 0.96, 1.56, 2.08, 1.98, 3.56, -0.89, -0.61, -1.26, -1.67, -2.11)
# This is indexed by the width of two neighbouring ledges that a glyph could join.
PAIR = (0.76, 0.05, 0.52, 0.01, 0.39, -0.42, -0.29, 0.18, 0.79, -1.3, -0.16, 0.21, -0.45, 0.17)
# This is indexed by the depth of a well that is 3 to 7 columns wide.
LEVELS = (1.2, -0.27, 0.38, 0.12, 0.25, 0.35, 0.24, 0.21, -0.37, 0.06, -0.89, 1.7)
DEPTH_SQUARE = -0.13
AT_WALL = -0.35
CLIFF = -0.74
STEEPNESS = 0.62
ALTITUDE = 0.31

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
        if lower > top and last:
            depth = lower - top
            price += DEPTH_SQUARE * depth * depth / 100 + AT_WALL * (
                before == WALL or after == WALL
            )
            price += LEVELS[min(depth, 12) - 1] if 3 <= span <= 7 else 0.0
        if lower > top:
            price += WELL[size] + WELL_DEPTH[size] * (lower - top if last else 0)
        elif before < top > after:
            price += PEAK[size]
        else:
            price += STAIR[size] + STAIR_DROP[size] * (top - lower)
        if index:
            step = abs(top - before)
            price += STEP[step - 1 if step < 12 else 11] + STEEPNESS * step
            price += PAIR[min(span + skyline[index - 1][0], 15) - 2] if step < 3 else 0.0
            price += CLIFF * step * step / 200
        before = top
    return price
