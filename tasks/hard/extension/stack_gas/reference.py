"""A code generator that first orders the steps and then chooses how to fetch each operand.

A fetch costs its depth, so good code keeps few values on the stack and uses them while they are
near the top. `Scheduler` finds such an order with a beam search. It supposes that every fetch
brings its value to the top, and ranks partial orders by prices that were fitted to each kind of
workload. `Writer` then follows that order. Where a value is needed again, it either copies the
value from its place or moves it to the top first, whichever makes the later fetches cheaper.

Only functions of binary steps have budgets. Any other is translated in the order given.
"""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

Step = tuple[Any, ...]
Instruction = tuple[Any, ...]
Work = tuple[int, str, int, int]  # A binary step, after the number of its value.
Times = tuple[int, ...]  # Rising positions in the order of the steps.
Fetch = tuple[int, int]  # A time, and a value that is fetched then.

# The search uses plain tuples, because it builds and unpacks millions of them.
# A step's fixed price, each of its operands as a number and as a letter, and its value.
Entry = tuple[float, int, str, int, str, int]
# A partial order: its score, the stack, the uses that each computed value has left, the steps that
# are ready, a bit for each step that is done, and those steps as nested pairs of (last, earlier).
State = tuple[float, str, array, list[Entry], int, tuple[Any, ...]]
# The score after one more step, the place in the beam of the state before it, and the step's value.
Candidate = tuple[float, int, int]

BINARY = {"add", "sub", "mul"}
SHALLOW, MIDDLE, DEEP = 4, 10, 20  # The depths at which the price of a fetch changes its slope.
MANY_USES = 3  # The price of a fetch is the same for this many uses to come as for more.
BAND = 8  # Levels of steps that are best finished together.
POOL = 3  # Candidates kept for each place in the beam, since many reach the same state.
NARROW = 20  # With fewer steps than this on a mean level, a function counts as formulas.
TREE_SHARE = 0.43  # Otherwise, with more values than this used once, it counts as rounds.
DUP = ("pick", 0)
OVER = ("pick", 1)


@dataclass(frozen=True)
class Profile:
    """The width of the beam, and its prices, fitted to one kind of function.

    An argument has level 0, and a step is one level above its highest operand.
    """

    width: int
    live: float  # A value on the stack.
    shared: float  # More, while it has two or more uses to come.
    shallow: float  # Each item passed, down to SHALLOW. From there to MIDDLE, each is 1.
    middle: float  # Each item passed from MIDDLE to DEEP.
    deep: float  # Each item passed below that.
    last: float  # The factor on the price of a value's last fetch.
    level: float  # Each level of a step, so that the lower ones go first.
    band: float  # Each band of levels.
    slack: float  # Each level by which a step's first user is beyond the next.
    sink: float  # A step that no other uses.
    single: float  # A step that one other uses.
    offspring: float  # Each use of a user of the step.
    partner: float  # Each use of the other operand of a user.

    def held(self, uses: int) -> float:
        """Return the price of holding a value with this many uses to come."""
        return self.live * (uses > 0) + self.shared * (uses > 1)

    def fetch(self, depth: int, uses: int) -> float:
        """Return the price of a fetch of a value with this many uses to come."""
        price = (
            self.shallow * min(depth, SHALLOW)
            + max(min(depth, MIDDLE) - SHALLOW, 0)
            + self.middle * max(min(depth, DEEP) - MIDDLE, 0)
            + self.deep * max(depth - DEEP, 0)
        )
        if uses == 1:
            price *= self.last
        return price + self.held(uses - 1) - self.held(uses)

    def fetch_table(self, size: int) -> list[list[float]]:
        """Return the price of a fetch by the uses to come and the depth, among `size` values."""
        rows = [[0.0]]  # This is for the missing operand of a step that uses one value twice.
        for uses in range(1, MANY_USES + 1):
            row = [self.fetch(depth, uses) for depth in range(DEEP + 2)]
            slope = row[-1] - row[-2]  # The rest is a straight line, which is faster to extend.
            rows.append(row + [row[-1] + slope * extra for extra in range(1, size)])
        return rows + [rows[-1]] * size


ROUNDS = Profile(
    width=3,
    live=9.09,
    shared=3.53,
    shallow=0.46,
    middle=0.19,
    deep=0.63,
    last=0.86,
    level=3.51,
    band=12.98,
    slack=-0.23,
    sink=-0.92,
    single=3.17,
    offspring=0.61,
    partner=-0.74,
)
LAYERS = Profile(
    width=15,
    live=15.98,
    shared=2.85,
    shallow=0.75,
    middle=0.67,
    deep=0.16,
    last=1.24,
    level=1.30,
    band=0.64,
    slack=-0.54,
    sink=1.27,
    single=-0.64,
    offspring=0.26,
    partner=-0.25,
)
FORMULAS = Profile(
    width=3,
    live=15.65,
    shared=4.91,
    shallow=0.93,
    middle=0.72,
    deep=0.16,
    last=1.20,
    level=0.22,
    band=0.00,
    slack=0.01,
    sink=-0.61,
    single=0.00,
    offspring=0.00,
    partner=0.00,
)


class Scheduler:
    """A beam search for an order of binary steps, on a stack that brings all it fetches on top.

    The stack is a string with a letter for each value, top first, because `str.find` is much
    faster than `list.index`.
    """

    def __init__(self, arguments: int, steps: Sequence[Step]) -> None:
        self.arguments = arguments
        self.operands: list[tuple[int, ...]] = [()] * arguments
        self.users: list[list[int]] = [[] for _ in range(arguments + len(steps))]
        self.levels = [0] * arguments
        for value, step in enumerate(steps, arguments):
            operands = tuple(dict.fromkeys(step[1:]))
            self.operands.append(operands)
            self.levels.append(1 + max(self.levels[operand] for operand in operands))
            for operand in operands:
                self.users[operand].append(value)
        self.profile = self._choose_profile(len(steps))
        self.prices = self.profile.fetch_table(len(self.users))
        self.entries = {value: self._entry(value) for value in range(arguments, len(self.users))}

    def _choose_profile(self, steps: int) -> Profile:
        if steps < NARROW * max(self.levels):
            return FORMULAS
        used_once = sum(len(users) == 1 for users in self.users)
        return ROUNDS if used_once > TREE_SHARE * steps else LAYERS

    def _fixed_price(self, value: int) -> float:
        """Return the part of a step's price that does not depend on the stack."""
        profile, users, level = self.profile, self.users[value], self.levels[value]
        price = profile.held(len(users)) + profile.level * level
        price += profile.band * ((level - 1) // BAND)
        price += profile.slack * (self.levels[users[0]] - level - 1) if users else profile.sink
        price += profile.single * (len(users) == 1)
        for user in users:
            partner = self.operands[user][0] + self.operands[user][-1] - value
            price += profile.offspring * len(self.users[user])
            price += profile.partner * len(self.users[partner])
        return price

    def _entry(self, value: int) -> Entry:
        a, b = self.operands[value][0], self.operands[value][-1]
        if a == b:
            # A spare number with no uses and no letter makes the second fetch free.
            return self._fixed_price(value), a, chr(a), len(self.users), "", value
        return self._fixed_price(value), a, chr(a), b, chr(b), value

    def _start(self) -> State:
        left = array("I", [0] * (len(self.users) + 1))
        for value in range(self.arguments):
            left[value] = len(self.users[value])
        stack = "".join(map(chr, reversed(range(self.arguments))))
        ready = [entry for value, entry in self.entries.items() if self.levels[value] == 1]
        return 0.0, stack, left, ready, 0, ()

    def _candidates(self, beam: list[State]) -> list[Candidate]:
        """Return the cheapest ways to add a step to a state of the beam, best first."""
        prices, width = self.prices, self.profile.width
        kept = POOL * width
        pool: list[Candidate] = []
        limit = inf
        for index, (score, stack, left, ready, _, _) in enumerate(beam):
            depth_of, room = stack.find, limit - score
            for fixed, a, of_a, b, of_b, value in ready:
                price = fixed + prices[left[a]][depth_of(of_a)] + prices[left[b]][depth_of(of_b)]
                if price < room:
                    pool.append((score + price, index, value))
            if len(pool) > kept + width:
                pool.sort()
                limit = pool[kept][0]
                del pool[kept:]
        return sorted(pool)

    def _advance(self, state: State, value: int, score: float) -> State:
        """Return the state after one more step."""
        _, stack, left, ready, done, path = state
        operands, users, entry = self.operands, self.users[value], self.entries[value]
        left, ready = left[:], ready[:]
        ready.remove(entry)
        for operand in operands[value]:
            left[operand] -= 1
        _, a, of_a, b, of_b, _ = entry
        # The deeper operand is fetched last, so it ends above the other.
        if stack.find(of_a) < stack.find(of_b):
            a, of_a, b, of_b = b, of_b, a, of_a
        stack = stack.replace(of_a, "", 1).replace(of_b, "", 1)
        if left[b]:
            stack = of_b + stack
        if left[a]:
            stack = of_a + stack
        if users:
            stack = chr(value) + stack
        left[value] = len(users)
        for user in users:
            if left[operands[user][0]] and left[operands[user][-1]]:
                ready.append(self.entries[user])
        return score, stack, left, ready, done | 1 << value, (value, path)

    def _next_beam(self, beam: list[State]) -> list[State]:
        """Return the best states that are one step further, no two with the same steps done."""
        following: dict[int, State] = {}
        width = self.profile.width
        for score, index, value in self._candidates(beam):
            _, _, _, _, done, _ = state = beam[index]
            done |= 1 << value
            if done not in following:
                following[done] = self._advance(state, value, score)
                if len(following) == width:
                    break
        return list(following.values())

    def order(self) -> list[int]:
        """Return the values of the steps, in the order found."""
        beam = [self._start()]
        for _ in self.entries:
            beam = self._next_beam(beam)
        [(*_, path)] = beam  # Every step is done, so only one state is left.
        order = []
        while path:
            value, path = path
            order.append(value)
        return order[::-1]


class Writer:
    """One pass that writes ordered binary steps, and chooses which fetched values move to the top.

    That choice depends on how long each value will keep its place. `stays` is the forecast: it
    holds the fetches that are expected to leave their value where it is. `self.stays` collects
    those that do so in this pass.
    """

    def __init__(self, arguments: int, work: list[Work], stays: set[Fetch]) -> None:
        self.work = work
        self.stack = list(reversed(range(arguments)))  # The top comes first.
        self.code: list[Instruction] = []
        self.stays: set[Fetch] = set()
        # The times at which a value is fetched from one place, up to the fetch that moves it.
        future: list[Times] = [()] * (arguments + len(work))
        # For each step, those times for its value and its two operands, once the step is done.
        self.later: list[tuple[Times, Times, Times]] = []
        for time, (value, _, a, b) in reversed(list(enumerate(work))):
            after_a, after_b = future[a], future[b]
            self.later.append((future[value], after_a, after_b))
            future[a] = (time, *after_a) if (time, a) in stays else (time,)
            future[b] = (time, *after_b) if (time, b) in stays else (time,)
        self.later.reverse()
        # A value that is never fetched keeps its place to the end.
        self.future = [times or (len(work),) for times in future]

    def _lift(self, time: int, depth: int, times: Times, extra: int) -> bool:
        """Move the item at `depth` to the top if that saves `extra` gas, and say whether it did.

        Each item that it passes costs 1 more whenever that item is fetched from under it, and
        saves 1 at each of `times` at which that item would still have been above it.
        """
        future, end = self.future, times[-1]
        change = extra
        for other in self.stack[:depth]:
            theirs = future[other]
            change += bisect_left(theirs, end) - bisect_left(times, theirs[-1])
        value = self.stack[depth]
        future[value] = times
        if change > 0:
            self.stays.add((time, value))
            return False
        self.stack.insert(0, self.stack.pop(depth))
        return True

    def _fetch(self, time: int, depth: int, times: Times) -> None:
        """Put a first operand on top. `times` are its later fetches."""
        if not times:
            self.code.append(("roll", depth))
            del self.stack[depth]
        elif self._lift(time, depth, times, 0):
            self.code += ("roll", depth), DUP
        else:
            self.code.append(("pick", depth))

    def _fetch_two(self, time: int, near: int, far: int, of_near: Times, of_far: Times) -> bool:
        """Put the items at two depths on top. Return whether the far one is uppermost."""
        stack, code = self.stack, self.code
        if far == 1 and not of_near and not of_far:
            del stack[:2]
            return False
        value = stack[far]
        self._fetch(time, near, of_near)
        depth = stack.index(value)
        if not of_far:
            code.append(("roll", depth + 1))
            del stack[depth]
            return True
        if not self._lift(time, depth, of_far, 1 if of_near else 2):
            code.append(("pick", depth + 1))
            return True
        # The far item has to be rolled before the near operand is put on top, so undo that.
        last = code.pop()
        if last == DUP:
            code += ("roll", far), OVER, OVER
            return True
        code += ("roll", far), DUP, (last[0], near + 2)
        return False

    def _compute(self, time: int) -> None:
        """Carry out the step at `time`, and leave it to the caller to place its value."""
        _, name, a, b = self.work[time]
        _, of_a, of_b = self.later[time]
        at_a, at_b = self.stack.index(a), self.stack.index(b)
        if a == b:
            self._fetch(time, at_a, of_a)
            self.code += DUP, (name,)
            return
        if at_a < at_b:
            in_order = self._fetch_two(time, at_a, at_b, of_a, of_b)
        else:
            in_order = not self._fetch_two(time, at_b, at_a, of_b, of_a)
        self.code.append(("rsub" if name == "sub" and not in_order else name,))

    def write(self, results: Sequence[int]) -> list[Instruction]:
        """Return the code, which emits each result as soon as it is there."""
        emits: dict[int, list[int]] = {}
        for k, value in enumerate(results):
            emits.setdefault(value, []).append(k)
        for depth, value in enumerate(self.stack):
            for k in emits.get(value, ()):
                self.code += ("pick", depth), ("emit", k)
        for time, (value, *_) in enumerate(self.work):
            self._compute(time)
            for k in emits.get(value, ()):
                self.code += DUP, ("emit", k)
            uses, _, _ = self.later[time]
            if uses or value not in emits:
                self.stack.insert(0, value)
            else:
                del self.code[-2]  # The last emit takes the value itself and needs no copy.
        return self.code


def translate(arguments: int, steps: Sequence[Step], results: Sequence[int]) -> list[Instruction]:
    """Carry out the steps in the order given, and roll each value at its last use."""
    uses = Counter([*results, *(value for step in steps for value in step[1:])])
    stack = list(range(arguments))
    code: list[Instruction] = []

    def fetch(value: int, above: int) -> None:
        depth = len(stack) - 1 - stack.index(value) + above
        uses[value] -= 1
        if uses[value]:
            code.append(("pick", depth))
        else:
            stack.remove(value)
            code.append(("roll", depth))

    for value, (name, *operands) in enumerate(steps, arguments):
        for above, operand in enumerate(operands):
            fetch(operand, above)
        code.append((name,))
        stack.append(value)
    for k, value in enumerate(results):
        fetch(value, 0)
        code.append(("emit", k))
    return code


def generate(arguments: int, steps: Sequence[Step], results: Sequence[int]) -> list[Instruction]:
    """Return instructions that make the calls and emit the results."""
    if any(step[0] not in BINARY for step in steps):
        return translate(arguments, steps, results)
    work = [(value, *steps[value - arguments]) for value in Scheduler(arguments, steps).order()]
    # The draft expects every fetch to move its value. Its choices are the forecast for the code.
    draft = Writer(arguments, work, set())
    draft.write(results)
    return Writer(arguments, work, draft.stays).write(results)
