"""A spreadsheet that recalculates by height, and on demand where a formula reads something new."""

import heapq
import math
import operator
import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any, NamedTuple

Cell = tuple[int, int]
Content = int | str | None
Value = int | str | None
Request = tuple[str, tuple[int, ...]]
Answers = dict[Request, int | None]
Tree = tuple[Any, ...]

REFERENCE = re.compile(r"([A-Z]+\d+)(?::([A-Z]+\d+)|(#))?")
TOKEN = re.compile(REFERENCE.pattern + r"|#REF|\d+|[A-Z]+|.")
LEVELS = [("<",), ("+", "-"), ("*", "/")]
OPERATORS = {
    "<": lambda left, right: int(left < right),
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
}


def parse_cell(name: str) -> Cell:
    letters = name.rstrip("0123456789")
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(name[len(letters) :]), column


def cell_name(cell: Cell) -> str:
    row, column = cell
    letters = ""
    while column:
        column, digit = divmod(column - 1, 26)
        letters = chr(ord("A") + digit) + letters
    return f"{letters}{row}"


class Area(NamedTuple):
    rows: range
    columns: range

    @classmethod
    def parse(cls, text: str) -> "Area":
        corners = [parse_cell(name) for name in text.split(":")]
        return cls(*(range(a, b + 1) for a, b in zip(corners[0], corners[-1], strict=True)))

    @classmethod
    def at(cls, cell: Cell, size: Cell = (1, 1)) -> "Area":
        return cls(range(cell[0], cell[0] + size[0]), range(cell[1], cell[1] + size[1]))

    @property
    def first(self) -> Cell:
        return self.rows[0], self.columns[0]

    @property
    def size(self) -> Cell:
        return len(self.rows), len(self.columns)

    def holds(self, cell: Cell) -> bool:
        return cell[0] in self.rows and cell[1] in self.columns


class AreaIndex:
    """Finds the owners of the areas that hold a cell. Each lies in a grid of about its own size."""

    def __init__(self) -> None:
        self.grids: dict[Cell, dict[Cell, set[tuple[Area, Cell]]]] = {}

    def buckets(self, area: Area) -> list[set[tuple[Area, Cell]]]:
        down, across = len(area.rows).bit_length(), len(area.columns).bit_length()
        grid = self.grids.setdefault((down, across), defaultdict(set))
        rows = {area.rows[0] >> down, area.rows[-1] >> down}
        columns = {area.columns[0] >> across, area.columns[-1] >> across}
        return [grid[square] for square in product(rows, columns)]

    def replace(self, owner: Cell, old: set[Area], new: set[Area]) -> None:
        for area in old ^ new:
            for bucket in self.buckets(area):
                bucket ^= {(area, owner)}

    def owners(self, cell: Cell) -> Iterator[Cell]:
        for (down, across), grid in self.grids.items():
            for area, owner in grid.get((cell[0] >> down, cell[1] >> across), ()):
                if area.holds(cell):
                    yield owner


class Formula:
    def __init__(self, text: str) -> None:
        self.tokens = [token[0] for token in TOKEN.finditer(text)][:0:-1]
        self.size = (1, 1)
        # The cells written with "#", and those of them that stand outside SUM.
        self.named: set[Cell] = set()
        self.sized_by: set[Cell] = set()
        self.tree = self.expression(0)

    def expression(self, level: int) -> Tree:
        if level == len(LEVELS):
            return self.operand()
        tree = self.expression(level + 1)
        while self.tokens and self.tokens[-1] in LEVELS[level]:
            tree = ("operator", self.tokens.pop(), tree, self.expression(level + 1))
        return tree

    def operand(self) -> Tree:
        token = self.tokens.pop()
        if token.isdigit():
            return ("number", int(token))
        if token == "(":
            return self.arguments()[0]
        if not token.isalpha():
            return self.reference("element", token)
        self.tokens.pop()
        if token != "SUM":
            return ("call", token, *self.arguments())
        tree = self.reference("sum", self.tokens.pop())
        self.tokens.pop()
        return tree

    def arguments(self) -> list[Tree]:
        trees = []
        while self.tokens[-1] != ")":
            if trees:
                self.tokens.pop()
            trees.append(self.expression(0))
        self.tokens.pop()
        return trees

    def reference(self, kind: str, token: str) -> Tree:
        if token == "#REF":
            return ("error", token)
        area = Area.parse(token.removesuffix("#"))
        if kind == "element":
            self.size = larger(self.size, area.size)
        if not token.endswith("#"):
            return (kind, area)
        self.named.add(area.first)
        if kind == "element":
            self.sized_by.add(area.first)
        return (kind, area.first)


def larger(one: Cell, other: Cell) -> Cell:
    return max(one[0], other[0]), max(one[1], other[1])


class Layout:
    """The contents, and all that follows from their text alone: sizes, blocks and refusals."""

    def __init__(self) -> None:
        self.contents: dict[Cell, int | str] = {}
        self.formulas: dict[Cell, Formula] = {}
        self.namers: dict[Cell, set[Cell]] = defaultdict(set)
        self.sizes: dict[Cell, Cell] = {}
        self.wanted = AreaIndex()
        self.granted: dict[Cell, list[Cell]] = {}
        self.owner: dict[Cell, Cell] = {}
        self.used: set[Cell] = set()
        self.rows_used: dict[int, list[int]] = defaultdict(list)

    def block(self, cell: Cell) -> Area:
        return Area.at(cell, self.sizes.get(cell, (1, 1)))

    def cells_in(self, area: Area) -> list[Cell]:
        cells = []
        for column in area.columns:
            rows = self.rows_used[column]
            inside = rows[bisect_left(rows, area.rows.start) : bisect_left(rows, area.rows.stop)]
            cells.extend((row, column) for row in inside)
        return sorted(cells)

    def write(self, contents: dict[Cell, Content]) -> set[Cell]:
        """Returns the cells that may now be computed in another way."""
        reshaped = set()
        for cell, content in contents.items():
            if not (isinstance(content, int) and isinstance(self.contents.get(cell), int)):
                reshaped.add(cell)
            self.store(cell, content)
        doubtful = self.resize(reshaped)
        doubtful.update(anchor for cell in reshaped for anchor in self.wanted.owners(cell))
        touched = self.place(doubtful).union(contents)
        for cell in touched:
            if (cell in self.contents or cell in self.owner) != (cell in self.used):
                self.toggle_use(cell)
        return touched

    def toggle_use(self, cell: Cell) -> None:
        self.used ^= {cell}
        if cell in self.used:
            insort(self.rows_used[cell[1]], cell[0])
        else:
            self.rows_used[cell[1]].remove(cell[0])

    def store(self, cell: Cell, content: Content) -> None:
        self.contents.pop(cell, None)
        if cell in self.formulas:
            for named in self.formulas.pop(cell).named:
                self.namers[named].remove(cell)
        if content is not None:
            self.contents[cell] = content
        if isinstance(content, str):
            self.formulas[cell] = Formula(content)
            for named in self.formulas[cell].named:
                self.namers[named].add(cell)

    def resize(self, cells: set[Cell]) -> set[Cell]:
        """Sizes start again from their least, so that a loop of them cannot hold itself up."""
        affected, queue = set(cells), list(cells)
        for cell in queue:
            queue.extend(self.namers[cell] - affected)
            affected |= self.namers[cell]
        before = {cell: self.wishes(cell) for cell in affected}
        for cell in affected:
            self.sizes.pop(cell, None)
        queue = list(affected & self.formulas.keys())
        for cell in queue:
            size = self.formulas[cell].size
            for other in self.formulas[cell].sized_by:
                size = larger(size, self.block(other).size)
            if size != self.sizes.get(cell, (1, 1)):
                self.sizes[cell] = size
                queue.extend(self.namers[cell])
        for cell in affected:
            self.wanted.replace(cell, before[cell], self.wishes(cell))
        return affected

    def wishes(self, cell: Cell) -> set[Area]:
        return {self.block(cell)} if cell in self.sizes else set()

    def place(self, doubtful: set[Cell]) -> set[Cell]:
        touched = set(doubtful)
        queue = sorted(doubtful)
        while queue:
            anchor = heapq.heappop(queue)
            old = self.granted.pop(anchor, [])
            for cell in old:
                del self.owner[cell]
            new = self.claim(anchor)
            touched.update(old, new, [anchor])
            for cell in set(old).symmetric_difference(new):
                for later in set(self.wanted.owners(cell)) - doubtful:
                    if later > anchor:
                        doubtful.add(later)
                        heapq.heappush(queue, later)
        return touched

    def claim(self, anchor: Cell) -> list[Cell]:
        """Gives a formula the further cells of its block if it can, and returns them."""
        if anchor not in self.sizes:
            return []
        cells = list(product(*self.block(anchor)))[1:]
        if any(cell in self.contents or self.owner.get(cell, anchor) < anchor for cell in cells):
            return []
        for cell in cells:
            if cell in self.owner:
                self.granted[self.owner[cell]].remove(cell)
            self.owner[cell] = anchor
        self.granted[anchor] = cells
        return cells


class CellError(Exception):
    """An error value on its way up through a formula."""


@dataclass
class Result:
    """A cell's value, and what it came from. It is higher than all the cells that it read."""

    value: Value = None
    height: float = 0
    areas: set[Area] = field(default_factory=set)
    requests: set[Request] = field(default_factory=set)


EMPTY = Result()
CYCLE = Result("#CYCLE", math.inf)
# An evaluation yields each cell that it reads, and is sent that cell's result.
Evaluation = Generator[Cell, Result, Any]


class Evaluator:
    def __init__(self, layout: Layout, answer: Callable[[Request], int], cell: Cell) -> None:
        self.layout, self.answer, self.cell = layout, answer, cell
        self.anchor = layout.owner.get(cell, cell)
        self.result = Result()

    def run(self) -> Evaluation:
        layout, result = self.layout, self.result
        if self.anchor not in layout.formulas:
            result.value = layout.contents.get(self.cell)
        elif self.anchor in layout.sizes and self.anchor not in layout.granted:
            result.value = "#SPILL"
        else:
            result.height = 1
            try:
                result.value = yield from self.evaluate(layout.formulas[self.anchor].tree)
            except CellError as error:
                result.value = str(error)
        return result

    def read(self, area: Area, cells: list[Cell]) -> Evaluation:
        self.result.areas.add(area)
        total = 0
        for cell in cells:
            other = yield cell
            self.result.height = max(self.result.height, other.height + 1)
            if isinstance(other.value, str):
                raise CellError(other.value)
            total += other.value or 0
        return total

    def element(self, area: Area) -> Cell:
        cell = []
        for span, here, start in zip(area, self.cell, self.anchor, strict=True):
            offset = here - start if len(span) > 1 else 0
            if offset >= len(span):
                raise CellError("#NA")
            cell.append(span[offset])
        return cell[0], cell[1]

    def evaluate(self, tree: Tree) -> Evaluation:
        kind, head, *operands = tree
        if kind == "number":
            return head
        if kind == "error":
            raise CellError(head)
        if kind in ("sum", "element"):
            area = head if isinstance(head, Area) else self.layout.block(head)
            if kind == "sum":
                return (yield from self.read(area, self.layout.cells_in(area)))
            cell = self.element(area)
            return (yield from self.read(Area.at(cell), [cell]))
        if head == "IF":
            condition = yield from self.evaluate(operands[0])
            return (yield from self.evaluate(operands[1 if condition else 2]))
        if head == "IFERROR":
            try:
                return (yield from self.evaluate(operands[0]))
            except CellError as error:
                if str(error) == CYCLE.value:
                    raise
            return (yield from self.evaluate(operands[1]))
        values = []
        for operand in operands:
            values.append((yield from self.evaluate(operand)))
        if kind == "call":
            request = (head, tuple(values))
            self.result.requests.add(request)
            return self.answer(request)
        if head == "/" and not values[1]:
            raise CellError("#DIV")
        return OPERATORS[head](*values)


class Recalculation:
    """Computes the results of one edit, and leaves the sheet as it is.

    Cells are taken by their old height. All that are lower than the one in hand are final, and any
    other that it reads is evaluated on demand.
    """

    def __init__(self, sheet: "Sheet", overrides: Answers) -> None:
        self.sheet = sheet
        self.answers = dict(overrides)
        self.results: dict[Cell, Result] = {}
        self.queue: list[tuple[float, Cell]] = []

    def answer(self, request: Request) -> int:
        answer = self.answers.get(request, self.sheet.answers.get(request))
        if answer is None:
            name, arguments = request
            answer = self.answers[request] = self.sheet.functions[name](*arguments)
        return answer

    def schedule(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            heapq.heappush(self.queue, (self.sheet.result(cell).height, cell))

    def run(self) -> None:
        while self.queue:
            height, cell = heapq.heappop(self.queue)
            if cell not in self.results:
                self.settle(cell, height)

    def begin(self, cell: Cell) -> tuple[Cell, Evaluation]:
        self.results[cell] = CYCLE
        return cell, Evaluator(self.sheet.layout, self.answer, cell).run()

    def settle(self, first: Cell, frontier: float) -> None:
        stack, reply = [self.begin(first)], None
        while stack:
            cell, evaluation = stack[-1]
            try:
                wanted = evaluation.send(reply)
            except StopIteration as finished:
                stack.pop()
                reply = self.results[cell] = finished.value
                old = self.sheet.result(cell)
                if (old.value, old.height) != (reply.value, reply.height):
                    self.schedule(self.sheet.readers.owners(cell))
                continue
            reply = self.results.get(wanted) or self.sheet.result(wanted)
            if wanted not in self.results and reply.height >= frontier:
                stack.append(self.begin(wanted))
                reply = None


class Change(NamedTuple):
    contents: dict[Cell, Content]
    answers: Answers


class Shift(NamedTuple):
    """A rearrangement. All cells between neighbouring cuts of the two axes fare alike."""

    fate: Callable[[Cell], Cell | None]
    cuts: tuple[list[int], list[int]]
    stretches: bool

    def rewrite(self, reference: re.Match[str]) -> str:
        area = Area.parse(reference[0].removesuffix("#"))
        spans = [
            pairwise(sorted({span.start, span.stop, *(cut for cut in cuts if cut in span)}))
            for span, cuts in zip(area, self.cuts, strict=True)
        ]
        pieces = [
            Area.at(cell, (bottom - top, right - left))
            for (top, bottom), (left, right) in product(*spans)
            if (cell := self.fate((top, left)))
        ]
        if not pieces:
            return "#REF"
        first = min(p.rows[0] for p in pieces), min(p.columns[0] for p in pieces)
        last = max(p.rows[-1] for p in pieces), max(p.columns[-1] for p in pieces)
        bounds = f"{cell_name(first)}:{cell_name(last)}"
        filled = sum(math.prod(piece.size) for piece in pieces)
        if not self.stretches and filled < math.prod(Area.parse(bounds).size):
            return reference[0]
        return bounds if reference[2] else cell_name(first) + (reference[3] or "")


class Sheet:
    def __init__(self, functions: dict[str, Callable[..., int]] | None = None) -> None:
        self.functions = functions
        self.layout = Layout()
        self.results: dict[Cell, Result] = {}
        self.readers = AreaIndex()
        self.answers: dict[Request, int] = {}
        self.askers: dict[Request, set[Cell]] = defaultdict(set)
        self.past: list[Change] = []
        self.future: list[Change] = []

    def result(self, cell: Cell) -> Result:
        return self.results.get(cell, EMPTY)

    def content(self, cell: str) -> Content:
        return self.layout.contents.get(parse_cell(cell))

    def value(self, cell: str) -> Value:
        return self.result(parse_cell(cell)).value

    def set(self, contents: dict[str, Content]) -> dict[str, Value]:
        return self.edit(Change({parse_cell(name): new for name, new in contents.items()}, {}))

    def refresh(self, name: str) -> dict[str, Value]:
        return self.edit(Change({}, {asked: None for asked in self.answers if asked[0] == name}))

    def insert(self, axis: str, at: int, count: int) -> dict[str, Value]:
        return self.shift_lines(axis, at, at, count)

    def delete(self, axis: str, at: int, count: int) -> dict[str, Value]:
        return self.shift_lines(axis, at, at + count, -count)

    def shift_lines(self, axis: str, start: int, stop: int, by: int) -> dict[str, Value]:
        def fate(cell: Cell) -> Cell | None:
            row, column = cell
            line = row if axis == "row" else column
            if line < stop:
                return cell if line < start else None
            return (row + by, column) if axis == "row" else (row, column + by)

        return self.rearrange(Shift(fate, ([start, stop], [start, stop]), stretches=True))

    def move(self, source: str, target: str) -> dict[str, Value]:
        old = Area.parse(source)
        new = Area.at(parse_cell(target), old.size)

        def fate(cell: Cell) -> Cell | None:
            if old.holds(cell):
                return new.rows[old.rows.index(cell[0])], new.columns[old.columns.index(cell[1])]
            return None if new.holds(cell) else cell

        rows, columns = ([a.start, a.stop, b.start, b.stop] for a, b in zip(old, new, strict=True))
        return self.rearrange(Shift(fate, (rows, columns), stretches=False))

    def rearrange(self, shift: Shift) -> dict[str, Value]:
        contents: dict[Cell, Content] = dict.fromkeys(self.layout.contents)
        for cell, content in self.layout.contents.items():
            if isinstance(content, str):
                content = REFERENCE.sub(shift.rewrite, content)
            if target := shift.fate(cell):
                contents[target] = content
        return self.edit(Change(contents, {}))

    def undo(self) -> dict[str, Value] | None:
        return self.apply(self.past.pop(), self.future) if self.past else None

    def redo(self) -> dict[str, Value] | None:
        return self.apply(self.future.pop(), self.past) if self.future else None

    def edit(self, change: Change) -> dict[str, Value]:
        changed = self.apply(change, self.past)
        self.future.clear()
        return changed

    def apply(self, change: Change, history: list[Change]) -> dict[str, Value]:
        before = {cell: self.layout.contents.get(cell) for cell in change.contents}
        work = Recalculation(self, change.answers)
        work.schedule(self.layout.write(change.contents))
        for request in change.answers:
            work.schedule(self.askers[request])
        try:
            work.run()
        except BaseException:
            pass
            raise
        changed, requests = {}, set()
        for cell, new in work.results.items():
            old, self.results[cell] = self.result(cell), new
            self.readers.replace(cell, old.areas, new.areas)
            for request in old.requests ^ new.requests:
                self.askers[request] ^= {cell}
                requests.add(request)
            if old.value != new.value:
                changed[cell_name(cell)] = new.value
        history.append(Change(before, self.keep(requests.union(work.answers), work)))
        return changed

    def keep(self, requests: Iterable[Request], work: Recalculation) -> Answers:
        """Brings the answers to these requests up to date, and returns the ones that it loses."""
        lost: Answers = {}
        for request in requests:
            answer = work.answer(request) if self.askers[request] else None
            if self.answers.get(request, answer) != answer:
                lost[request] = self.answers.pop(request)
            if answer is not None:
                self.answers[request] = answer
        return lost
