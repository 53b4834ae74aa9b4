"""Short terminal updates.

Each frame takes four steps: align the rows, shift each row once if that pays, cut what still
differs into jobs of one colour, and order the jobs as a travelling salesman would, where changing
the colour is part of the distance.
"""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, combinations, groupby, islice, pairwise, permutations
from operator import ne
from typing import NamedTuple

Cell = tuple[str, str]
Row = list[Cell]
Frame = tuple[tuple[str, str], ...]

BLANK = (" ", " ")
ROW_COMMAND = 7
WIDEST_SHIFT = 7


class Pen(NamedTuple):
    y: int
    x: int
    colour: str


class Job(NamedTuple):
    """Text to send at a place. A job with the colour " " works in any colour."""

    start: Pen
    text: str
    end: int
    shifts: bool


def _csi(count: int, letter: str) -> str:
    return f"\x1b[{count if count > 1 else ''}{letter}"


@cache
def _vertical(start: int, stop: int) -> str:
    if stop < start:
        return min(_csi(start - stop, "A"), _csi(stop + 1, "d"), key=len)
    return min("\n" * (stop - start), _csi(stop - start, "B"), key=len)


@cache
def _horizontal(start: int, stop: int) -> str:
    if stop > start:
        return _csi(stop - start, "C")
    ways = ["\b" * (start - stop), _csi(start - stop, "D"), _csi(stop + 1, "G")]
    return min(*ways, "\r" + _horizontal(0, stop), key=len) if start else ""


@cache
def _jump(from_y: int, from_x: int, y: int, x: int) -> str:
    absolute = _csi(y + 1, f";{x + 1}H" if x else "H")
    return min(absolute, _vertical(from_y, y) + _horizontal(from_x, x), key=len)


def _travel(pen: Pen, goal: Pen, row: Row) -> str:
    """Reach a place and a colour, perhaps by writing over the last few cells of the way."""
    change = "" if goal.colour in (" ", pen.colour) else f"\x1b[38;5;{goal.colour}m"
    best = _jump(pen.y, pen.x, goal.y, goal.x) + change
    for x, lead in ((pen.x, ""), (0, "\r")):
        if 0 < goal.x - x < 4:
            text, colours = zip(*row[x : goal.x], strict=True)
            walk = lead + _vertical(pen.y, goal.y) + "".join(text)
            if {" ", pen.colour}.issuperset(colours):
                best = min(best, walk + change, key=len)
            elif {" ", goal.colour}.issuperset(colours):
                best = min(best, change + walk, key=len)
    return best


def _align(old: Frame, new: Frame) -> list[tuple[int, int]]:
    """The pairs of an old and a new row that are to become each other."""
    height = len(old)
    old_words, new_words = ([set(text.split()) for text, _ in frame] for frame in (old, new))

    def weight(words: set[str]) -> int:
        return sum(len(word) + 4 for word in words)

    @cache
    def best(i: int, j: int) -> tuple[int, list[tuple[int, int]]]:
        if height in (i, j):
            return sum(map(weight, new_words[j:])), []
        cost, pairs = best(i + 1, j + 1)
        cost += weight(new_words[j] - old_words[i]) + len(old_words[i] - new_words[j])
        deleted, inserted = best(i + 1, j), best(i, j + 1)
        return min(
            (cost, [(i, j), *pairs]),
            (deleted[0] + ROW_COMMAND, deleted[1]),
            (inserted[0] + ROW_COMMAND + weight(new_words[j]), inserted[1]),
        )

    return best(0, 0)[1]


def _row_commands(pairs: list[tuple[int, int]], height: int) -> list[tuple[int, str]]:
    """Delete from the top down, and then insert, so that no kept row falls off the screen."""
    if not pairs:
        return [(0, _csi(height, "M"))]
    deletes, inserts = [], []
    for kept, ((i, j), (next_i, next_j)) in enumerate(pairwise([(-1, -1), *pairs])):
        if next_i > i + 1:
            deletes.append((kept, _csi(next_i - i - 1, "M")))
        if next_j > j + 1:
            inserts.append((j + 1, _csi(next_j - j - 1, "L")))
    if max(pairs[-1]) < height - 1:
        deletes.append((len(pairs), _csi(height - 1 - pairs[-1][0], "M")))
    return deletes + inserts


def _shifted(row: Row, x: int, count: int) -> Row:
    tail = [BLANK] * count + row[x + max(-count, 0) :]
    return (row[:x] + tail + [BLANK] * len(row))[: len(row)]


def _best_shift(old: Row, new: Row) -> tuple[int, int]:
    """The column and the signed distance of the shift that leaves the fewest wrong cells."""
    wrong = [0, *accumulate(map(ne, old, new))]
    best = (wrong[-1] - 3, 0, 0)
    for count in range(-WIDEST_SHIFT, WIDEST_SHIFT + 1) if best[0] > 0 else ():
        moved = [0, *accumulate(map(ne, _shifted(old, 0, count), new))]
        opened = max(count, 0)
        for x in range(len(old) - opened):
            cost = wrong[x] + opened + moved[-1] - moved[x + opened]
            if cost < best[0]:
                best = (cost, x, count)
    return best[1:]


def _packed(cells: Row) -> str:
    runs = [(character, len(list(run)) - 1) for (character, _), run in groupby(cells)]
    return "".join(first + min(first * more, _csi(more, "b"), key=len) for first, more in runs)


def _spans(old: Row, new: Row, stop: int, barrier: int) -> Iterator[tuple[int, int, str]]:
    """The runs of one colour that cover the wrong cells before `stop`. None crosses `barrier`."""
    x = 0
    while x < stop:
        end, colour = x, " "
        for ahead in range(x, stop if old[x] != new[x] else x):
            if ahead > end + 2 or x < barrier == ahead:
                break
            if new[ahead] != BLANK:
                if colour not in (" ", new[ahead][1]):
                    break
                colour = new[ahead][1]
            if old[ahead] != new[ahead]:
                end = ahead + 1
        if end > x:
            yield x, end, max(cell[1] for cell in new[x:end])
        x = max(end, x + 1)


def _row_jobs(y: int, old: Row, new: Row) -> list[Job]:
    """The jobs of one row, from left to right."""
    column, count = _best_shift(old, new)
    old = _shifted(old, column, count)
    stop = len("".join(character for character, _ in new).rstrip())
    stale = [x for x in range(stop, len(new)) if old[x] != BLANK]
    if stale and stale[-1] < stop + 3:
        stop, stale = stale[-1] + 1, []
    jobs = [
        Job(Pen(y, x, colour), _packed(new[x:end]), end, False)
        for x, end, colour in _spans(old, new, stop, column)
    ]
    if stale:
        jobs.append(Job(Pen(y, stop, " "), _csi(1, "K"), stop, False))
    if count:
        shift = Job(Pen(y, column, " "), _csi(abs(count), "@" if count > 0 else "P"), column, True)
        jobs.insert(sum(job.start.x < column for job in jobs), shift)
    joined: list[Job] = []
    for job in jobs:
        touches = joined and joined[-1].end == job.start.x
        if touches and " " in (joined[-1].start.colour, job.start.colour):
            start, text, _, shifts = joined.pop()
            start = start._replace(colour=max(start.colour, job.start.colour))
            job = Job(start, text + job.text, job.end, shifts or job.shifts)
        joined.append(job)
    return [job._replace(end=min(job.end, len(new) - 1)) for job in joined]


def _must_precede(first: Job, second: Job) -> bool:
    return first.shifts and first.start.y == second.start.y and first.start.x <= second.start.x


def _after(job: Job, colour: str) -> Pen:
    return Pen(job.start.y, job.end, colour if job.start.colour == " " else job.start.colour)


def _tour(pen: Pen, jobs: list[Job], rows: list[Row]) -> list[Job]:
    """Order coloured jobs: start from a sweep for each colour, and swap neighbouring stretches."""
    count = len(jobs)
    ends = [*(_after(job, pen.colour) for job in jobs), pen]
    cost = [[*(len(_travel(end, job.start, rows[job.start.y])) for job in jobs), 0] for end in ends]
    rules = [
        (a, b)
        for a in range(count)
        for b in range(count)
        if a != b and _must_precede(jobs[a], jobs[b])
    ]

    def valid(order: list[int]) -> bool:
        return all(order.index(a) < order.index(b) for a, b in rules)

    def length(order: list[int]) -> int:
        return sum(cost[a][b] for a, b in pairwise(order))

    def sweeps(colours: tuple[str, ...]) -> list[int]:
        left = sorted(range(count), key=lambda index: colours.index(jobs[index].start.colour))
        order = [count]
        while left:
            blocked = {b for a, b in rules if a in left}
            order.append(next(index for index in left if index not in blocked))
            left.remove(order[-1])
        return [*order, count]

    colours = sorted({job.start.colour for job in jobs})
    starts = sorted(map(sweeps, islice(permutations(colours), 6)), key=length)
    tours = []
    for order in starts[:3]:
        while better := next(filter(valid, _shorter(order, cost)), None):
            order = better
        tours.append(order)
    return [jobs[index] for index in min(tours, key=length)[1:-1]]


def _shorter(order: list[int], cost: list[list[int]]) -> Iterator[list[int]]:
    """The tours that get shorter when two neighbouring stretches change places."""
    links = [(index, a, b, cost[a][b]) for index, (a, b) in enumerate(pairwise(order), 1)]
    for (i, a, b, first), (j, c, d, second) in combinations(links, 2):
        gain = first + second - cost[a][d]
        for k, e, f, third in links[j:] if gain > 0 else ():
            if gain + third > cost[e][b] + cost[c][f]:
                yield order[:i] + order[j:k] + order[i:j] + order[k:]


def _insert(job: Job, tour: list[Job], pen: Pen, rows: list[Row]) -> None:
    """Put a job that works in any colour where it adds the least."""
    options = []
    for index, following in enumerate([*tour, None]):
        extra = len(_travel(pen, job.start, rows[job.start.y]))
        if following:
            goal, row = following.start, rows[following.start.y]
            extra += len(_travel(_after(job, pen.colour), goal, row)) - len(_travel(pen, goal, row))
            pen = _after(following, pen.colour)
        options.append((extra, index))
        if following and _must_precede(job, following):
            break
        if following and _must_precede(following, job):
            options.clear()
    tour.insert(min(options)[1], job)


def _update(old: Frame, new: Frame, pen: Pen) -> tuple[str, Pen]:
    before, rows = ([list(zip(*row, strict=True)) for row in frame] for frame in (old, new))
    pairs, text = _align(old, new), ""
    for y, command in _row_commands(pairs, len(old)):
        text += _vertical(pen.y, y) + command
        pen = pen._replace(y=y)
    kept = {j: before[i] for i, j in pairs}
    jobs = [
        job
        for y, row in enumerate(rows)
        for job in _row_jobs(y, kept.get(y, [BLANK] * len(row)), row)
    ]
    tour = _tour(pen, [job for job in jobs if job.start.colour != " "], rows)
    for job in jobs:
        if job.start.colour == " ":
            _insert(job, tour, pen, rows)
    for job in tour:
        text += _travel(pen, job.start, rows[job.start.y]) + job.text
        pen = _after(job, pen.colour)
    return text, pen


def repaint(frames: tuple[Frame, ...]) -> list[bytes]:
    pen, chunks = Pen(0, 0, "1"), []
    for old, new in pairwise(frames):
        text, pen = _update(old, new, pen)
        chunks.append(text.encode())
    return chunks
