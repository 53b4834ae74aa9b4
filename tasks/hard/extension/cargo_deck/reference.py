"""Load a deck by the waste of each move plus a fitted estimate of the waste that its skyline will
cause.

The estimate is a sum of table entries, in hundredths of a cell. The tables were fitted to each
workload by temporal-difference learning. A deck that has no table is loaded greedily.
"""

from functools import cache
from operator import sub
from typing import NamedTuple

Shape = tuple[str, ...]
WALL = 7  # The code of a step that leaves the deck. The codes 0 to 6 are the steps -3 to 3.
ROOMS, FITS = 512, 640  # Where the tables begin that follow the one for three steps in a row.


class Pose(NamedTuple):
    turns: int
    noses: tuple[int, ...]
    tails: tuple[int, ...]
    sealed: int


@cache
def poses(shape: Shape) -> list[Pose]:
    found: dict[Shape, Pose] = {}
    for turns in range(4):
        columns = ["".join(column) for column in zip(*shape, strict=True)]
        noses, tails = (
            tuple(c.index("#") for c in columns),
            tuple(c.rindex("#") + 1 for c in columns),
        )
        found.setdefault(
            shape, Pose(turns, noses, tails, sum(c.strip(".").count(".") for c in columns))
        )
        shape = tuple(column[::-1] for column in columns)
    return list(found.values())


@cache
def landings(shape: Shape, steps: int) -> list[tuple[int, int]]:
    """Give the waste and the far end of each pose on a lane whose next three steps are packed in
    `steps`.
    """
    ends = [0]
    for code in (steps >> 6, steps >> 3 & 7, steps & 7):
        if code == WALL:
            break
        ends.append(ends[-1] + 3 - code)
    found = []
    for _, noses, tails, sealed in poses(shape):
        if len(noses) <= len(ends):
            rows = list(map(sub, ends, noses))
            found.append((sealed + max(rows) * len(rows) - sum(rows), max(rows) + max(tails)))
    return found


class Estimate:
    """The fitted worth of a skyline: its local forms, and how well each common shape would fit on
    it.
    """

    def __init__(self, reach: int, shapes: str, weights: str) -> None:
        self.reach = reach
        self.shapes = [tuple(shape.split("/")) for shape in shapes.split()]
        self.weights = [int(weight) for weight in weights.split()]
        self.fits = cache(self.find_fits)

    def find_fits(self, steps: int, room: int) -> int:
        """Give four bits for each shape, which say that it fits here with a waste of at most 3, 2,
        1 and 0.
        """
        bits = 0
        for number, shape in enumerate(self.shapes):
            least = min(
                [waste + max(0, end - room) for waste, end in landings(shape, steps)], default=4
            )
            bits |= 15 >> least << 4 * number
        return bits

    def __call__(self, depths: list[int], parked: Shape | None) -> int:
        weights, fits, last = self.weights, self.fits, len(depths) - 1
        codes = [
            0 if step < -3 else 6 if step > 3 else step + 3 for step in map(sub, depths[1:], depths)
        ]
        steps = WALL << 6 | codes[0] << 3 | codes[1]
        total, slack, once, twice = weights[steps], self.reach - max(depths), 0, 0
        for lane, code in enumerate([*codes[2:], WALL, WALL, WALL]):
            steps = (steps & 63) << 3 | code
            room = depths[lane] + slack
            total += weights[ROOMS + (lane in (0, last)) * 64 + room * 8 + depths[lane]]
            if lane < last - 1:
                total += weights[steps]
            bits = fits(steps, room)
            twice |= once & bits
            once |= bits
        for number, shape in enumerate(self.shapes):
            entry = FITS + number * 25 + (once & 15).bit_count() * 5 + (twice & 15).bit_count()
            total += weights[entry] + (
                weights[entry + len(self.shapes) * 25] if shape == parked else 0
            )
            once, twice = once >> 4, twice >> 4
        return total


class Deck:
    def __init__(self, lanes: int, reach: int | None = None, parked: Shape | None = None) -> None:
        self.depths = [0] * lanes  # How far each lane's end lies before the furthest one.
        self.reach, self.parked, self.wasted = reach or 10**9, parked, 0
        table = TABLES.get((lanes, reach, parked is not None))
        self.estimate = (
            Estimate(self.reach, *table) if table else lambda depths, _: 20 * sum(depths)
        )

    def moves(self, shape: Shape, swap: bool) -> list[tuple[int, int, int, Pose, bool]]:
        """List the waste, the lane and the front edge's depth for each way to load a shape."""
        found = []
        for pose in poses(shape):
            width = len(pose.noses)
            columns = [
                [depth + nose for depth in self.depths[at:]] for at, nose in enumerate(pose.noses)
            ]
            for lane, gaps in enumerate(zip(*columns, strict=False)):
                front = min(gaps)
                found.append((pose.sealed + sum(gaps) - front * width, lane, front, pose, swap))
        return found

    def load(self, shape: Shape) -> tuple[int, ...]:
        moves = self.moves(shape, False) + (self.moves(self.parked, True) if self.parked else [])
        limit, outcomes = min(moves)[0] + 2, []
        for waste, lane, front, pose, swap in moves:
            if waste <= limit:
                depths = self.depths[:]
                depths[lane : lane + len(pose.tails)] = [front - tail for tail in pose.tails]
                furthest = min(depths)
                deepest = furthest + self.reach
                lost = waste + sum([depth - deepest for depth in depths if depth > deepest])
                depths = [depth - furthest if depth < deepest else self.reach for depth in depths]
                parked = shape if swap else self.parked
                score = 100 * lost + self.estimate(depths, parked)
                outcomes.append((score, (lane, pose.turns, swap), lost, depths, parked))
        _, answer, lost, self.depths, self.parked = min(outcomes)
        self.wasted += lost
        return answer if self.parked else answer[:2]

    def waste(self) -> int:
        return self.wasted


# For each workload's settings: what is known of its traffic, and the fitted weights.
TABLES = {
    (9, 5, False): (
        "## ### ##/## ###/### ####/#### ###/###/### #### ####/####/#### ",
        """
        0 0 0 0 0 0 0 0 0 0 0 12 13 22 47 19 0 0 14 -3 56 27 33 29 0 -2 13 1 14 18 26 -26 9 38 23 8
        31 17 16 40 33 47 44 -2 26 41 16 41 75 39 47 -4 27 14 0 54 0 0 0 0 0 0 0 0 0 0 0 -16 32 35
        29 37 0 0 16 3 12 34 28 1 0 34 10 -5 33 13 58 5 -22 -7 4 -9 7 10 16 -41 14 36 12 -1 12 37 19
        38 45 26 23 0 27 17 21 33 67 30 14 -7 22 33 0 75 0 0 0 0 0 0 0 0 0 0 -6 -21 -1 24 33 29 0 25
        12 -6 19 10 32 -3 0 14 8 -2 18 18 36 13 -19 -11 -6 -14 -3 7 17 -44 24 22 13 -9 25 16 37 26
        38 12 23 -10 7 -5 13 34 57 35 20 -12 18 39 0 87 0 0 0 0 0 0 0 0 0 -18 4 -34 -15 -7 6 -18 -6
        -22 0 -29 -10 -15 4 -16 -16 -9 -11 -30 -11 -2 6 -8 -39 -30 -23 -28 -15 -10 -1 -65 -7 -2 -3
        -28 -6 -6 -6 4 3 3 -5 -30 -6 -3 17 22 21 3 -8 -32 -11 -16 0 90 0 0 0 0 0 0 0 0 0 0 11 -4 12
        19 28 12 27 32 23 -2 26 28 24 19 21 17 13 -3 6 8 28 -4 -16 -11 -8 -23 -5 5 15 -43 13 28 16
        -10 20 14 16 24 28 19 18 -6 27 14 0 29 32 28 7 -4 -12 0 0 72 0 0 0 0 0 0 0 0 0 40 27 2 22 35
        42 33 29 26 25 11 21 32 30 2 22 22 27 3 21 28 28 13 -11 -11 -9 -29 -9 -7 2 -43 9 24 8 -11 13
        26 0 16 17 23 19 -16 2 0 0 29 25 21 -5 -23 0 0 0 77 0 0 0 0 0 0 0 0 0 27 54 20 43 74 69 44 7
        9 32 3 30 51 30 19 6 10 14 -6 12 17 25 22 -6 -13 -17 -40 -21 -25 0 -26 10 18 18 -23 15 0 0
        48 14 22 24 -15 0 0 0 56 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 65 65 106 90 75 48 0 62 29 44 18
        58 28 36 0 26 9 30 -1 18 1 29 0 -20 -45 -46 -69 -46 -45 -30 0 7 21 4 -13 14 21 41 0 20 26 19
        -17 -2 9 26 0 56 30 21 -14 31 28 0 0 0 0 0 0 0 0 0 0 32 0 0 0 0 0 0 0 25 21 0 0 0 0 0 0 16
        12 12 0 0 0 0 0 12 11 10 12 0 0 0 0 11 9 10 9 12 0 0 0 13 12 13 14 16 20 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 13 0 0 0 0 0 0 0 10 11 0 0 0 0 0 0 9 12 6 0 0 0 0 0 8 6 1 2 0 0 0 0 7 3 4 4
        1 0 0 0 7 6 7 8 10 11 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 62 26 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 12 -16 31 0 0 0 0 0 0 0 0 0 0
        0 0 29 0 0 0 0 37 16 0 0 0 12 4 15 0 0 0 0 0 0 18 0 0 0 0 14 -66 0 0 0 17 -35 -23 0 0 15 -12
        1 31 27 0 0 0 0 19 18 0 0 0 4 7 12 0 0 -2 -17 -15 3 0 12 16 -5 -4 18 63 0 0 0 0 78 68 0 0 0
        21 12 20 0 0 3 -12 1 -12 0 -28 -30 -14 -7 8 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 12 2
        10 26 71 0 0 0 0 58 43 0 0 0 41 31 20 0 0 29 23 16 1 0 -7 -19 -23 -24 -21
        """,
    ),
    (8, 6, False): (
        "###/#.. ###/.#. ##./.## ###/##. ###/#.# ####/...# ###/#../#.. .##/##./.#. "
        "##./.##/..# ###/.#./.#. ",
        """
        0 0 0 6 9 11 17 0 0 0 0 9 14 23 35 48 0 14 11 19 20 27 50 5 -11 13 12 21 21 37 51 1 1 20 22
        29 24 41 62 11 27 33 30 34 0 0 0 0 38 30 23 19 26 32 34 106 0 0 0 0 0 0 0 0 0 0 -15 -17 -11
        -5 14 0 0 -20 -9 -3 4 12 19 -9 -20 -10 -3 1 3 13 29 -19 -20 -7 -2 -4 1 6 25 -29 -2 5 1 3 -1
        16 23 -14 31 13 3 -3 2 15 25 43 43 17 0 -7 2 4 2 90 0 0 0 0 0 0 0 0 0 -14 -22 -14 -11 -9 9 0
        -23 -11 -6 -1 1 9 17 -16 -22 -12 -8 -7 -3 5 21 -25 -13 -4 -6 -13 -6 1 14 -28 -1 -4 -6 -5 -3
        8 15 -21 16 -3 -1 -8 0 10 12 20 47 5 -6 -14 -9 -7 4 122 0 0 0 0 0 0 0 0 -21 -10 -18 -19 -15
        -11 5 0 -14 -9 -7 -8 -4 5 19 -17 -6 -8 -7 -7 -8 2 19 -25 -21 -13 -16 -12 -7 -1 14 -41 -15 -7
        -7 -9 -5 5 9 -29 3 -2 -5 -11 -5 -2 6 3 29 4 -4 -14 -12 -14 -18 74 0 0 0 0 0 0 0 0 -2 4 -5 -5
        -3 -1 17 0 -3 -1 0 -6 1 12 20 -17 -17 -7 -6 -4 -4 7 22 -29 -4 -1 -1 -12 -8 0 12 -25 2 -2 -6
        -8 -4 3 9 -18 22 3 1 -8 -4 -1 1 32 29 2 -7 -14 -12 -12 0 98 0 0 0 0 0 0 0 0 20 24 19 19 21
        23 41 0 -8 1 0 3 8 18 19 -15 6 5 0 -3 0 5 11 -18 -4 6 5 -16 -8 -6 4 -24 18 9 -3 -8 -9 -8 -16
        -6 26 -2 -5 -12 -9 -16 0 27 18 -6 -9 -19 -27 0 0 88 0 0 0 0 0 0 0 0 -4 16 28 26 37 41 84 0 7
        14 5 -5 3 16 17 0 11 8 -5 -11 -6 -8 1 -6 12 6 4 -23 -18 -19 -16 -15 21 3 -14 -16 -20 -13 0
        -5 28 -5 -14 -23 -14 0 0 36 18 -6 -17 -25 0 0 0 58 0 0 0 0 0 0 0 0 49 98 128 126 153 82 126
        0 10 20 11 -13 4 17 22 0 -14 -12 -20 -28 -20 -12 16 0 -20 -21 -24 -40 -30 -25 -4 0 -9 -11
        -20 -22 -17 -9 3 0 22 -8 -10 -10 0 0 0 0 17 -7 -11 -7 -2 4 6 0 0 0 0 0 0 0 0 0 34 0 0 0 0 0
        0 0 23 24 0 0 0 0 0 0 16 13 11 0 0 0 0 0 8 6 6 4 0 0 0 0 6 4 2 3 3 0 0 0 2 2 1 1 2 1 0 0 4 2
        1 1 3 5 10 0 0 0 0 0 0 0 0 0 -13 0 0 0 0 0 0 0 -10 -9 0 0 0 0 0 0 -9 -6 -4 0 0 0 0 0 -7 -5
        -3 3 0 0 0 0 -6 -2 -1 1 7 0 0 0 -2 0 4 8 12 19 0 0 1 5 10 16 20 26 34 0 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 5 -1 0 0 0 10 11 14 0 0 0 -4 10 9 0 0 0 0 0 0 0 0 0 0 0 0 59 0 0 0 0 24 13
        0 0 0 13 7 3 -2 0 0 0 0 34 27 0 0 0 16 30 9 0 0 3 21 9 6 0 5 24 0 -1 -3 0 0 0 0 0 0 5 0 0 0
        0 -1 25 0 0 0 -15 13 8 0 0 14 -6 6 7 9 0 0 0 0 18 14 0 0 0 7 10 9 0 0 14 8 9 6 0 3 11 1 0 0
        -2 0 0 0 0 16 17 0 0 0 -8 6 0 0 0 12 20 8 9 0 24 18 10 6 5 3 0 0 0 0 23 13 0 0 0 6 12 15 0 0
        10 5 9 5 0 -4 -4 -1 1 2 19 0 0 0 0 0 0 0 0 0 26 9 7 0 0 1 5 6 7 0 -2 2 3 4 4 44 0 0 0 0 16
        32 0 0 0 28 14 9 0 0 6 7 4 1 0 6 1 -1 -2 -3 10 0 0 0 0 35 3 0 0 0 2 8 5 0 0 -1 0 4 5 0 5 -1
        1 4 7
        """,
    ),
    (8, 6, True): (
        "###/### ###/###/### .#./###/.#. ###/#.# ##./.#./.## ####/#... ###/.#./.#. "
        "####/.##. ##./###/.## ",
        """
        0 0 0 -12 -3 15 36 -13 0 0 -30 4 22 53 0 0 0 -13 -3 9 18 29 64 -21 -4 2 11 19 16 41 86 -17
        11 25 20 24 26 46 74 -5 42 27 24 10 26 36 9 72 77 47 16 4 12 30 4 126 0 0 0 0 0 0 0 0 0 0
        -27 -26 -8 23 40 -22 0 -23 -14 -7 5 22 0 0 -6 -5 -5 1 3 26 52 -23 -15 -4 6 3 5 31 48 -33 3
        22 6 5 12 28 38 -10 50 11 14 -2 5 19 58 76 24 14 17 -6 7 5 1 35 0 0 0 0 0 0 0 0 0 -36 -23
        -20 -2 10 44 -21 -20 -22 -12 -12 0 9 0 0 -14 -6 2 -5 0 17 34 -26 -27 -12 -7 -10 -5 11 33 -43
        -13 -7 -13 -9 4 12 27 -32 20 3 11 -11 5 27 21 60 53 28 7 -11 -4 10 12 182 0 0 0 0 0 0 0 0
        -19 -13 -10 -16 -12 5 32 -22 -29 -14 -21 -19 -9 11 20 -39 -20 -13 -15 -12 -3 14 33 -30 -37
        -30 -11 -16 -12 7 31 -64 -32 -18 -20 -14 -3 5 21 -49 -1 -2 2 -15 -7 7 21 25 21 15 -6 -23 -25
        -3 18 174 0 0 0 0 0 0 0 0 -10 7 -14 -11 -2 15 41 -10 2 8 4 -4 3 19 52 -15 -27 -26 -20 -14 -5
        10 30 -47 -20 -12 1 -13 -17 3 28 -39 12 30 -13 -23 -10 4 8 10 47 -5 2 -22 -16 -9 -9 99 22 21
        -8 -21 -21 -6 0 182 0 0 0 0 0 0 0 0 21 18 10 20 31 42 42 9 -8 -11 -4 12 10 26 11 -31 -7 -5
        24 -1 -9 17 39 -21 -1 2 8 -29 -30 -4 -4 -13 27 19 -21 -22 -6 3 -16 29 30 -13 -10 -12 -10 29
        0 94 -4 15 9 -30 -6 0 0 109 0 0 0 0 0 0 0 0 -10 -6 24 52 74 42 24 0 10 7 37 27 24 42 14 5 11
        6 16 -18 -26 6 14 11 30 -11 -15 -44 -47 -25 -18 35 17 -5 -28 -28 -16 -2 0 38 13 -16 -11 -29
        9 0 0 58 -13 4 5 -2 0 0 0 40 0 0 0 0 0 0 0 0 42 77 104 113 120 93 57 0 36 42 65 42 45 64 0 0
        7 7 15 -20 -19 0 12 0 0 -24 -26 -57 -53 -31 -8 0 16 -1 -31 -33 -17 -12 3 0 0 0 0 0 0 0 0 0 0
        0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 44 0 0 0 0 0 0 0 32 33 0 0 0 0 0 0 21 16 16 0 0 0 0 0 13 10 8
        8 0 0 0 0 10 7 8 6 5 0 0 0 7 5 6 8 12 13 0 0 8 6 7 9 14 18 25 0 0 0 0 0 0 0 0 0 -6 0 0 0 0 0
        0 0 -8 -4 0 0 0 0 0 0 -6 -6 2 0 0 0 0 0 -3 0 6 8 0 0 0 0 -1 1 6 9 10 0 0 0 2 3 7 8 12 18 0 0
        6 6 11 15 22 26 32 0 0 0 0 0 0 0 0 0 0 0 0 0 0 5 13 0 0 0 -1 -21 -16 0 0 13 13 5 11 0 0 1 13
        12 15 -1 0 0 0 0 4 9 0 0 0 8 8 9 0 0 3 3 6 9 0 6 3 0 5 12 -8 0 0 0 0 -11 -5 0 0 0 -4 3 5 0 0
        -6 2 6 8 0 3 10 15 16 29 0 0 0 0 0 15 26 0 0 0 37 16 4 0 0 18 13 6 5 0 -11 26 4 6 7 44 0 0 0
        0 6 4 0 0 0 40 3 2 0 0 14 0 0 2 0 0 -1 4 4 12 -1 0 0 0 0 6 16 0 0 0 -3 5 -9 0 0 -13 -10 4 14
        0 23 31 16 15 18 35 0 0 0 0 18 22 0 0 0 27 11 4 0 0 2 -9 3 8 0 12 -6 -1 11 15 5 0 0 0 0 -1 8
        0 0 0 64 28 18 0 0 2 15 21 2 0 -1 10 9 1 7 29 0 0 0 0 12 1 0 0 0 17 8 12 0 0 7 9 6 4 0 2 -1
        4 3 2 0 0 0 0 0 -8 14 0 0 0 4 -2 -31 0 0 0 8 -50 -58 0 0 0 -50 -64 -83 141 0 0 0 0 129 103 0
        0 0 84 79 55 0 0 66 59 40 23 0 -30 12 3 -4 -28 147 0 0 0 0 131 89 0 0 0 80 66 54 0 0 55 47
        34 17 0 26 1 -36 -41 -57 0 0 0 0 0 5 -15 0 0 0 2 6 -23 0 0 3 -6 -28 -34 0 0 -5 -41 -51 -65
        86 0 0 0 0 103 68 0 0 0 38 61 33 0 0 55 38 13 -3 0 3 -1 -23 -35 -61 0 0 0 0 0 0 6 0 0 0 -2 1
        6 0 0 0 2 -63 -48 0 0 -43 -110 -53 -73 10 0 0 0 0 56 60 0 0 0 -2 67 42 0 0 15 21 13 -27 0 3
        4 -6 -36 -54 0 0 0 0 0 0 -1 0 0 0 -2 -21 -35 0 0 -6 -17 -121 -53 0 0 -91 -178 -61 -73 106 0
        0 0 0 91 68 0 0 0 40 49 27 0 0 29 28 15 3 0 -16 -4 -5 -26 -53
        """,
    ),
}
