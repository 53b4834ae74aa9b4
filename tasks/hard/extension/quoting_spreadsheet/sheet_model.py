"""A sheet that computes everything again after each edit, and random histories of edits."""

import ast
import itertools
import re
import zlib

REFERENCE = re.compile(r"([A-Z]\d+)(:[A-Z]\d+|#)?")


class Outage(Exception):
    pass


class Raised(Exception):
    pass


def name(cell):
    return f"{chr(64 + cell[1])}{cell[0]}"


def place(text):
    return int(text[1:]), ord(text[0]) - 64


def rectangle(first, last):
    return list(itertools.product(range(first[0], last[0] + 1), range(first[1], last[1] + 1)))


def quote(request, time):
    return zlib.crc32(repr((request, time)).encode()) % 4


class Evaluation:
    def __init__(self, contents, kept, time, trees):
        self.contents, self.kept, self.time, self.trees = contents, kept, time, trees
        self.answers, self.values, self.homes, self.sizes = {}, {}, {}, {}
        formulas = sorted(cell for cell in contents if isinstance(contents[cell], str))
        outside = {
            cell: [m[0] for m in REFERENCE.finditer(re.sub(r"SUM\(.*?\)", "", contents[cell]))]
            for cell in formulas
        }
        before = None
        while before != self.sizes:
            before = dict(self.sizes)
            for cell in formulas:
                sizes = [(1, 1)] + [self.extent(text)[1] for text in outside[cell]]
                self.sizes[cell] = max(h for h, _ in sizes), max(w for _, w in sizes)
        for cell in formulas:
            block = self.cells(name(cell) + "#")
            if any(other in contents or other in self.homes for other in block[1:]):
                self.values[cell] = "#SPILL"
            else:
                self.homes.update(dict.fromkeys(block, cell))
        self.shown = {name(cell): self.value(cell) for cell in [*contents, *self.homes]}

    def extent(self, text):
        corners = text.rstrip("#").split(":")
        first, last = place(corners[0]), place(corners[-1])
        if text.endswith("#"):
            return first, self.sizes.get(first, (1, 1))
        return first, (last[0] - first[0] + 1, last[1] - first[1] + 1)

    def cells(self, text):
        (row, column), (height, width) = self.extent(text)
        return rectangle((row, column), (row + height - 1, column + width - 1))

    def value(self, cell):
        if cell not in self.values and cell in self.homes:
            home = self.homes[cell]
            text = self.contents[home]
            if text not in self.trees:
                python = REFERENCE.sub(r"'\g<0>'", text[1:].replace("#REF", "None"))
                self.trees[text] = ast.parse(python).body[0].value
            self.values[cell] = "#CYCLE"
            try:
                offset = cell[0] - home[0], cell[1] - home[1]
                self.values[cell] = self.compute(self.trees[text], offset)
            except Raised as error:
                self.values[cell] = str(error)
        return self.values.get(cell, self.contents.get(cell))

    def read(self, cell):
        value = self.value(cell)
        if isinstance(value, str):
            raise Raised(value)
        return value or 0

    def compute(self, node, offset):
        if isinstance(node, ast.Call):
            return self.call(node.func.id, node.args, offset)
        if isinstance(node, ast.Compare):
            return int(self.compute(node.left, offset) < self.compute(node.comparators[0], offset))
        if isinstance(node, ast.BinOp):
            left, right = self.compute(node.left, offset), self.compute(node.right, offset)
            if not isinstance(node.op, ast.Div):
                results = {ast.Add: left + right, ast.Sub: left - right, ast.Mult: left * right}
                return results[type(node.op)]
            if right == 0:
                raise Raised("#DIV")
            return left // right
        if node.value is None:
            raise Raised("#REF")
        if isinstance(node.value, int):
            return node.value
        (row, column), (height, width) = self.extent(node.value)
        down, across = offset[0] if height > 1 else 0, offset[1] if width > 1 else 0
        if down >= height or across >= width:
            raise Raised("#NA")
        return self.read((row + down, column + across))

    def call(self, function, nodes, offset):
        if function == "SUM" and nodes[0].value is None:
            raise Raised("#REF")
        if function == "SUM":
            return sum(map(self.read, self.cells(nodes[0].value)))
        if function == "IF":
            return self.compute(nodes[1 if self.compute(nodes[0], offset) else 2], offset)
        if function == "IFERROR":
            try:
                return self.compute(nodes[0], offset)
            except Raised as error:
                if str(error) == "#CYCLE":
                    raise
                return self.compute(nodes[1], offset)
        request = (function, *(self.compute(node, offset) for node in nodes))
        self.answers[request] = self.kept.get(request, quote(request, self.time))
        return self.answers[request]


def rearranged(contents, fate, stretches):
    def rewrite(match):
        corners = match[0].rstrip("#").split(":")
        left = {fate(cell) for cell in rectangle(place(corners[0]), place(corners[-1]))} - {None}
        if not left:
            return "#REF"
        rows, columns = zip(*left, strict=True)
        first, last = (min(rows), min(columns)), (max(rows), max(columns))
        if not stretches and left != set(rectangle(first, last)):
            return match[0]
        return name(first) + (f":{name(last)}" if len(corners) == 2 else match[2] or "")

    return {
        fate(cell): REFERENCE.sub(rewrite, content) if isinstance(content, str) else content
        for cell, content in contents.items()
        if fate(cell)
    }


class History:
    """Makes the same random edits, of the parts up to `turn`, on a solution and on the model."""

    def __init__(self, solution, rng, turn):
        self.rng, self.turn = rng, turn
        self.side = rng.choice([3, 4] if turn < 3 else [4, 5, 6])
        self.block_rate = rng.choice([0.15, 0.5]) if turn >= 3 else 0
        self.time, self.calls, self.broken = 0, [], None
        self.log, self.past, self.future, self.trees = [], [], [], {}
        self.state = Evaluation({}, {}, 0, self.trees)
        self.sheet = solution.Sheet({f: self.service(f) for f in "PQ"} if turn > 1 else None)

    def service(self, function):
        def answer(*arguments):
            request = (function, *arguments)
            self.calls.append(request)
            if request == self.broken:
                raise Outage
            return quote(request, self.time)

        return answer

    def cell(self):
        return self.rng.randint(1, self.side), self.rng.randint(1, self.side)

    def area(self):
        row, column = self.cell()
        last = row + self.rng.choice([0, 1, 1, 2]), column + self.rng.choice([0, 0, 1, 2])
        return f"{name((row, column))}:{name(last)}"

    def reference(self, plural):
        filled = sorted(self.state.contents)
        cell = self.rng.choice(filled) if filled and self.rng.random() < 0.5 else self.cell()
        if not plural:
            return name(cell)
        return name(cell) + "#" if self.turn >= 3 and self.rng.random() < 0.4 else self.area()

    def expression(self, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.15:
            if rng.random() < 0.3:
                return str(rng.randrange(3))
            if rng.random() < 0.15:
                return f"SUM({self.reference(rng.random() < 0.9)})"
            return self.reference(rng.random() < self.block_rate)
        forms = ["{}+{}", "{}-{}", "({})*2", "{}/{}", "({}<{})", "IFERROR({},{})"]
        forms += ["IF({},{},{})"] * 3
        if self.turn > 1:
            forms += ["P({})", "P({})", "Q({},{})", "Q()"]
        form = rng.choice(forms)
        return form.format(*(self.expression(depth - 1) for _ in range(form.count("{}"))))

    def propose_set(self):
        rng, contents, changes = self.rng, self.state.contents, {}
        for _ in range(rng.choice([1, 1, 1, 2, 4])):
            roll = rng.random()
            if roll < 0.45:
                changes[self.cell()] = "=" + self.expression(rng.randrange(3))
            else:
                cell = rng.choice(sorted(contents)) if contents and roll > 0.55 else self.cell()
                changes[cell] = rng.randint(-1, 2) if roll < 0.8 else None
        contents = {cell: new for cell, new in (contents | changes).items() if new is not None}
        return ("set", {name(cell): new for cell, new in changes.items()}), contents

    def propose_move(self):
        source = self.area()
        cells, target = self.state.cells(source), self.cell()
        if self.rng.random() < 0.5:
            target = tuple(max(1, line + self.rng.choice([-1, 0, 0, 1])) for line in cells[0])
        down, across = target[0] - cells[0][0], target[1] - cells[0][1]
        fates = {(row, column): (row + down, column + across) for row, column in cells}
        fates = dict.fromkeys(fates.values()) | fates
        contents = rearranged(self.state.contents, lambda cell: fates.get(cell, cell), False)
        return ("move", source, name(target)), contents

    def propose_lines(self):
        rng = self.rng
        axis, at, count = rng.randrange(2), rng.randint(1, self.side), rng.choice([1, 1, 2])
        inserted = sum(call[3] for call in self.log if call[0] == "insert")
        inserts = inserted < 4 and rng.random() < 0.6

        def fate(cell):
            lines = list(cell)
            if not inserts and at <= lines[axis] < at + count:
                return None
            if lines[axis] >= at:
                lines[axis] += count if inserts else -count
            return tuple(lines)

        call = ("insert" if inserts else "delete", ["row", "column"][axis], at, count)
        return call, rearranged(self.state.contents, fate, True)

    def step(self):
        roll, old = self.rng.random(), self.state
        self.time += 1
        self.calls.clear()
        self.broken = None
        if self.turn >= 5 and roll > 0.75:
            method = self.rng.choice(["undo", "redo"]) if self.future or roll > 0.98 else "undo"
            for _ in range(self.rng.randint(1, 3)):
                self.travel(method)
            return
        kept = old.answers
        if self.turn >= 2 and roll < 0.07:
            call, contents = ("refresh", self.rng.choice("PQ")), old.contents
            kept = {request: kept[request] for request in kept if request[0] != call[1]}
        elif self.turn >= 4 and roll < 0.3:
            call, contents = self.propose_move() if roll < 0.22 else self.propose_lines()
        else:
            call, contents = self.propose_set()
        new = Evaluation(contents, kept, self.time, self.trees)
        if any(max(size) > 12 or cell[1] > 12 for cell, size in new.sizes.items()):
            return
        needed = sorted(new.answers.keys() - kept.keys())
        if needed and self.rng.random() < 0.15:
            self.broken = self.rng.choice(needed)
            assert self.perform(call) == "outage", self.log
            assert set(self.calls) <= set(needed), self.log
            self.compare_cells(new)
            return
        self.past.append(old)
        self.future.clear()
        self.expect(call, new, needed)

    def travel(self, method):
        source, target = (self.past, self.future) if method == "undo" else (self.future, self.past)
        if source:
            target.append(self.state)
            self.expect((method,), source.pop(), [])
        else:
            assert self.perform((method,)) is None, self.log

    def perform(self, call):
        self.log.append(call)
        try:
            return getattr(self.sheet, call[0])(*call[1:])
        except Outage:
            return "outage"

    def expect(self, call, new, needed):
        old, self.state = self.state, new
        names = old.shown | new.shown
        changed = {n: new.shown.get(n) for n in names if old.shown.get(n) != new.shown.get(n)}
        assert self.perform(call) == changed, self.log
        if call[0] in ("move", "insert", "delete") or self.rng.random() < 0.05:
            self.compare_cells(old)
        assert sorted(self.calls) == needed, self.log

    def compare_cells(self, other):
        state = self.state
        for cell in sorted(state.contents | other.contents):
            if state.contents.get(cell) != other.contents.get(cell):
                assert self.sheet.content(name(cell)) == state.contents.get(cell), self.log
                assert self.sheet.value(name(cell)) == state.shown.get(name(cell)), self.log


def check_history(solution, rng, turn, steps):
    history = History(solution, rng, turn)
    for _ in range(steps):
        history.step()
