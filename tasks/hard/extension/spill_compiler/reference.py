"""A compiler back end: a beam search orders the work, single moves refine it, Belady allocates."""

import cmath
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, sqrt
from random import Random
from typing import Any, NamedTuple

Node = tuple[Any, ...]
Instruction = tuple[Any, ...]
Prices = tuple[float, float, float, float]  # With 1, 2, 3, and 4 or more uses to come.

MEMORY_CYCLES = 3
FIRST_SCRATCH = 1000
SMALL_BLOCK = 100  # Up to this many operations are left in the order given.

# Allocation evicts the value whose next use, scaled by these, is furthest away.
UNSTORED_SCALE = 0.4
COPY_SCALE = 1.25  # Its eviction would also save a copy.
LONG_GAP = 5  # A value is taken to need a store if it waits this many operations per register.

# The beam search counts in loads.
WORKING_REGISTERS = 2  # Registers that a bundle needs besides the values that wait.
HORIZON = 60  # A value may wait in a register for this many bundles.
BRANCHES = 5  # Bundles that each state puts forward.
FEW_CANDIDATES, REFILL = 3, 20  # With fewer of the first, the second many are looked for.
SWEEP_CANDIDATES = 7
SWEEP_ORDER = 0.022  # The price of each place in the order of a sweep.
OPEN_SUM = 0.7  # The price of opening a running sum, refunded when it closes.
OPEN_SUM_RENT = 0.07  # Its price for each bundle.
SMOOTHING = 25  # Rounds of averaging that lay a block out on a circle.

# Refinement counts in cycles.
WORTH_MOVING = 10  # An operation that causes no load is left alone if its stays are shorter.
MIN_GAIN = 0.04
NUDGE = 0.25  # How far from another operation a moved one is put.


@dataclass(frozen=True)
class Profile:
    """The width of the beam, and its prices, fitted to one kind of block."""

    width: int
    refinements: int
    carry: int  # Candidates that a state keeps from its parent.
    hit: Prices  # Using a value that waited in a register, and is in memory too.
    unstored_hit: Prices
    miss: Prices  # Loading a value.
    first_miss: Prices  # Loading a value that must be stored for that.
    birth: Prices  # Computing a value that is not an output.
    depth: float  # Each bundle on the longest path to this one.
    operand: float  # Each value that a bundle reads.
    rent: float  # Holding all the registers for one bundle.


MESH = Profile(
    width=13,
    refinements=2,
    carry=10,
    hit=(-0.8, -0.22, -0.07, 0.2),
    unstored_hit=(-1.9, -0.7, -0.38, 0.08),
    miss=(0.18, 0.62, 0.73, 0.9),
    first_miss=(-0.2, 0.68, 1.03, 1.45),
    birth=(0.0, 1.0, 0.95, 0.88),
    depth=0.24,
    operand=0.08,
    rent=0.38,
)
UPDATES = Profile(
    width=2,
    refinements=1,
    carry=7,
    hit=(-0.95, -0.18, -0.24, -0.09),
    unstored_hit=(-2.18, -0.37, -0.16, -0.16),
    miss=(0.16, 0.78, 1.2, 1.43),
    first_miss=(0.5, 1.17, 1.35, 1.19),
    birth=(0.91, 0.73, 0.18, 0.2),
    depth=0.01,
    operand=-0.39,
    rent=0.2,
)
SUMS = Profile(
    width=2,
    refinements=1,
    carry=0,
    hit=(-0.7, -0.25, -0.16, -0.1),
    unstored_hit=(-0.7, -0.25, -0.16, -0.1),
    miss=(0.3, 0.75, 0.84, 0.9),
    first_miss=(-0.05, 0.4, 0.49, 0.55),
    birth=(0.0, 0.0, 0.0, 0.0),
    depth=0.0,
    operand=-0.08,
    rent=0.2,
)


@dataclass
class Block:
    """The different values of a block, and the machine."""

    registers: int
    destructive: bool
    ops: list[str] = field(default_factory=list)
    operands: list[tuple[int, ...]] = field(default_factory=list)  # Once each, in order.
    homed: set[int] = field(default_factory=set)  # Inputs and outputs, which need no spill.

    def add(self, op: str, operands: tuple[int, ...]) -> int:
        """Add a value, and return its number."""
        self.ops.append(op)
        self.operands.append(operands)
        return len(self.ops) - 1

    def uses(self, order: list[int]) -> Counter[int]:
        """Count the operations that read each value."""
        return Counter(operand for value in order for operand in self.operands[value])

    def overwritable(self, value: int) -> tuple[int, ...]:
        """Return the operands whose register an operation can take."""
        operands = self.operands[value]
        return operands[:1] if self.destructive and self.ops[value] == "sub" else operands


class Plan(NamedTuple):
    """An order of operations, with the operands that are loaded for each."""

    order: list[int]
    loads: set[tuple[int, int]]  # The operation and the operand.
    traffic: int  # The cycles of loads and spills.


def allocate(block: Block, order: list[int]) -> Plan:
    """Choose the loads, by Belady's rule with a bias against stores and copies."""
    never, operands = len(order), block.operands
    upcoming = [never] * len(operands)
    long_wait_ends = [0] * len(operands)
    next_uses = []
    for time in reversed(range(never)):
        value = order[time]
        next_uses.append([upcoming[used] for used in (value, *operands[value])])
        for operand in operands[value]:
            if time + LONG_GAP * block.registers < upcoming[operand] < never:
                long_wait_ends[operand] = long_wait_ends[operand] or upcoming[operand]
            upcoming[operand] = time
    stored = set(block.homed)
    held: dict[int, int] = {}  # The next use of each value in a register.
    reader: dict[int, int] = {}  # The last operation that could have taken its register.
    copying: set[int] = set()
    loads = set()

    def make_room(time: int) -> None:
        if len(held) < block.registers:
            return
        furthest, victim = -1.0, 0
        for value, use in held.items():
            gap: float = use - time
            if value not in stored and long_wait_ends[value] <= use:
                gap *= UNSTORED_SCALE
            if copying and reader.get(value) in copying:
                gap *= COPY_SCALE
            if gap > furthest:
                furthest, victim = gap, value
        del held[victim]
        stored.add(victim)
        copying.discard(reader.get(victim, -1))

    for time, value in enumerate(order):
        own, *later = next_uses.pop()
        for operand in operands[value]:
            if operand not in held:
                make_room(time)
                held[operand] = time
                loads.add((value, operand))
        takes = block.overwritable(value)
        for operand, use in zip(takes, later, strict=False):
            held[operand], reader[operand] = use, value
            if use == never:
                del held[operand]
        if block.destructive and all(operand in held for operand in takes):
            copying.add(value)
        make_room(time)
        if len(takes) < len(later):
            operand = operands[value][-1]
            held[operand], reader[operand] = later[-1], -1
            if later[-1] == never:
                del held[operand]
        if own < never:
            held[value] = own
    return Plan(order, loads, MEMORY_CYCLES * (len(loads) + len(stored) - len(block.homed)))


def split_products(block: Block, order: list[int]) -> tuple[list[int], dict[int, list[int]]]:
    """Give each user of a product its own. Return the order, and each product's equals."""
    equals: dict[int, list[int]] = {
        value: []
        for value in order
        if block.ops[value] == "mul"
        and value not in block.homed
        and all(block.ops[operand] != "mul" for operand in block.operands[value])
    }
    result = []
    for value in order:
        own = []
        for operand in block.operands[value]:
            product = operand
            if operand in equals:
                if equals[operand]:
                    product = block.add("mul", block.operands[operand])
                    equals[product] = equals[operand]
                    result.append(product)
                equals[operand].append(product)
            own.append(product)
        block.operands[value] = tuple(own)
        result.append(value)
    return result, equals


def circle_layout(sources: dict[int, list[int]]) -> dict[int, float]:
    """Give each value an angle near those of its sources, by the slowest modes of the graph."""
    neighbours: dict[int, list[int]] = {}
    for value, read in sources.items():
        for source in read:
            neighbours.setdefault(source, []).append(value)
            neighbours.setdefault(value, []).append(source)
    rng = Random(0)
    points = {value: complex(rng.random(), rng.random()) for value in neighbours}
    for _ in range(SMOOTHING):
        for value, others in neighbours.items():
            points[value] = sum(map(points.__getitem__, others)) / len(others)
    mean = sum(points.values()) / len(points)
    xs = [(point - mean).real for point in points.values()]
    ys = [(point - mean).imag for point in points.values()]
    xx = sum(x * x for x in xs) or 1.0
    slope = sum(x * y for x, y in zip(xs, ys, strict=True)) / xx
    ys = [y - slope * x for x, y in zip(xs, ys, strict=True)]
    stretch = sqrt(sum(y * y for y in ys) / xx)
    points = {v: complex(stretch * x, y) for v, x, y in zip(points, xs, ys, strict=True)}
    return {v: cmath.phase(sum(points[s] for s in read)) for v, read in sources.items()}


class Scheduler:
    """A beam search over bundles, which are operations with the simple operands only they use.

    A value counts as waiting in a register if one was free at every bundle since its last use.
    A block that is mostly running sums is swept layer by layer, with its open sums in registers.
    """

    def __init__(self, block: Block, order: list[int]) -> None:
        self.block = block
        self.uses = uses = block.uses(order)
        self.parts: dict[int, list[int]] = {}
        reads: dict[int, list[int]] = {}
        for value in order:
            parts = self.parts[value] = [
                operand
                for operand in block.operands[value]
                if uses[operand] == 1 and operand not in block.homed and not self.parts[operand]
            ]
            found = [operand for operand in block.operands[value] if operand not in parts]
            reads[value] = list(dict.fromkeys(found + [v for p in parts for v in reads.pop(p)]))
        self.readers: list[list[int]] = [[] for _ in block.ops]
        for value, read in reads.items():
            for source in read:
                self.readers[source].append(value)
        sums = {v for v in reads if len(self.readers[v]) == 1 and v not in block.homed}
        self.sweep = 2 * len(sums) > len(reads)
        self.sums = sums if self.sweep else set()
        self.profile = SUMS if self.sweep else UPDATES if block.destructive else MESH
        self.reads = reads
        self.bundles = self._sweep_order() if self.sweep else list(reads)

    def _sweep_order(self) -> list[int]:
        total: dict[int, int] = {}
        for value in reversed(self.reads):
            total[value] = total[self.readers[value][0]] if value in self.sums else value
        sources: dict[int, list[int]] = {}
        layers: Counter[int] = Counter()
        for value, read in self.reads.items():
            for source in read:
                if source not in self.sums:
                    sources.setdefault(total[value], []).append(source)
                    layers[total[value]] = max(layers[total[value]], layers[source] + 1)
        angles = circle_layout(sources)
        return sorted(self.reads, key=lambda v: (layers[total[v]], angles[total[v]], total[v]))

    def _fixed_prices(self, opens: list[int], shared: list[list[int]]) -> list[float]:
        profile = self.profile
        depths: Counter[int] = Counter()
        prices = []
        for place, value in enumerate(self.bundles):
            depths[value] = 1 + max(depths[source] for source in self.reads[value])
            price = profile.depth * depths[value] + profile.operand * len(shared[place])
            if value not in self.block.homed:
                price += profile.birth[: len(self.readers[value])][-1]
            if self.sweep:
                price += SWEEP_ORDER * place + (OPEN_SUM + OPEN_SUM_RENT) * opens[place]
            prices.append(price)
        return prices

    def _use_prices(self, stored: Prices, unstored: Prices) -> list[float]:
        """Return prices by a value's status: twice its uses to come, plus 1 until it is loaded."""
        most = max(map(len, self.readers))
        return [row[: uses or 1][-1] for uses in range(most + 1) for row in (stored, unstored)]

    def search(self) -> list[int]:
        """Return the bundles in the order found."""
        block, profile, bundles, sweep = self.block, self.profile, self.bundles, self.sweep
        place = {value: index for index, value in enumerate(bundles)}
        readers = [[place[value] for value in row] for row in self.readers]
        shared = [[v for v in self.reads[value] if v not in self.sums] for value in bundles]
        closes = [len(self.reads[v]) - len(read) for v, read in zip(bundles, shared, strict=True)]
        opens = [(v in self.sums) - closed for v, closed in zip(bundles, closes, strict=True)]
        near = [{z for v in (value, *self.reads[value]) for z in readers[v]} for value in bundles]
        fixed = self._fixed_prices(opens, shared)
        hit = self._use_prices(profile.hit, profile.unstored_hit)
        miss = self._use_prices(profile.miss, profile.first_miss)

        # The registers taken at the latest bundles are lanes of one integer, which carry when full.
        lane = block.registers.bit_length() + 1
        spans = [sum(1 << lane * age for age in range(gap)) for gap in range(HORIZON + 1)]
        carries, lanes = spans[HORIZON] << lane - 1, (1 << lane * HORIZON) - 1
        room, full = block.registers - WORKING_REGISTERS, (1 << lane - 1) - 1
        rent = [profile.rent * gap / max(room, 1) for gap in range(HORIZON + 1)]

        last = array("i", [-HORIZON - 1]) * len(readers)
        status = array(
            "i", (2 * len(row) + (sweep or v not in block.homed) for v, row in enumerate(readers))
        )
        waits = bytearray(sum(v in place for v in self.reads[value]) for value in bundles)
        beam: list[Any] = [(0.0, 0, last, status, waits, first_ready(waits, REFILL), 0, 0, None)]
        for time in range(len(bundles)):
            rankings, pool = [], []
            for index, (score, taken, last, status, _, candidates, _, _, _) in enumerate(beam):
                ranking = []
                for bundle in candidates:
                    price, trial = score + fixed[bundle], taken
                    for value in shared[bundle]:
                        gap = time - last[value]
                        if gap <= HORIZON and not (longer := trial + spans[gap]) & carries:
                            trial = longer
                            price += hit[status[value]] + rent[gap]
                        else:
                            price += miss[status[value]]
                    ranking.append((price, bundle, index))
                ranking.sort()
                rankings.append(ranking)
                pool += ranking[:BRANCHES]
            following = {}
            for score, bundle, index in sorted(pool):
                _, taken, last, status, waits, _, opened, done, path = beam[index]
                done |= 1 << bundle
                if done in following:
                    continue
                last, status, waits = last[:], status[:], waits[:]
                for value in shared[bundle]:
                    gap, last[value] = time - last[value], time
                    status[value] -= 2
                    if gap <= HORIZON and not (taken + spans[gap]) & carries:
                        taken += spans[gap]
                    else:
                        status[value] &= ~1
                last[bundles[bundle]] = time + 1
                waits[bundle] = 1
                for reader in readers[bundles[bundle]]:
                    waits[reader] -= 1
                taken = taken << lane & lanes | full - max(room - opened + closes[bundle], 0)
                opened += opens[bundle]
                if sweep:
                    candidates = first_ready(waits, SWEEP_CANDIDATES)
                else:
                    candidates = {other for other in near[bundle] if not waits[other]}
                    candidates.update([entry[1] for entry in rankings[index][: profile.carry]])
                    candidates.discard(bundle)
                    if len(candidates) < FEW_CANDIDATES:
                        candidates |= first_ready(waits, REFILL)
                total, path = score + OPEN_SUM_RENT * opened, (bundles[bundle], path)
                following[done] = total, taken, last, status, waits, candidates, opened, done, path
                if len(following) == profile.width:
                    break
            beam = list(following.values())
        found, path = [], beam[0][-1]
        while path:
            value, path = path
            found.append(value)
        return found[::-1]

    def order(self) -> list[int]:
        """Return the operations, with first the part of each bundle that frees most registers."""
        operands, uses = self.block.operands, self.uses.copy()
        order = []
        for bundle in self.search():
            parts = sorted(
                self.parts[bundle], key=lambda p: -sum(uses[v] == 1 for v in operands[p])
            )
            for value in (*parts, bundle):
                order.append(value)
                for operand in operands[value]:
                    uses[operand] -= 1
        return order


def first_ready(waits: bytearray, limit: int) -> set[int]:
    """Return the first few bundles that wait for nothing."""
    found: set[int] = set()
    bundle = waits.find(0)
    while bundle >= 0 and len(found) < limit:
        found.add(bundle)
        bundle = waits.find(0, bundle + 1)
    return found


class Refiner:
    """Moves single operations, and merges equal ones, at a rent for the time in registers.

    A stay lists the operations that make or use a value while it remains in one register.
    """

    def __init__(self, block: Block, plan: Plan) -> None:
        self.block = block
        self.rent = plan.traffic / (block.registers * len(plan.order))
        self.end = len(plan.order)
        self.times = [-1.0] * len(block.ops)
        self.stays: list[list[list[int]]] = [[] for _ in block.ops]
        self.users: list[list[int]] = [[] for _ in block.ops]
        self.merged: dict[int, int] = {}
        self.targets: set[int] = set()  # The values that others were merged into.
        for time, value in enumerate(plan.order):
            self.times[value] = time
            self.stays[value].append([value])
            for operand in block.operands[value]:
                self.users[operand].append(value)
                if (value, operand) in plan.loads:
                    self.stays[operand].append([])
                self.stays[operand][-1].append(value)

    def _reload(self, value: int, other_stays: int) -> int:
        """Return the cycles of one more stay, which for the second include a store."""
        return MEMORY_CYCLES * (1 + (other_stays == 1 and value not in self.block.homed))

    def _without(self, value: int, operand: int) -> tuple[list[list[int]], int, float]:
        """Return an operand's stays without one use, and the cycles and time that this saves."""
        times, stays = self.times, self.stays[operand]
        rest, cycles, shorter = [], 0, 0.0
        for stay in stays:
            if value not in stay:
                rest.append(stay)
            elif others := [other for other in stay if other != value]:
                rest.append(others)
                shorter = times[stay[-1]] - times[others[-1]] + times[others[0]] - times[stay[0]]
            else:
                cycles = self._reload(operand, len(stays) - 1)
        return rest, cycles, shorter

    def _join(self, operand: int, stays: list[list[int]], time: float) -> tuple[int, float, int]:
        """Return the cycles and time that a use adds, and the stay it joins (-1 if new)."""
        times, cycles = self.times, self._reload(operand, len(stays))
        nearest, chosen = cycles / self.rent, -1
        for index, stay in enumerate(stays):
            start, end = times[stay[0]], times[stay[-1]]
            gap = start - time if time < start else time - end if time > end else 0
            if gap < nearest:
                nearest, chosen = gap, index
        return (cycles, 0, -1) if chosen < 0 else (0, nearest, chosen)

    def improve(self, value: int, equals: list[int]) -> None:
        """Put an operation where it costs least, or drop it for an earlier equal."""
        times, operands, own = self.times, self.block.operands[value], self.stays[value]
        now, users = times[value], self.users[value]
        earliest = max(times[operand] for operand in operands)
        latest = min([times[user] for user in users], default=self.end)
        if now - earliest <= 1 and all(len(self.users[operand]) == 1 for operand in operands):
            return
        rests, cycles, longer = [], 0, 0.0
        spots = {earliest + NUDGE, latest - NUDGE}
        for operand in operands:
            rest, saved, shorter = self._without(value, operand)
            rests.append((operand, rest))
            cycles, longer = cycles - saved, longer - shorter
            for stay in rest:
                spots.update((times[stay[0]] - NUDGE, times[stay[-1]] + NUDGE))
        held = len(own[0]) > 1
        spill = self._reload(value, len(own) - (not held)) if users else 0
        if held:
            longer -= latest - now
        else:
            cycles -= spill
        if not cycles and -longer < WORTH_MOVING and len(equals) < 2:
            return

        best, move = -MIN_GAIN, None
        for spot in spots:
            if earliest < spot < latest:
                joins = [self._join(operand, rest, spot) for operand, rest in rests]
                paid, wait = cycles, longer
                for more, gap, _ in joins:
                    paid, wait = paid + more, wait + gap
                holding = paid + self.rent * (wait + latest - spot) if users else inf
                price = min(holding, paid + spill + self.rent * wait)
                if price < best:
                    best, move = price, (spot, joins, price == holding)
        for equal in equals:
            if self.stays[equal] and equal not in self.merged and times[equal] < now:
                more, gap, _ = self._join(equal, self.stays[equal], latest)
                if cycles - 1 + more + self.rent * (longer + gap) < best:
                    self.merged[value] = equal
                    self.targets.add(equal)
                    for operand, rest in rests:
                        self.stays[operand] = rest
                    return
        if move:
            times[value], joins, hold = move
            for (operand, rest), (_, _, index) in zip(rests, joins, strict=True):
                joined = rest.pop(index) if index >= 0 else []
                self.stays[operand] = [*rest, sorted([*joined, value], key=times.__getitem__)]
            self._hold(value, hold)

    def _hold(self, value: int, hold: bool) -> None:
        """Make a value's first stay last to its first use, or end at once."""
        stays = sorted(self.stays[value], key=lambda stay: self.times[stay[0]])
        uses = [stay for stay in (stays[0][1:], *stays[1:]) if stay]
        self.stays[value] = [[value, *uses[0]], *uses[1:]] if hold else [[value], *uses]


def refine(block: Block, plan: Plan, equals: dict[int, list[int]], backward: bool) -> Plan:
    """Try to improve each operation of a plan once."""
    refiner = Refiner(block, plan)
    merged = refiner.merged
    for value in reversed(plan.order) if backward else plan.order:
        if value not in refiner.targets:
            refiner.improve(value, equals.get(value, []))
    block.operands = [tuple([merged.get(v, v) for v in operands]) for operands in block.operands]
    kept = (value for value in plan.order if value not in merged)
    return allocate(block, sorted(kept, key=refiner.times.__getitem__))


def write(
    block: Block, plan: Plan, inputs: dict[int, int], outputs: dict[int, int]
) -> list[Instruction]:
    """Write a plan's code. `inputs` and `outputs` map cells to values."""
    code: list[Instruction] = []
    homes = {value: cell for cell, value in inputs.items()}
    targets: dict[int, list[int]] = {}
    for cell, value in outputs.items():
        if inputs.get(cell) != value:
            targets.setdefault(value, []).append(cell)
            if cell in inputs:
                homes[inputs[cell]] = FIRST_SCRATCH + inputs[cell]
                code += ("load", 0, cell), ("store", 0, homes[inputs[cell]])
    for value, cells in targets.items():
        if value in homes:
            code += ("load", 0, homes[value]), *(("store", 0, cell) for cell in cells)

    waiting: set[int] = set()  # Values whose next use finds them in a register.
    kept = []
    for value in reversed(plan.order):
        kept.append(waiting.intersection((value, *block.operands[value])))
        for operand in block.operands[value]:
            (waiting.discard if (value, operand) in plan.loads else waiting.add)(operand)
    loaded = {operand for _, operand in plan.loads}
    free = list(reversed(range(block.registers)))
    where: dict[int, int] = {}
    for value in plan.order:
        op, operands, keep = block.ops[value], block.operands[value], kept.pop()
        for operand in operands:
            if (value, operand) in plan.loads:
                where[operand] = free.pop()
                code.append(("load", where[operand], homes[operand]))
        left, right = where[operands[0]], where[operands[-1]]
        spent = [where[operand] for operand in block.overwritable(value) if operand not in keep]
        register = where[value] = spent[0] if spent else free.pop()
        if block.destructive and register != left:
            if spent:
                right = left
            else:
                code.append(("copy", register, left))
            left = register
        code.append((op, register, left, right))
        cells = targets.get(value, [FIRST_SCRATCH + value] if value in loaded else [])
        for cell in cells:
            homes[value] = cell
            code.append(("store", register, cell))
        free += [where[v] for v in operands if v not in keep and where[v] != register]
        if value not in keep:
            free.append(register)
    return code


def compile_block(
    nodes: Sequence[Node],
    outputs: Mapping[int, int],
    registers: int | None = None,
    destructive: bool = False,
) -> list[Instruction]:
    """Return instructions that leave the value of each output in its cell."""
    plenty = len(nodes) + 1
    block = Block(min(registers or plenty, plenty), destructive)
    known: dict[Node, int] = {}
    values: list[int] = []
    inputs = {}
    for op, *rest in nodes:
        operands = [] if op == "input" else [values[index] for index in rest]
        key = (op, *(operands if op == "sub" else sorted(operands or rest)))
        if key not in known:
            known[key] = block.add(op, tuple(dict.fromkeys(operands)))
        values.append(known[key])
        if op == "input":
            inputs[rest[0]] = known[key]
    wanted = {cell: values[index] for cell, index in outputs.items()}
    block.homed = {*inputs.values(), *wanted.values()}
    needed = set(wanted.values())
    for value in reversed(range(len(block.ops))):
        if value in needed:
            needed.update(block.operands[value])
    order = sorted(value for value in needed if block.operands[value])
    if len(order) <= SMALL_BLOCK or block.registers == plenty:
        return write(block, allocate(block, order), inputs, wanted)
    order, equals = split_products(block, order)
    scheduler = Scheduler(block, order)
    plan = allocate(block, scheduler.order())
    for turn in range(scheduler.profile.refinements):
        plan = refine(block, plan, equals, backward=turn % 2 == 1)
    return write(block, plan, inputs, wanted)
