"""Cut each frame's changes into small jobs, and order the jobs with a beam search.

A frame may delete one row and insert one. Each row then gets at most one edit, which shifts,
clears or fills cells, and what still differs is cut into spans of one colour. The search picks the
order of these jobs, and so the cursor's travel. A span may be written before its row is shifted or
moved, at the place that it has then. The colour changes only when no job of the current colour is
ready. The beam carries over to the next frame, so a frame ends where the next starts cheaply.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from operator import itemgetter, ne
from typing import NamedTuple

Frame = tuple[tuple[str, str], ...]
Cell = tuple[str, int]
Row = tuple[Cell, ...]
# The cells that can be written again without harm. None marks a cell whose contents are unsure.
View = Sequence[Sequence[Cell | None]]

ANY = 0  # The colour of a blank, and of a job that works in any colour.
BLANK = (" ", ANY)

# Estimates in bytes, and the limits of what is tried, for cutting a frame into jobs.
JOB_COST, DELETE_COST, INSERT_COST, CHEAP_ROW = 6, 7, 5, 9
LONGEST_GAP, LONGEST_WALK, SHORTEST_FILL = 2, 3, 4
WIDEST_SHIFT, SHIFT_STARTS, SHIFTS_KEPT, LONGEST_SLIDE = 7, 6, 6, 5
GRAM, SCROLL_GRAMS, SCROLLS_KEPT, SCROLL_MARGIN = 3, 8, 5, 22

# The search counts in tenths of a byte. Doing a job earns back the travel that it was expected to
# need, which is a weighted mean of the three shortest ways to it.
BYTE, COLOUR_COST, DELETE_TRAVEL, INSERT_TRAVEL = 10, 90, 32, 42
TRAVEL_WEIGHTS = (5, 3, 2)
WIDTH, CARRIED = 150, 40

# A search state is one integer: the column, the row, the colour, and a bit for each job done.
ROW_AT, COLOUR_AT, JOBS_AT = 7, 12, 16
PEN = (1 << JOBS_AT) - 1
DELETED, INSERTED, FIRST_JOB = (1 << JOBS_AT + index for index in range(3))


class Span(NamedTuple):
    start: int
    end: int
    colour: int


class Edit(NamedTuple):
    """A command by its letter, or "fill" for `size` copies of `cell`."""

    kind: str
    x: int
    size: int = 1
    cell: Cell = BLANK


class RowPlan(NamedTuple):
    cost: int
    source: Row
    edit: Edit | None
    spans: list[Span]


class Job(NamedTuple):
    y: int
    colour: int
    early: list[int]  # The columns where it can start before its row's edit.
    late: list[int]  # The columns where it can start after it.
    advance: int
    text: str


class Action(NamedTuple):
    """A job at one place of the screen."""

    bit: int
    y: int
    x: int
    end: int
    colour: int
    text: str
    expected: int
    view: View


# The score, the state, the parent and the action. A node without an action begins a frame.
Node = tuple[int, int, "Node | None", Action | None]
Step = tuple[int, int, int, Action]  # The change in score, the job's bit, the state's new bits.


def _state(y: int, x: int, colour: int) -> int:
    return colour << COLOUR_AT | y << ROW_AT | x


def _pen(state: int) -> tuple[int, int, int]:
    y, x = divmod(state % (1 << COLOUR_AT), 1 << ROW_AT)
    return y, x, (state & PEN) >> COLOUR_AT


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
    back = "\b" * (start - stop)
    return min(back, _csi(start - stop, "D"), _csi(stop + 1, "G") if stop else "\r", key=len)


@cache
def _absolute(y: int, x: int) -> str:
    return _csi(y + 1, f";{x + 1}H" if x else "H")


def _jump(from_y: int, from_x: int, y: int, x: int) -> str:
    relative, absolute = _vertical(from_y, y) + _horizontal(from_x, x), _absolute(y, x)
    return relative if len(relative) <= len(absolute) else absolute


def _walk(view: View, rows: Sequence[int], columns: range, colour: int) -> str | None:
    """Cross the columns by writing cells again, each in the first of the rows that allows it."""
    text, y, index = "", rows[0], 0
    for x in columns:
        while not (cell := view[rows[index]][x]) or cell[1] not in (ANY, colour):
            index += 1
            if index == len(rows):
                return None
        text += _vertical(y, rows[index]) + cell[0]
        y = rows[index]
    return text + _vertical(y, rows[-1])


def _route(view: View, from_y: int, from_x: int, y: int, x: int, colour: int) -> str:
    best = _jump(from_y, from_x, y, x)
    if 0 < x - from_x <= LONGEST_WALK:
        rows = range(from_y, y + 1) if 0 <= y - from_y <= LONGEST_WALK else (from_y, y)
        if walk := _walk(view, rows, range(from_x, x), colour):
            best = min(best, walk, key=len)
    if x < LONGEST_WALK and (walk := _walk(view, [y], range(x), colour)):
        best = min(best, _jump(from_y, from_x, y, 0) + walk, key=len)
    return best


def _approach(state: int, action: Action) -> str:
    """Return the bytes that bring the cursor and the colour to the start of an action."""
    y, x, colour = _pen(state)
    way = _route(action.view, y, x, action.y, action.x, colour)
    if action.colour in (ANY, colour):
        return way
    change = f"\x1b[38;5;{action.colour}m"
    recoloured = _route(action.view, y, x, action.y, action.x, action.colour)
    return min(way + change, change + recoloured, key=len)


@cache
def _packed(cells: Row) -> str:
    runs = [(character, len(list(run)) - 1) for character, run in groupby(cells, itemgetter(0))]
    return "".join(first + min(first * more, _csi(more, "b"), key=len) for first, more in runs)


def _edited(row: Row, edit: Edit) -> Row:
    kind, x, size, cell = edit
    if kind == "@":
        return (row[:x] + (BLANK,) * size + row[x:])[: len(row)]
    if kind == "fill":
        return row[:x] + (cell,) * size + row[x + size :]
    kept = row[:x] + row[x + size :] if kind == "P" else row[:x]
    return kept + (BLANK,) * (len(row) - len(kept))


def _edit_text(edit: Edit) -> str:
    return _packed((edit.cell,) * edit.size) if edit.kind == "fill" else _csi(edit.size, edit.kind)


def _wrong(old: Row, new: Row) -> list[int]:
    return [x for x, differs in enumerate(map(ne, old, new)) if differs]


def _plan(old: Row, new: Row, edit: Edit | None) -> RowPlan:
    """Cover with spans of one colour the cells that are wrong after an edit, and price it all."""
    spans: list[Span] = []
    for x in _wrong(_edited(old, edit) if edit else old, new):
        span = Span(x, x + 1, new[x][1])
        if spans and x - spans[-1].end <= LONGEST_GAP:
            colours = {spans[-1].colour, *(cell[1] for cell in new[spans[-1].end : x + 1])}
            if len(colours - {ANY}) <= 1:
                span = Span(spans.pop().start, x + 1, max(colours))
        spans.append(span)
    cost = sum(JOB_COST + len(_packed(new[start:end])) for start, end, _ in spans)
    if edit:
        cost += len(_edit_text(edit))
        if edit.kind != "@" or all(span.start != edit.x for span in spans):
            cost += JOB_COST
    return RowPlan(cost, old, edit, spans)


def _shifts(old: Row, new: Row, wrong: list[int]) -> list[Edit]:
    """Return the shifts that leave the fewest wrong cells."""
    starts = {max(x - back, 0) for x in wrong[:SHIFT_STARTS] for back in (0, 1)}
    shifts = [
        Edit(kind, x, size)
        for x in sorted(starts, reverse=True)
        for size in range(1, WIDEST_SHIFT + 1)
        for kind in "@P"
    ]
    return sorted(shifts, key=lambda edit: sum(map(ne, _edited(old, edit), new)))[:SHIFTS_KEPT]


def _clearings(new: Row, wrong: list[int]) -> list[Edit]:
    blanks = {x for x in wrong if new[x] == BLANK}
    return [Edit("K", x) for x in wrong if x == wrong[0] or (x in blanks and x - 1 not in blanks)]


def _fills(new: Row, wrong: list[int]) -> Iterator[Edit]:
    """Yield the runs of one cell. A run may pass over a few cells that must be written anyway."""
    runs: dict[Cell, list[list[int]]] = defaultdict(list)
    for x in wrong:
        alike = runs[new[x]]
        if alike:
            others = [at for at in range(alike[-1][-1], x) if new[at] != new[x]]
            if len(others) <= LONGEST_GAP and all(at in wrong for at in others):
                alike[-1].append(x)
                continue
        alike.append([x])
    for cell, alike in runs.items():
        for run in alike:
            if len(run) >= SHORTEST_FILL:
                yield Edit("fill", run[0], run[-1] - run[0] + 1, cell)


def _plan_row(old: Row, new: Row) -> RowPlan:
    plans = [_plan(old, new, None)]
    if plans[0].cost > CHEAP_ROW:
        wrong = _wrong(old, new)
        edits = [*_shifts(old, new, wrong), *_clearings(new, wrong), *_fills(new, wrong)]
        plans += [_plan(old, new, edit) for edit in edits]
    return min(plans, key=itemgetter(0))


def _grams(row: Row) -> set[str]:
    text = "".join([character for character, _ in row])
    return {text[x : x + GRAM] for x in range(len(text))} - {" " * GRAM}


class Scroll(NamedTuple):
    """The row to delete and then the row to insert. Either is None if it needs no command."""

    delete: int | None
    insert: int | None

    def sources(self, height: int) -> list[int | None]:
        """Return the old row that each new row comes from."""
        rows: list[int | None] = [y for y in range(height) if y != self.delete]
        rows.insert(height if self.insert is None else self.insert, None)
        return rows[:height]


def _likely_scrolls(old: list[Row], new: list[Row]) -> list[Scroll]:
    """Return the scrolls that leave the fewest short pieces of text to be written."""
    height = len(new)
    had, wanted = [_grams(row) for row in old], [_grams(row) for row in new]
    same = [len(want - have) for want, have in zip(wanted, had, strict=True)]
    up = [len(wanted[y] - had[y + 1]) - same[y] for y in range(height - 1)]
    down = [len(wanted[y + 1] - had[y]) - same[y + 1] for y in range(height - 1)]
    scrolls = [(0, Scroll(None, None))]
    for delete in range(height):
        for insert in range(height):
            cost = SCROLL_GRAMS + len(wanted[insert]) - same[insert]
            cost += sum(up[delete:insert]) + sum(down[insert:delete])
            if insert == height - 1:
                scrolls.append((cost, Scroll(delete, None)))
            else:
                scrolls.append((cost, Scroll(None if delete == height - 1 else delete, insert)))
    scrolls.sort(key=itemgetter(0))
    limit = scrolls[0][0] + SCROLL_MARGIN
    return [scroll for cost, scroll in scrolls[:SCROLLS_KEPT] if cost <= limit]


def _align(old: list[Row], new: list[Row]) -> tuple[Scroll, list[RowPlan]]:
    @cache
    def plan(source: int | None, y: int) -> RowPlan:
        return _plan_row((BLANK,) * len(new[y]) if source is None else old[source], new[y])

    options = []
    for scroll in _likely_scrolls(old, new):
        plans = [plan(source, y) for y, source in enumerate(scroll.sources(len(new)))]
        cost = DELETE_COST * (scroll.delete is not None) + INSERT_COST * (scroll.insert is not None)
        options.append((cost + sum(row.cost for row in plans), scroll, plans))
    return min(options, key=itemgetter(0))[1:]


def _edit_columns(source: Row, edit: Edit, spans: list[Span]) -> list[int]:
    """Return the nearby columns where an edit has the same effect, with no span in between."""
    columns = [edit.x]
    if edit.kind in ("P", "K"):
        result = _edited(source, edit)
        covered = {x for start, end, _ in spans for x in range(start, end)}
        for step in (-1, 1):
            for x in range(edit.x + step, edit.x + step * (LONGEST_SLIDE + 1), step):
                if x not in range(len(source)) or min(x, x - step) in covered:
                    break
                if _edited(source, edit._replace(x=x)) != result:
                    break
                columns.append(x)
    return columns


def _early_start(span: Span, edit: Edit, columns: list[int], width: int) -> int | None:
    """Return where a span can be written before the edit, if anywhere."""
    if span.end <= min(columns) or (edit.kind == "fill" and span.start >= edit.x + edit.size):
        return span.start
    if edit.kind == "@" and span.start >= edit.x + edit.size:
        return span.start - edit.size
    if edit.kind == "P" and span.start >= max(columns) and span.end + edit.size <= width:
        return span.start + edit.size
    return None


def _row_jobs(y: int, plan: RowPlan, new: Row) -> tuple[list[Job], list[Cell | None]]:
    """Return a row's jobs, of which an edit is the first, and its view before the edit."""
    _, source, edit, spans = plan
    jobs = [Job(y, colour, [], [x], end - x, _packed(new[x:end])) for x, end, colour in spans]
    view: list[Cell | None] = list(source)
    if not edit:
        return jobs, view
    columns = _edit_columns(source, edit, spans)
    for span, job in zip(spans, jobs, strict=True):
        x = _early_start(span, edit, columns, len(new))
        if x is not None:
            job.early.append(x)
            view[x : x + job.advance] = [None] * job.advance
    first = Job(y, edit.cell[1], columns, [], edit.size * (edit.kind == "fill"), _edit_text(edit))
    blocked = [job for job in jobs if not job.early]
    if edit.kind == "@" and blocked and blocked[0].late == columns:
        # The text for the opened gap follows at once, unless that would hold up another colour.
        head = blocked[0]
        if all(job.colour in (ANY, head.colour) for job in blocked):
            jobs.remove(head)
            first = Job(y, head.colour, columns, [], head.advance, first.text + head.text)
    return [first, *jobs], view


class _Update:
    """The jobs that lead from one frame to the next, and the search for their order."""

    def __init__(self, old: list[Row], new: list[Row]) -> None:
        self.new, self.width = new, len(new[0])
        self.scroll, plans = _align(old, new)
        self.jobs: dict[int, Job] = {}  # By their bits.
        self.edit_bits: list[int] = []  # For each row. It is 0 if the row has no edit.
        self.early_views = []
        for y, plan in enumerate(plans):
            jobs, view = _row_jobs(y, plan, new[y])
            self.early_views.append(view)
            self.edit_bits.append(FIRST_JOB << len(self.jobs) if plan.edit else 0)
            for job in jobs:
                self.jobs[FIRST_JOB << len(self.jobs)] = job
        self.commands = [
            command
            for command in (
                (DELETED, self.scroll.delete, "M", DELETE_TRAVEL),
                (INSERTED, self.scroll.insert, "L", INSERT_TRAVEL),
            )
            if command[1] is not None
        ]
        # The jobs of this mask change what other jobs can do, and where.
        self.layout = DELETED | INSERTED | sum(self.edit_bits)
        self.by_colour: dict[int, int] = defaultdict(int)
        for bit, job in self.jobs.items():
            self.by_colour[job.colour] |= bit
        self.expected = {bit: self._expected_travel(job) for bit, job in self.jobs.items()}
        self.actions = cache(self._actions)
        self.steps = cache(self._steps)

    def _end(self, job: Job, x: int) -> int:
        return min(x + job.advance, self.width - 1)

    def _expected_travel(self, job: Job) -> int:
        x = (job.late or job.early)[0]
        ways = [_absolute(job.y, x)] * len(TRAVEL_WEIGHTS)
        for other in self.jobs.values():
            if other is not job and (job.colour == ANY or other.colour in (ANY, job.colour)):
                end = self._end(other, (other.late or other.early)[0])
                ways.append(_route(self.new, other.y, end, job.y, x, job.colour))
        shortest = zip(TRAVEL_WEIGHTS, sorted(map(len, ways)), strict=False)
        return sum(weight * length for weight, length in shortest)

    def _actions(self, done: int) -> tuple[list[Action], View]:
        """Return all that can be done once these jobs of the layout are, and the screen then."""
        delete, insert = self.scroll
        rest = Scroll(None if done & DELETED else delete, None if done & INSERTED else insert)
        places = rest.sources(len(self.new))
        edited = [done & bit == bit for bit in self.edit_bits]
        view: list[Sequence[Cell | None]] = [[None] * self.width] * len(places)
        for y, place in enumerate(places):
            if place is not None:
                view[place] = self.new[y] if edited[y] else self.early_views[y]
        actions = [
            Action(bit, place, x, self._end(job, x), job.colour, job.text, self.expected[bit], view)
            for bit, job in self.jobs.items()
            if (place := places[job.y]) is not None
            for x in (job.late if edited[job.y] else job.early)
        ]
        return actions, view

    def _row_commands(self, state: int, view: View) -> Iterator[Action]:
        """Yield the next row command, in the cursor's column or where the new row has a job."""
        _, x, colour = _pen(state)
        waiting = [command for command in self.commands if not state & command[0]]
        for bit, y, letter, expected in waiting[:1]:
            columns = {x}
            for job in self.jobs.values():
                if bit == INSERTED and job.y == y and job.colour in (ANY, colour):
                    columns.add((job.late or job.early)[0])
            for column in sorted(columns):
                yield Action(bit, y, column, column, ANY, _csi(1, letter), expected, view)

    def _steps(self, state: int, recolours: bool) -> tuple[list[Step], int, int]:
        """Return the steps from the cheapest on, and the ready and all jobs of the pen's colour."""
        y, x, colour = _pen(state)
        possible, view = self.actions(state & ~PEN)
        actions = [action for action in possible if (action.colour in (ANY, colour)) != recolours]
        if not recolours:
            actions += self._row_commands(state, view)
        steps, ready = [], 0
        for action in actions:
            bit, to_y, to_x, end, wanted, _, expected, _ = action
            travel = len(_route(view, y, x, to_y, to_x, colour))
            if recolours:
                # Every colour is set once anyway, so only setting it again is charged.
                travel = min(travel, len(_route(view, y, x, to_y, to_x, wanted)))
            elif wanted:
                ready |= bit
            after = bit | _state(to_y, end, wanted or colour)
            steps.append((BYTE * travel - expected, bit, after, action))
        return sorted(steps, key=itemgetter(0)), ready, self.by_colour[colour]

    def search(self, ends: list[Node]) -> list[Node]:
        """Continue the best ways to paint the last frame, and return the best for this one."""
        beam: list[Node] = []
        for node in ends[:CARRIED]:
            wasted = 0 if self.by_colour[_pen(node[1])[2]] else COLOUR_COST
            beam.append((node[0] + wasted, node[1] & PEN, node, None))
        beam.sort(key=itemgetter(0))
        for _ in range(len(self.jobs) + len(self.commands)):
            beam = self._extend(beam)
        return beam

    def _extend(self, beam: list[Node]) -> list[Node]:
        """Do one more job in every way that can stay in the beam."""
        found: dict[int, Node] = {}
        cutoff, crowd = float("inf"), WIDTH
        relevant = self.layout | PEN
        for node in beam:
            score, state, _, _ = node
            steps, ready, of_colour = self.steps(state & relevant, False)
            choices = [(score, steps)]
            if state & ready == ready:
                comes_back = state & of_colour != of_colour
                choices.append(
                    (score + COLOUR_COST * comes_back, self.steps(state & relevant, True)[0])
                )
            done = state & ~PEN
            for score, steps in choices:
                for change, bit, after, action in steps:
                    if done & bit:
                        continue
                    total = score + change
                    if total >= cutoff:
                        break
                    key = done | after
                    if key not in found or total < found[key][0]:
                        found[key] = (total, key, node, action)
            if len(found) >= crowd:
                cutoff = sorted(map(itemgetter(0), found.values()))[WIDTH - 1]
                crowd = len(found) + WIDTH // 2
        return sorted(found.values(), key=itemgetter(0))[:WIDTH]


def _cells(frame: Frame) -> list[Row]:
    return [
        tuple(zip(text, map(int, colours.replace(" ", str(ANY))), strict=True))
        for text, colours in frame
    ]


def repaint(frames: tuple[Frame, ...]) -> list[bytes]:
    beam: list[Node] = [(0, _state(0, 0, 1), None, None)]
    for old, new in pairwise(map(_cells, frames)):
        beam = _Update(old, new).search(beam)
    chunks, text = [], ""
    _, _, parent, action = beam[0]
    while parent:
        if action:
            text = _approach(parent[1], action) + action.text + text
        else:
            chunks.append(text.encode())
            text = ""
        _, _, parent, action = parent
    return chunks[::-1]
