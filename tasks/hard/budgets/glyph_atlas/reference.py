"""Choose the place that wastes least now and leaves the most useful skyline."""

COLUMNS = 21
WALL = 10**9
TALL = 24

# Prices in cells, fitted by simulation. The first five tables are indexed by a ledge's width.
WELL = (-0.11, 1.18, 1.82, 0.85, -0.79, -0.18, -0.41, 0.78, -0.66, 0.15, 0.47, 0.61)
WELL_DEPTH = (1.33, 1.21, 0.44, 0.22, 0.73, 0.09, -0.29, 0.87, 0.24, -0.03, 1.23, -0.05)
STAIR = (4.08, 1.24, 0.34, -0.58, -0.53, -0.08, -1.22, 0.28, 1.0, 0.93, 2.44, 0.16)
STAIR_DROP = (-0.28, 0.01, 0.02, -0.08, -0.14, -0.19, -0.24, -0.23, 0.52, -0.41, -0.42, 0.11)
PEAK = (0.51, 5.2, 0.62, -0.47, 1.4, 0.06, 0.56, -1.31, 0.53, 0.08, 0.26, 1.23)
STEP = (0.54, 1.05, 2.08, 1.86, 1.89, 1.56, 2.34, -0.59, -0.78, -0.61, -1.32, -1.51)
# This is indexed by the width of two neighbouring ledges that a glyph could join.
PAIR = (0.95, 0.32, -0.09, -0.53, 0.8, -0.57, -0.25, 0.63, 1.27, -0.29, -0.26, 0.02, -0.35, -0.02)
# This is indexed by the depth of a well that is 3 to 7 columns wide.
LEVELS = (-0.1, -0.22, 0.22, -0.09, 0.15, -0.83, 0.16, 0.27, -0.34, -0.12, -0.14, 2.39)
DEPTH_SQUARE = -0.2
AT_WALL = -0.24
CLIFF = -0.74
STEEPNESS = 0.54
ALTITUDE = 0.2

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
        # The fitted prices hold only for moderate heights. Beyond those, every cell counts.
        if last and lower > top + TALL:
            price += (lower - top - TALL) * min(span, 3)
            lower = top + TALL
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
            price += STAIR[size] + STAIR_DROP[size] * min(top - lower, TALL)
        if index:
            step = abs(top - before)
            if step > TALL:
                price, step = price + (step - TALL) / 2, TALL
            price += STEP[step - 1 if step < 12 else 11] + STEEPNESS * step
            price += PAIR[min(span + skyline[index - 1][0], 15) - 2] if step < 3 else 0.0
            price += CLIFF * step * step / 200
        before = top
    return price
