"""A scheduler that keeps the graph of dependencies between attempts free of cycles.

For each read it uses the known shapes of the transactions to estimate the cost of each version, of
waiting and of aborting, and takes the cheapest. Dicts serve as sets that keep their order.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from math import sqrt
from typing import Any, NamedTuple

PROFILES = {
    "shop": ({"a": 0, "b": 0, "c": 30, "d": 12}, 0.03, [
        "ra1 rb1 Wb2 rc1 Wc1 rc1 Wc1 rd1 ?d3",
        "ra1 rb1 Wb2 rc1 Wc1 rc1 Wc1 rd1 ?d3",
        "rd2 Wd1 ra1 Wa1",
        "rd2 Wd1 ra1 Wa1",
        "rb1 rc1 rc1 rd1 rc2",
        "rc2 ?c1 rd3 Wd2 rb1 ?b1",
    ]),
    "bank": ({"a": 0, "b": 16, "c": 4}, 0.06, [
        "rb1 rb2 Wb1 ra1 Wa1",
        "rb1 Wb2 rb1 Wb1",
        "rb1 Wb2 rb1 Wb1",
        "rc1 rb3 ?b1 ?c2",
        "ra1 rb1 rb1 rb1 rb1 rb2 wc1",
        "rc1 ra4 ?a1",
    ]),
    "forum": ({"a": 0, "b": 14, "c": 60, "d": 3}, 0.01, [
        "ra1 rb1 rc1 rc1",
        "rb1 rc3 Wc1 Wb1 ra1 Wa1",
        "ra2 rb2 ?b1 wc1 ?a1",
        "rd1 rc2 ?c2 rb1 ?b1",
        "rd1 rc2 ?c2 rb1 ?b1",
        "rb1 rb1 ra3 rd1 Wd1",
    ]),
}  # fmt: skip

INF = float("inf")

# What an abort is taken to cost. All of these figures were tuned on seeds from 1,000 up.
ABORT_PRICE = 0.86  # Beyond the work that is lost.
RETRY_PRICE = 0.46  # For each earlier attempt.
PERIL_DISCOUNT = 0.65  # Of work that would have been lost anyway.
OWN_BIAS = 1.49  # In favour of the attempt that asks, when a cycle must be broken.
FORCED_SCALE = 2.0  # Of the risk in reading a version that is already replaced.
GIVE_UP = 2.3  # How many times its loss a read must cost for the reader to abort.

# The risk in ordering one attempt before another.
READER_PRICE = 0.79  # For each attempt that has read from the first.
OTHER_SCALE = 0.91  # Of aborting the second instead.
OPTIONAL_SCALE = 0.64  # Of the loss at an optional write.
GROWTH = 0.068  # For each tick until a row is named.
BLIND_PRICE = 1.42  # Of a clash with a blind write.
GAP = 0.44  # Ticks added to a wait for the first.
GAP_SCALE = 1.16  # Of that wait.
RACE = 0.42  # The chance that the second is first to a row, if both are due at once.
RACE_SLOPE = 0.31  # Added to that for each tick of its lead.
RACE_FLOOR = 0.049  # The least that this chance can be.
RISE_CAP = 1.5  # On the risk to a predecessor, in lengths of its transaction.
RISE_PRICE = 0.013  # Of a predecessor, for each row still to come.
FALL_PRICE = 0.029  # Of a successor, for each row still to come.
FALL_BASE = 0.016  # Of any successor.
FALL_SCALE = 1.15  # Of the risks that a successor brings.

# Waiting, and reading from an attempt that has not committed.
BLUR = 1.37  # The variance of the difference between two forecasts.
WAIT_PRICE = 1.5  # For each tick.
WAIT_PER_WORK = 0.04  # Added to that for the reader's own work.
WAIT_PER_FOLLOWER = 0.039  # Added for the work that depends on it.
MAX_FOLLOWING = 15  # The most of that work that counts.
OVERDUE = 4  # Ticks until an attempt that is late is expected.
HOPE_SCALE = 1.18  # Of a wait for a write that may not come.
WORTH_WAITING = 1.29  # The least risk for which such a wait is considered.
INSTEAD_SCALE = 0.84  # Of depending on that write.
FOLLOW_SCALE = 0.89  # Of a wait to commit.
JUMP_SCALE = 0.84  # Of the wait that a write causes by going before another.
FAILURE = 0.029  # The chance that a writer is aborted.
FAILURE_PER_WRITE = 0.013  # Added for each write that it has still to make.
LATE_FAILURE = 0.01  # The whole chance, once it has asked to commit.
PERIL_SCALE = 1.15  # Of the chance that it writes a row that is replaced.
LINGER_PRICE = 0.78  # For each tick that a blind writer puts off its commit.
LINGER_PER_READER = 0.3  # Added to that for each reader of its version.

# Clashes on the row that is read.
EVICTION_PRICE = 1.38  # Of aborting the readers in the way of a certain write.
CLASH_SCALE = 1.0  # Of the loss if an optional write has readers in its way.
CLASH_PRICE = 0.3  # Added to that loss.
HURT_PRICE = 0.25  # Added to the loss in a clash with a later write.
HURT_SCALE = 1.32  # Of that loss, if the writer must come first.
RIVAL_SCALE = 1.03  # Of that loss, if the reader is sure to write too.
OPTIONAL_RIVAL_SCALE = 1.17  # Of that loss, if it may.

# Where the search for a choice stops.
PAIRED_VICTIMS = 5  # The cheapest victims, which are also tried two at a time.
FORCED_VERSIONS = 6  # The newest versions, for which aborting others is tried.
NEGLIGIBLE = 0.03  # A version that costs less is taken at once.

# Limits that ensure progress.
FAVOURED_TRIES = 3  # After so many aborts, the oldest transaction wins its conflicts.
FAVOURED_WEIGHT = 1000
MAX_WAIT = 90  # Ticks after which a waiting reader is aborted.
MAX_HOPE = 10  # Ticks for which it waits for a write that may not come.
MAX_LINGER = 6  # Ticks by which a commit is put off.


class Scales(NamedTuple):
    """The factors on estimated losses whose best values differ by profile."""

    certain: float  # At a write that is sure to come.
    unnamed: float  # At a row that is not yet known.
    rise: float  # To a new predecessor.
    doom: float  # At an optional write that could not be granted.


SCALES = {
    "shop": Scales(1.12, 1.32, 1.09, 1.01),
    "bank": Scales(1.0, 1.04, 0.75, 1.27),
    "forum": Scales(0.94, 0.85, 0.76, 1.5),
}


class Version:
    """A version of a row. A write that is sure to come has its version from the read on."""

    def __init__(self, row: Row, writer: Txn | None, wi: int) -> None:
        self.row = row
        self.writer = writer  # None once the writer has left the graph
        self.writer_id = writer.id if writer is not None else 0
        self.readers = {}
        self.prev = self.next = None
        self.written = writer is None
        self.write_step = wi


class Row:
    """The last of a chain of versions, and the accesses that may yet write the row."""

    def __init__(self) -> None:
        self.tail = Version(self, None, -1)
        self.intents = {}


class Access:
    """One row that an attempt has touched, or is expected to touch."""

    def __init__(self, table: str, index: int, blind: bool) -> None:
        self.table = table
        self.key = None
        self.overlap = 1.0  # The chance that another access to the table is to this row.
        self.writing = 1.0 if blind else 0.0  # The chance that it writes the row.
        self.first_step = index  # The first step on the row.
        self.write_step = index if blind else -1  # The step that writes it.
        self.blind = blind
        self.touched = False
        self.placed = False


class Txn:
    """An attempt."""

    id: int
    steps: list[tuple[str, str, int]]
    known: dict[int, str | None]  # The key of each step seen so far, or None if it is left out.
    tries: int
    origin: int  # The first attempt at its transaction.
    began: int  # The number of commits before it began.
    place: int  # The number of commits before its own.
    committed: bool
    gone: bool
    pos: int  # Its next step.
    work: int
    work_before: list[float]  # The expected work before each step.
    base: float  # Step i is expected at the tick `base + work_before[i]`.
    accs: list[Access]
    at: list[Access]  # By step.
    by: dict[str, list[Access]]  # By table.
    todo: list[Access]  # Those that may write, and have no version yet.
    reads: dict[str, Version]
    writes: dict[str, Version]
    want: str | None  # The action that it waits for.
    acc: Access | None
    since: int
    wake: int
    until: float
    end: float  # When it is expected to commit.
    stamp: int  # The tick at which `end` was worked out.


def below(t: Txn, dead: Container[Txn] = ()) -> dict[Txn, int]:
    """Everything that must come after t, if the dead were removed."""
    seen = {}
    stack = [t]
    while stack:
        u = stack.pop()
        for v in u.reads.values():
            n = v.next
            while n is not None and n.writer in dead:
                n = n.next
            if n is not None:
                w = n.writer
                if w is not u and w not in seen:
                    seen[w] = 1
                    stack.append(w)
        for v in u.writes.values():
            for r in v.readers:
                if r not in seen and r not in dead:
                    seen[r] = 1
                    stack.append(r)
            n = v.next
            while n is not None and n.writer in dead:
                n = n.next
            if n is not None:
                w = n.writer
                if w not in seen:
                    seen[w] = 1
                    stack.append(w)
    return seen


def above(t: Txn) -> dict[Txn, int]:
    """Everything that must come before t."""
    seen = {}
    stack = [t]
    while stack:
        u = stack.pop()
        for v in u.reads.values():
            w = v.writer
            if w is not None and w not in seen:
                seen[w] = 1
                stack.append(w)
        for v in u.writes.values():
            p = v.prev
            w = p.writer
            if w is not None and w not in seen:
                seen[w] = 1
                stack.append(w)
            for r in p.readers:
                if r is not u and r not in seen:
                    seen[r] = 1
                    stack.append(r)
    return seen


def cascade(first: Iterable[Txn]) -> dict[Txn, int]:
    """The attempts given, and all that read from them."""
    seen = dict.fromkeys(first, 1)
    stack = list(seen)
    while stack:
        for v in stack.pop().writes.values():
            for r in v.readers:
                if r not in seen:
                    seen[r] = 1
                    stack.append(r)
    return seen


def blockers(t: Txn) -> list[Txn]:
    """The attempts that must commit before t does."""
    found = []
    for v in t.reads.values():
        w = v.writer
        if w is not None and not w.committed:
            found.append(w)
    for v in t.writes.values():
        w = v.prev.writer
        if w is not None and not w.committed:
            found.append(w)
    return found


def insert(t: Txn, key: str, after: Version, wi: int) -> Version:
    v = Version(after.row, t, wi)
    v.prev = after
    v.next = after.next
    if after.next is None:
        after.row.tail = v
    else:
        after.next.prev = v
    after.next = v
    t.writes[key] = v
    return v


def unlink(v: Version) -> None:
    v.prev.next = v.next
    if v.next is None:
        v.row.tail = v.prev
    else:
        v.next.prev = v.prev


def sealed(v: Version) -> bool:
    """Whether the version after v has committed."""
    return v.next is not None and v.next.writer.committed


def soft(d: float) -> float:
    """The mean of max(0, x), for an uncertain x whose mean is `d`."""
    return (d + sqrt(d * d + BLUR)) / 2


class Scheduler:
    def __init__(self, profile: str) -> None:
        self.sizes, self.quitting, kinds = PROFILES[profile]
        self.kinds = [[(s[0], s[1], int(s[2])) for s in k.split()] for k in kinds]
        self.scales = SCALES[profile]
        self.chance = {}
        self.collision = {}
        for table, size in self.sizes.items():
            total = 0.0
            for i in range(size):
                p = ((i + 1) / size) ** (2 / 3) - (i / size) ** (2 / 3)
                self.chance[f"{table}{i}"] = p
                total += p * p
            self.collision[table] = total
        self.rows = {}
        self.active = {}
        self.kept = []
        self.saved = {}
        self.commits = 0
        self.now = -1
        self.out = []
        self.favoured = None
        self.current = None

    # Bookkeeping

    def row(self, key: str) -> Row:
        row = self.rows.get(key)
        if row is None:
            row = self.rows[key] = Row()
        return row

    def begin(self, number: int, kind: int, home: int, previous: int | None) -> None:
        t = Txn()
        t.id = number
        t.steps = self.kinds[kind]
        t.known, t.tries, t.origin = self.saved.pop(previous, None) or ({}, 0, number)
        t.began = self.commits
        t.place = -1
        t.committed = t.gone = False
        t.pos = t.work = 0
        t.reads = {}
        t.writes = {}
        t.want = t.acc = None
        t.since = t.wake = t.until = t.base = t.end = self.now
        t.stamp = -1
        t.accs = []
        t.at = []
        t.by = {}
        t.work_before = [0.0]
        known = t.known
        for i, (action, table, work) in enumerate(t.steps):
            p = 1.0
            if action in "rw":
                acc = Access(table, i, action == "w")
                acc.key = known.get(i) if self.sizes[table] else f"{table}{home}"
                if acc.key is None:
                    acc.overlap = self.collision[table]
                else:
                    acc.overlap = self.chance.get(acc.key, 1.0)
                t.accs.append(acc)
                t.by.setdefault(table, []).append(acc)
            else:
                acc = t.by[table][-1]
                if action == "?":
                    p = 0.5 if i not in known else 1.0 if known[i] else 0.0
                acc.writing = p
                acc.write_step = i
            t.at.append(acc)
            t.work_before.append(t.work_before[-1] + p * work)
        t.todo = [acc for acc in t.accs if acc.writing]
        for acc in t.todo:
            if acc.key is not None:
                self.row(acc.key).intents[acc] = t
        self.active[number] = t

    def retire(self, t: Txn, acc: Access) -> None:
        if acc in t.todo:
            t.todo.remove(acc)
            if acc.key is not None:
                self.row(acc.key).intents.pop(acc, None)

    def request(self, t: Txn, action: str, key: str | None) -> None:
        """Notes the step that an attempt asks for, and the optional steps that it has left out."""
        steps = t.steps
        i = t.pos
        while (
            i < len(steps)
            and steps[i][0] == "?"
            and not (action == "write" and key[0] == steps[i][1])
        ):
            t.known[i] = None
            t.at[i].writing = 0.0
            self.retire(t, t.at[i])
            i += 1
        t.pos = i
        t.want = action
        t.since = t.until = self.now
        t.acc = None
        if action != "commit":
            t.known[i] = key
            acc = t.acc = t.at[i]
            if acc.key is None:
                acc.key = key
                acc.overlap = self.chance.get(key, 1.0)
                if acc in t.todo:
                    self.row(key).intents[acc] = t
            if action == "write":
                acc.writing = 1.0

    def grant(self, t: Txn, writer: int | None) -> None:
        self.out.append((t.want, t.id, writer))
        work = t.steps[t.pos][2]
        t.acc.touched = True
        t.work += work
        t.pos += 1
        t.wake = self.now + work
        t.base = t.wake - t.work_before[t.pos]
        t.want = None
        t.stamp = -1

    def kill(self, first: Iterable[Txn]) -> None:
        for u in cascade(first):
            if not u.gone:
                u.gone = True
                self.out.append(("abort", u.id, None))
                self.saved[u.id] = (u.known, u.tries + 1, u.origin)
            self.active.pop(u.id, None)
            u.want = None
            for acc in list(u.todo):
                self.retire(u, acc)
            for v in u.reads.values():
                v.readers.pop(u, None)
            for v in u.writes.values():
                unlink(v)
            u.reads = {}
            u.writes = {}

    def prune(self) -> None:
        """Forgets committed attempts that nothing can come before."""
        while True:
            rest = []
            for u in self.kept:
                held = False
                for v in u.reads.values():
                    if v.writer is not None:
                        held = True
                        break
                if not held:
                    for v in u.writes.values():
                        p = v.prev
                        if p.writer is not None or len(p.readers) > (u in p.readers):
                            held = True
                            break
                if held:
                    rest.append(u)
                    continue
                for v in u.reads.values():
                    v.readers.pop(u, None)
                for v in u.writes.values():
                    v.prev = None
                    v.writer = None
            same = len(rest) == len(self.kept)
            self.kept = rest
            if same:
                return

    # Estimates

    def finish(self, u: Txn) -> float:
        """The tick at which the attempt is expected to commit."""
        if u.stamp != self.now:
            u.stamp = self.now
            u.end = u.base + u.work_before[-1]
            for w in blockers(u):
                e = self.finish(w)
                if e > u.end:
                    u.end = e
        return u.end

    def weight(self, group: Iterable[Txn]) -> float:
        """The cost of aborting these attempts."""
        total = 0.0
        for u in group:
            total += (
                ABORT_PRICE + RETRY_PRICE * u.tries + u.work * (1 - PERIL_DISCOUNT * self.peril(u))
            )
            if u is self.favoured:
                total += FAVOURED_WEIGHT
        return total

    def peril(self, u: Txn) -> float:
        """The chance that it goes on to write a row that another has replaced since its read."""
        safe = 1.0
        for x in u.todo:
            if x.touched:
                v = u.reads[x.key]
                if v.next is not None:
                    safe *= 1 - x.writing * (1.0 if v.next.writer.committed else 0.5)
        return 1 - safe

    def loss(self, u: Txn) -> float:
        return self.weight(cascade([u]))

    def risk(self, a: Txn, d: Txn) -> float:
        """The expected cost of ordering the active attempt a before d."""
        total = 0.0
        current = self.current
        now = self.now
        cum = a.work_before
        by = d.by
        for x in a.todo:
            ys = by.get(x.table)
            if ys is None or x is current:
                continue
            key = x.key
            loss = -1.0
            for y in ys:
                if y is current:
                    continue
                if key is None:
                    same = y.overlap
                elif y.key is None:
                    same = x.overlap
                elif key == y.key:
                    same = 1.0
                else:
                    continue
                if loss < 0:
                    i = x.first_step if x.writing == 1.0 and not x.touched else x.write_step
                    tx = a.base + cum[i]
                    loss = (
                        a.work
                        + 1
                        + cum[i]
                        - cum[a.pos]
                        + READER_PRICE * sum(len(v.readers) for v in a.writes.values())
                    )
                    alive = not d.committed and self.finish(d) >= tx
                    if alive:
                        other = (d.work + 1 + tx - now) * OTHER_SCALE
                        if other < loss:
                            loss = other
                    loss = max(loss, 1.0) * (
                        self.scales.certain if x.writing == 1.0 else OPTIONAL_SCALE
                    )
                    growth = self.scales.unnamed + GROWTH * (tx - now) if key is None else 1.0
                if y.touched:
                    c = BLIND_PRICE * x.writing if y.blind and alive else loss
                else:
                    ty = d.base + d.work_before[y.first_step]
                    c = (a.base + cum[x.write_step] - ty + GAP) * GAP_SCALE
                    if c < 0:
                        c = 0.0
                    elif c > loss:
                        c = loss
                    if key is None:
                        f = RACE + RACE_SLOPE * (a.base + cum[x.first_step] - ty)
                        f = 1.0 if f > 1 else RACE_FLOOR if f < RACE_FLOOR else f
                        c = f * loss + (1 - f) * c
                total += same * c * growth
        if d.committed and d.place < a.began:
            for x in a.accs:
                if x.touched or x.writing == 1.0 or x is current:
                    continue
                for y in by.get(x.table, ()):
                    if y.placed:
                        same = y.overlap if x.key is None else 1.0 if x.key == y.key else 0.0
                        total += (
                            same * (1 - x.writing) * (a.work + 1 + cum[x.first_step] - cum[a.pos])
                        )
        return total

    # Cycles

    def cheapest(self, t: Txn) -> tuple[float, list[Txn]]:
        """The cheapest way to break all cycles through t: cost and victims."""
        down = below(t)
        if t not in down:
            return 0.0, []
        up = above(t)
        limit = self.loss(t) * OWN_BIAS
        options = []
        for u in down:
            if u in up and u is not t and not u.committed:
                group = cascade([u])
                if t not in group:
                    cost = self.weight(group)
                    if cost < limit:
                        options.append((cost, group))
        options.sort(key=lambda option: option[0])
        few = options[:PAIRED_VICTIMS]
        for i in range(len(few)):
            for j in range(i):
                group = {**few[i][1], **few[j][1]}
                cost = self.weight(group)
                if cost < limit:
                    options.append((cost, group))
        if len(few) > 2:
            group = {}
            for _, members in options:
                group.update(members)
            cost = self.weight(group)
            if cost < limit:
                options.append((cost, group))
        options.sort(key=lambda option: option[0])
        for cost, group in options:
            if t not in below(t, group):
                return cost, list(group)
        return limit, [t]

    def settle(self, t: Txn) -> bool:
        """Breaks the cycles through t, and tells whether t is left."""
        victims = self.cheapest(t)[1]
        if victims:
            self.kill(victims)
        return not t.gone

    # Writes

    def write(self, t: Txn) -> None:
        acc = t.acc
        key = acc.key
        v = t.writes.get(key)
        if v is None:
            after = t.reads.get(key)
            if after is not None:
                if sealed(after):
                    self.kill([t])
                    return
            else:
                best = INF
                spot = self.row(key).tail
                while True:
                    trial = insert(t, key, spot, t.pos)
                    cost = self.cheapest(t)[0]
                    unlink(trial)
                    del t.writes[key]
                    if cost < best:
                        best = cost
                        after = spot
                    if not cost or spot.writer is None or spot.writer.committed:
                        break
                    spot = spot.prev
            v = insert(t, key, after, t.pos)
            if not self.settle(t):
                return
        v.written = True
        acc.placed = True
        self.retire(t, acc)
        self.grant(t, None)

    # Reads

    def read(self, t: Txn) -> None:
        acc = t.acc
        key = acc.key
        if self.doomed(t):
            self.kill([t])
            return
        if key in t.writes:
            self.retire(t, acc)
            self.grant(t, t.id)
            return
        v = t.reads.get(key)
        if v is None:
            self.current = acc
            v = self.choose(t, acc, self.row(key))
            self.current = None
            if v is None:
                return
        t.reads[key] = v
        v.readers[t] = 1
        if acc.writing == 1.0:
            if sealed(v):
                self.kill([t])
                return
            insert(t, key, v, acc.write_step)
            acc.placed = True
            self.retire(t, acc)
        if self.settle(t):
            self.grant(t, v.writer_id)

    def doomed(self, t: Txn) -> bool:
        """Whether a write that is sure to come can no longer be granted."""
        down = None
        for x in t.todo:
            if x.writing == 1.0 and x.key is not None and x is not t.acc:
                v = self.row(x.key).tail
                while v.writer is not None and not v.writer.committed:
                    v = v.prev
                if down is None:
                    down = below(t)
                if v.writer in down or any(r.committed and r in down for r in v.readers):
                    return True
        return False

    def force(self, t: Txn, acc: Access, versions: list[Version]) -> Version | None:
        """No version is free of trouble: abort others, or t."""
        key = acc.key
        best = self.loss(t)
        choice = None
        for v in versions:
            if not v.written:
                continue
            t.reads[key] = v
            v.readers[t] = 1
            trial = insert(t, key, v, acc.write_step) if acc.writing == 1.0 else None
            cost, victims = self.cheapest(t)
            if trial is not None:
                unlink(trial)
                del t.writes[key]
            del t.reads[key]
            del v.readers[t]
            if t not in victims:
                if 0 < acc.writing < 1 and sealed(v):
                    cost += FORCED_SCALE * acc.writing * (t.work + 2)
                if cost < best:
                    best = cost
                    choice = v
        if choice is None:
            self.kill([t])
        return choice

    def choose(self, t: Txn, acc: Access, row: Row) -> Version | None:
        """Return the version to read, or None if t waits or was aborted."""
        now = self.now
        key = acc.key
        pw = acc.writing
        intents = [(x, u) for x, u in row.intents.items() if u is not t and key not in u.writes]
        if row.tail.prev is None and not intents:
            return row.tail
        waited = now - t.since
        if waited > MAX_WAIT:
            self.kill([t])
            return None
        versions = []
        v = row.tail
        while True:
            versions.append(v)
            w = v.writer
            if w is None or (w.committed and (pw == 1.0 or w.place < t.began)):
                break
            v = v.prev

        t.base = now - t.work_before[t.pos]
        t.stamp = -1
        down = below(t)
        up = above(t)
        lower = [t, *down]
        upper = [t] + [a for a in up if not a.committed]
        left = sum(not x.touched for x in t.accs) - 1
        risk = self.risk
        rises = {}
        falls = {}
        own_end = t.base + t.work_before[-1]
        end = self.finish(t)
        whole = t.work + own_end - now
        depends = blockers(t)
        mine = self.loss(t)
        following = min(mine - 1 - t.work, MAX_FOLLOWING)
        rate = WAIT_PRICE + WAIT_PER_WORK * t.work + WAIT_PER_FOLLOWER * following

        def rise(u: Txn, have: dict[Txn, int]) -> float:
            """The cost of putting u before t; adds the new ancestors to have."""
            if u in up or u in have:
                return 0.0
            total = 0.0
            for a in (u, *above(u)):
                if a in up or a in have or a is t:
                    continue
                have[a] = 1
                if a.committed:
                    continue
                c = rises.get(a)
                if c is None:
                    c = 0.0
                    if a.want != "commit":
                        for d in lower:
                            c += risk(a, d)
                        c = (
                            min(self.scales.rise * c, RISE_CAP * (a.work_before[-1] + 1))
                            + RISE_PRICE * left
                        )
                    rises[a] = c
                total += c
            return total

        def fall(u: Txn, have: dict[Txn, int]) -> float:
            """The cost of putting u after t; adds the new descendants to have."""
            if u in down or u in have:
                return 0.0
            total = 0.0
            for d in (u, *below(u)):
                if d in down or d in have or d is t:
                    continue
                have[d] = 1
                c = falls.get(d)
                if c is None:
                    c = FALL_PRICE * left + FALL_BASE
                    for a in upper:
                        c += FALL_SCALE * risk(a, d)
                    falls[d] = c
                total += c
            return total

        def follow(u: Txn, delay: float) -> float:
            """The cost of depending on the commit of u."""
            if u in depends:
                return 0.0
            e = self.finish(u)
            c = FOLLOW_SCALE * soft(e - max(own_end + delay, end)) if e > now else 0.0
            fail = (
                LATE_FAILURE
                if u.want == "commit"
                else self.quitting
                + FAILURE
                + FAILURE_PER_WRITE * len(u.todo)
                + PERIL_SCALE * self.peril(u)
            )
            return c + fail * (1 + min(whole, t.work + max(0.0, e - now - delay)))

        best = INF
        choice = None
        for v in versions:
            w = v.writer
            n = v.next.writer if v.next is not None else None
            if w in down or n in up:
                continue
            cost = 0.0
            delay = 0.0
            target = None
            before = {}
            behind = {}
            if n is not None:
                cost += fall(n, behind)
                if cost >= best:
                    break
            if w is not None:
                if not w.committed:
                    if not v.written:
                        delay = max(1.0, w.base + w.work_before[v.write_step] - now)
                        target = w
                        cost += delay * rate
                    cost += follow(w, delay)
                cost += rise(w, before)
            if pw:
                ahead = 0.0 if pw == 1.0 else t.work_before[acc.write_step] - t.work_before[t.pos]
                doom = n is not None and n.committed
                clash = []
                extra = 0.0
                if not doom:
                    have = before if pw == 1.0 else dict(before)
                    for r in v.readers:
                        if r in down or r in behind:
                            if r.committed:
                                doom = True
                                break
                            clash.append(r)
                        else:
                            extra += rise(r, have)
                    if n is not None and n not in v.readers:
                        extra += JUMP_SCALE * soft(end - self.finish(n))
                if doom:
                    if pw == 1.0:
                        continue
                    extra = self.scales.doom * (mine + ahead)
                elif clash:
                    others = self.weight(cascade(clash)) + ahead
                    if pw == 1.0:
                        if others >= mine:
                            continue
                        extra += others + EVICTION_PRICE
                    else:
                        if any(self.finish(r) < now + ahead for r in clash):
                            others = INF
                        extra = CLASH_SCALE * min(others, mine + ahead) + CLASH_PRICE
                cost += pw * extra

            # Others that may yet write this row.
            terms = []
            for x, u in intents:
                seen = u.reads.get(key)
                earlier = u in up or u in before
                if seen is None:
                    if not earlier:
                        continue
                elif seen is not v or (n is not None and (n.committed or n in v.readers)):
                    continue
                dt = max(1.0, u.base + u.work_before[x.write_step] - now)
                theirs = self.loss(u) + u.work_before[x.write_step] - u.work_before[u.pos]
                hurt = min(theirs, mine + dt) if end >= now + dt else theirs
                hurt = hurt + HURT_PRICE
                if earlier:
                    term = x.writing * hurt * HURT_SCALE
                else:
                    term = (
                        x.writing * pw * hurt * (RIVAL_SCALE if pw == 1.0 else OPTIONAL_RIVAL_SCALE)
                    )
                    if pw < 1.0:
                        term += x.writing * (1 - pw) * fall(u, dict(behind))
                cost += term
                if waited < MAX_HOPE and u not in down and u not in behind and term > WORTH_WAITING:
                    instead = follow(u, dt) + rise(u, dict(before))
                    terms.append((dt, u.id, term - INSTEAD_SCALE * x.writing * instead, u))
            if terms:
                terms.sort(key=lambda term: term[:2])
                plain = cost
                first = delay
                gain = 0.0
                for dt, _, saving, u in terms:
                    gain += saving
                    other = plain - gain + max(0.0, dt - first) * rate * HOPE_SCALE
                    if other < cost:
                        cost = other
                        if dt > delay:
                            delay = dt
                            target = u
            if cost < best:
                best = cost
                choice = (v, target, delay)
                if best < NEGLIGIBLE:
                    break

        if choice is None:
            return self.force(t, acc, versions[:FORCED_VERSIONS])
        if t.tries < 2 and t.work >= 2 and best > GIVE_UP * mine + 2:
            self.kill([t])
            return None
        v, target, delay = choice
        if target is not None:
            t.until = now + delay
            t.base = t.until - t.work_before[t.pos]
            t.stamp = -1
            return None
        return v

    # Commits

    def lingers(self, t: Txn) -> bool:
        """Whether a blind writer should let an earlier reader write first."""
        now = self.now
        if now - t.since >= MAX_LINGER:
            return False
        for key, v in t.writes.items():
            if key in t.reads:
                continue
            for x, u in v.row.intents.items():
                if u is t or u.reads.get(key) is not v.prev:
                    continue
                when = u.base + u.work_before[x.write_step]
                dt = max(1.0, when - now)
                wait = dt + x.writing * max(0.0, self.finish(u) - when)
                loss = x.writing * (
                    self.loss(u) + u.work_before[x.write_step] - u.work_before[u.pos]
                )
                if wait * (LINGER_PRICE + LINGER_PER_READER * len(v.readers)) < loss:
                    return True
        return False

    def tick(self, events: list[tuple[Any, ...]]) -> list[tuple[str, int, int | None]]:
        self.now += 1
        now = self.now
        out = self.out = []
        active = self.active
        quitters = []
        for event in events:
            if event[0] == "begin":
                self.begin(*event[1:])
                continue
            t = active[event[1]]
            if event[0] == "quit":
                t.gone = True
                quitters.append(t)
            else:
                self.request(t, event[0], event[2])
        if quitters:
            self.kill(quitters)

        writers = []
        readers = []
        committers = []
        oldest = None
        for t in active.values():
            if oldest is None or t.origin < oldest.origin:
                oldest = t
            if t.want is None:
                start = t.wake if t.wake > now else now + OVERDUE
            else:
                start = max(now, t.until)
                if t.want == "read":
                    readers.append(t)
                elif t.want == "write":
                    writers.append(t)
                else:
                    committers.append(t)
            t.base = start - t.work_before[t.pos]
        self.favoured = oldest if oldest is not None and oldest.tries >= FAVOURED_TRIES else None

        for t in writers:
            if not t.gone:
                self.write(t)
        readers.sort(key=lambda t: (-t.acc.writing, -t.work, t.id))
        for t in readers:
            if not t.gone:
                self.read(t)
        progress = True
        while progress:
            progress = False
            for t in committers:
                if t.gone or t.committed or blockers(t) or self.lingers(t):
                    continue
                out.append(("commit", t.id, None))
                t.committed = True
                t.place = self.commits
                self.commits += 1
                t.want = None
                del active[t.id]
                self.kept.append(t)
                progress = True
        self.prune()
        return out
