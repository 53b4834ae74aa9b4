"""A driver that plans anew in each tick, and prices each choice by its effect on the jobs.

When it sees faults that the profile does not explain, it saves everything and runs the oldest
jobs first, which is sure to make progress. Here `t` is a task, `r` a run and `w` a worker.
"""

from __future__ import annotations

from math import ceil, exp, log, log1p
from typing import Any

INF = 1e18
WORKERS = 12
NOTICE, AWAY = 3, 15  # Ticks from the loss of a worker until it is told, and until it is back.
LIVES = 0.2, 0.6, 1, 1.4, 1.8
MAX_HAZARD = 0.25

# Workers, gap, price of a save, slowdowns, typical speed, typical slowdown, and
# what a tick of a worker of each speed is worth to the other jobs.
PROFILES = {
    "builds": (
        [(2, 0.1, None)] * 2 + [(1, 0.03, None)] * 4 + [(2, 0.02, 120)] * 6,
        5.5, 0.3, [1] * 9 + [2, 2, 6], 1.67, 1.28, {2: 0.41, 1: 0.05},
    ),
    "cheap": (
        [(1.5, 0.15, None)] * 2 + [(3, 0.02, 40)] * 4 + [(1.5, 0.01, 80)] * 6,
        7.5, 0.2, [1] * 10 + [2, 4], 1.94, 1.22, {3: 0.41, 1.5: 0.05},
    ),
    "stragglers": (
        [(3, 0.12, 300)] * 3 + [(1.5, 0.03, 150)] * 5 + [(0.75, 0.0, None)] * 4,
        7.5, 0.5, [1] * 7 + [2, 3, 10], 1.98, 1.4, {3: 0.56, 1.5: 0.1, 0.75: 0.01},
    ),
}  # fmt: skip

# Forecasts. All of these figures were tuned on seeds from 1,000 up.
HAZARD_SCALE = 0.81  # Of the chance of losing a worker.
LOSS_DELAY = 2.1  # Ticks that a loss costs beyond the new run.
REDO_DELAY = 0.84  # Ticks that a task takes beyond its fetching and its work.
QUEUE_DELAY = 0.29  # Ticks that a ready task is expected to wait.
SLIP_SHARE = 0.33  # Of a straggler's delay, the part in which it keeps its worker.
SLOW_SHARE = 0.83  # Of the time lost on a slow worker, the part that offsets having the inputs.
BLUR = 0.42  # The least uncertainty in the length of a path, in ticks.
PADDING = 0.086  # The share by which a run in a queue is taken to be longer.
HANDOVER = 0.32  # Ticks added to the wait for a busy worker.
MOVE_DELAY = 1.22  # Ticks added to the finish of a run that has to move.
STUCK = 30, 0.5, 40  # The forecast for a run that has outlasted the worst slowdown.

# What time is worth to a job.
EAGERNESS = 0.099  # The share of a delay that counts even off the critical path.
BASE_WEIGHT = 0.86  # The weight of a job with much work left.
SHORT_BONUS = 7.9  # Added to that, over the work left.
LEAST_CRITICALITY = 0.1  # Of a task that is not yet ready.
ORDER_DAMPING = 4.2  # Ticks added to each task's length when tasks are ranked.

# What a worker is worth to other jobs.
BASE_LOAD = 0.28  # With no task pending.
LOAD_PER_TASK = 0.044  # For each pending task.
SPARE_SHARE = 0.13  # Of that worth, what a second run pays.
FIRST_SHARE = 0.54  # Of the full rate, what a run pays that was planned elsewhere.
REFUND_SHARE = 0.43  # Of the rate, what is saved by ending a straggler early.
HARM_SCALE = 1.27  # Of the delay to the tasks that are overtaken in a queue.
EVICTION_SCALE = 2.3  # Of the delay to a task whose only run is killed.
EVICTION_PRICE = 2.7  # Of killing a run that is on time.

# Where outputs should be.
EXPOSURE = 0.52  # Of the cost of an output on a worker that may be lost.
ONE_CHILD_SHARE = 0.85  # Of the fetching that an only child is spared.
MANY_CHILDREN_SHARE = 1.0  # The same for each of several children.
CROWDING_SCALE = 0.38  # Of the delay to tasks whose inputs a worker has.
SAVE_SCALE = 0.79  # Of the loss that a save prevents.

# Second runs.
REPLAN_SLACK = 1.27  # Ticks that a better place must gain over a run in progress.
LONE_SHARE = 0.39  # How far a replacement is judged as if it ran alone.
TWIN_VALUE = 0.86  # Of the gain from a second run, what killing it is taken to lose.
KEEP_SHARE = 0.58  # Of its price, what a second run must gain to be kept.
LEAST_GAIN = 0.046  # What a second run must gain to be started.

# Limits.
MAX_RUNS = 3  # Of one task at once.
MAX_TRIES = 3  # To place one task in one tick.
MAX_JOBS = 30  # With more, planning takes too long.
MAX_LOAD = 2.2
EFFORT = 8  # Tasks placed in a mean tick, above which the driver hurries.
MAX_PLACED, MAX_HURRIED = 14, 9  # Tasks placed in one tick, as a rule and in a hurry.
MAX_REVISED = 8  # With more to place, none gets a second look.
SHORTEST_LIFE = 0.14  # As a share of the mean. An earlier loss is a fault.
SPARE_LOSSES, LOSS_MARGIN = 3, 1.6  # So are losses beyond this many, plus this times the mean.
CAREFUL_TICKS = 100  # For which a fault that the profile does not explain is remembered.

# The ways to get a worker: kill its run, go first in its queue, or go last.
EVICT, FIRST, LAST = range(3)

Point = tuple[float, float, float]  # A run ends at the first with the given chance, or at the last.


def survival(life: int, age: int) -> float:
    """The chance that a worker of this mean life reaches the age."""
    shares = [(1.3 - age / (life * card)) / 0.6 for card in LIVES]
    return sum(min(1.0, max(0.0, share)) for share in shares) / len(LIVES)


def hazards(life: int | None) -> list[float]:
    """The chance of a loss in each of the next few ticks, by the worker's age."""
    if not life:
        return [0.0]
    table = []
    while (after := survival(life, len(table) + 8)) > 1e-6:
        table.append(min(MAX_HAZARD, log(survival(life, len(table) - 2) / after) / 10))
    return [*table, MAX_HAZARD]


def softmax(values: list[float], tau: float) -> float:
    """A smooth maximum, for values that are uncertain by about `tau`."""
    if len(values) == 1:
        return values[0]
    top = max(values)
    total = 0.0
    for v in values:
        total += exp((v - top) / tau)
    return top + tau * log(total)


def earliest(points: list[Point]) -> float:
    """The mean first finish of runs that each end at a with chance p, or else at b."""
    if len(points) == 1:
        a, p, b = points[0]
        return b + p * (a - b)
    cap = INF
    for point in points:
        if point[2] < cap:
            cap = point[2]
    rest = 1.0
    total = 0.0
    for a, p, _ in sorted(points):
        if a >= cap:
            break
        total += rest * p * a
        rest *= 1 - p
    return total + rest * cap


def forecast(a: float, p: float, extra: float, hazard: float, redo: float) -> tuple[float, ...]:
    """Returns a, p and b as above, the mean finish, and the mean busy time."""
    s = 1 / (1 + hazard * a)
    again = redo + LOSS_DELAY - 0.5 * a
    if again < 1:
        again = 1
    slip = (1 - p) * s * extra
    loss = slip + (1 - s) * again
    p *= s
    if p > 0.99:
        p = 0.99
    return a, p, a + loss / (1 - p), a + loss, a + SLIP_SHARE * slip


class Job:
    number: int
    tasks: list[Task]
    front: list[Task]  # The tasks that are ready and not done.
    needy: int  # How many of them need a place.
    tau: float  # The uncertainty in the length of a path.
    hurt: bool  # Whether it has ever lost an output.


class Run:
    number: int
    task: Task
    worker: int
    remote: list[Run]  # The inputs that it fetches.
    fetched: int  # The tick at which it has them.
    ends: list[int]  # The tick at which it ends, for each slowdown.
    on_time: float  # The chance that it has no slowdown.
    live: bool
    late: bool
    holder: int  # The worker that has its output, or -1.
    saved: bool
    saving: bool
    point: Point
    finish: float  # Mean ticks until its task is done, if it is the only run.
    free: float  # Mean ticks until its worker is free.
    value: float  # What it adds to the other runs of its task.
    other: float | None  # When its task could be done on another worker.


class Task:
    """Times are in ticks from now, and lists of numbers have one for each worker."""

    job: Job
    index: int
    work: int
    size: int
    total: int  # The size of its inputs.
    parents: list[Task]
    children: list[Task]
    out: Run | None  # The one finished run that its children may use.
    runs: list[Run]
    bad: int  # How many slowdowns its deck has dealt.
    on_time: float  # The chance that its next run has none.
    redo: float  # The usual length of a new run.
    quick: float  # The mean length on the best worker.
    length: list[int]  # Of a run that is on time.
    extra: list[float]  # The mean delay of one that is not.
    mean: list[float]
    slow: list[float]  # What the worker loses to a typical one.
    tail: float  # From its end to the end of the job.
    tau: float

    # What follows is worked out again in each tick.
    weight: float
    blocked: bool  # An input is lost, so only the runs in progress can finish it.
    ready: bool
    ready_at: float
    finish: float
    running_finish: float  # With no new run.
    deadline: float  # Beyond it, the task holds up its job.
    path: float  # The soft length of the longest path to its end.
    crit: float  # How likely it is to be on the critical path.
    fetch: list[int]
    lead: Run | None  # The run that should end first.
    where: int  # The worker on which its output should be, or -1.
    plan: int  # The worker in whose queue it is, or -1.
    start: float
    dur: float
    regret: float  # What its second-best place would cost it more.
    tries: int
    options: list[Any] | None  # Forecasts.
    points: list[Point]
    side: list[float] | None
    cap: float  # The time by which one of its runs has ended.
    present_cost: float

    def cost(self, finish: float) -> float:
        """What the job pays, but for a constant, if this task ends at `finish`."""
        x = finish - self.deadline
        tau = self.tau
        if x < 20 * tau:
            x = tau * log1p(exp(x / tau))
        return self.weight * ((1 - EAGERNESS) * x + EAGERNESS * finish)

    def aim(self) -> None:
        """Finds the finish beyond which this task holds up its job."""
        front = self.job.front
        if len(front) == 1:
            self.deadline = -200.0
        else:
            others = [u.finish + u.tail for u in front if u is not self]
            self.deadline = softmax(others, self.tau) - self.tail


class Driver:
    def __init__(self, profile: str) -> None:
        workers, gap, save_price, deck, typical, stretch, worth = PROFILES[profile]
        self.speed = [w[0] for w in workers]
        self.price = [w[1] for w in workers]
        self.life = [w[2] for w in workers]
        self.gap = gap
        self.save_price = save_price
        self.typical = typical
        self.stretch = stretch
        self.cards = sorted(set(deck))
        self.counts = [deck.count(k) for k in self.cards]
        self.deck = len(deck)
        self.on_time = self.counts[0] / self.deck
        self.shadow = [max(0.005, worth[s] - 0.5 * p) for s, p, _ in workers]
        self.tables = [hazards(life) for life in self.life]
        self.loss_rate = sum(1 / (life + AWAY) for life in self.life if life)
        self.order = sorted(range(WORKERS), key=lambda w: (-self.speed[w], self.price[w], w))
        self.now = -1
        self.jobs = {}
        self.runs = []
        self.current = [None] * WORKERS
        self.up = [True] * WORKERS
        self.born = [0] * WORKERS
        self.hazard = [0.0] * WORKERS
        self.losses = 0
        self.careful_until = -1
        self.last_job = 0
        self.effort = 0
        self.actions = []
        self.shapes = {}

    # Bookkeeping

    def timings(self, work: int, total: int, largest: int) -> tuple[Any, ...]:
        """The times of a task, from its work, the size of its inputs and that of the largest."""
        key = (work, total, largest)
        if key not in self.shapes:
            redo = total - 0.65 * largest + self.stretch * work / self.typical + REDO_DELAY
            slow_cards = self.deck - self.counts[0]
            length, extra, mean, slow = [], [], [], []
            for speed in self.speed:
                first = ceil(work / speed)
                more = (
                    sum(
                        count * min(ceil(work * k / speed) - first, redo)
                        for k, count in zip(self.cards[1:], self.counts[1:], strict=False)
                    )
                    / slow_cards
                )
                length.append(first)
                extra.append(more)
                mean.append(first + (1 - self.on_time) * more)
                slow.append(
                    max(0.0, SLOW_SHARE * self.stretch * work * (1 / speed - 1 / self.typical))
                )
            self.shapes[key] = (redo, length, extra, mean, slow, total - largest + min(mean))
        return self.shapes[key]

    def add_job(self, number: int, specs: list[tuple[int, int, list[int]]]) -> None:
        job = Job()
        job.number = number
        job.hurt = False
        tasks = job.tasks = []
        usual = sum(spec[0] for spec in specs) / len(specs) / self.typical
        job.tau = BLUR + (0.1 + self.stretch - 1) * usual
        for index, (work, size, parents) in enumerate(specs):
            t = Task()
            t.job, t.index, t.work, t.size = job, index, work, size
            t.parents = [tasks[p] for p in parents]
            t.children = []
            for p in t.parents:
                p.children.append(t)
            sizes = [p.size for p in t.parents]
            t.total = sum(sizes)
            t.redo, t.length, t.extra, t.mean, t.slow, t.quick = self.timings(
                work, t.total, max(sizes, default=0)
            )
            t.out = None
            t.runs = []
            t.bad = 0
            t.on_time = self.on_time
            t.tau = job.tau
            t.blocked = False
            t.plan = t.where = -1
            tasks.append(t)
        for t in reversed(tasks):
            if t.children:
                t.tail = softmax([c.redo + c.tail for c in t.children], job.tau)
            else:
                t.tail = 0.0
        self.jobs[number] = job

    def launch(self, t: Task, w: int) -> Run:
        r = Run()
        r.number = len(self.runs)
        r.task = t
        r.worker = w
        r.remote = [p.out for p in t.parents if p.out.holder != w]
        r.fetched = self.now + sum(s.task.size for s in r.remote)
        speed = self.speed[w]
        r.ends = [r.fetched + ceil(t.work * k / speed) for k in self.cards]
        r.on_time = t.on_time
        r.live = True
        r.late = r.saved = r.saving = False
        r.holder = -1
        a, p, b, r.finish, r.free = forecast(
            r.ends[0] - self.now, t.on_time, t.extra[w], self.hazard[w], t.redo
        )
        r.point = (a, p, b)
        self.runs.append(r)
        t.runs.append(r)
        self.current[w] = r
        self.actions.append(("run", w, t.job.number, t.index, [p.out.number for p in t.parents]))
        return r

    def drop(self, r: Run, kill: bool = True) -> None:
        r.live = False
        r.task.runs.remove(r)
        self.current[r.worker] = None
        if kill:
            self.actions.append(("kill", r.worker))

    def lose(self, w: int) -> None:
        self.up[w] = False
        if self.current[w] is not None:
            self.drop(self.current[w])
        for job in self.jobs.values():
            for t in job.tasks:
                if t.out is not None and t.out.holder == w:
                    t.out.holder = -1
                    if not t.out.saved:
                        job.hurt = True

    def undo(self, t: Task) -> None:
        """Forgets a task's output, and all that was made from it."""
        t.out = None
        for r in t.runs[:]:
            self.drop(r)
        for c in t.children:
            if c.out is not None or c.runs:
                self.undo(c)

    def repair(self, job: Job) -> None:
        """Forgets lost outputs that are still needed, and all that was made from them."""
        again = True
        while again:
            again = False
            for t in job.tasks:
                t.blocked = False
                if t.out is None:
                    for p in t.parents:
                        out = p.out
                        if out is not None and out.holder < 0 and not out.saved:
                            if t.runs:
                                t.blocked = True
                            else:
                                self.undo(p)
                                again = True

    def merit(self, t: Task, w: int) -> float:
        """How good a place the worker is for the output of the task."""
        score = self.speed[w] - 25 * self.hazard[w]
        for c in t.children:
            for p in c.parents:
                if p is not t and p.out is not None and p.out.holder == w:
                    score += min(p.size, t.size)
        return score

    def complete(self, r: Run) -> None:
        t = r.task
        job = t.job
        if self.now not in r.ends:
            self.careful_until = self.now + CAREFUL_TICKS
        if not r.live:
            # A twin finished in the same tick, and nothing has used it yet.
            if (
                job.number in self.jobs
                and t.out is not None
                and self.merit(t, r.worker) > self.merit(t, t.out.worker)
            ):
                r.holder = r.worker
                t.out = r
            return
        self.drop(r, False)
        r.holder = r.worker
        t.out = r
        t.blocked = False
        for other in t.runs[:]:
            self.drop(other)
        if t is job.tasks[-1]:
            del self.jobs[job.number]

    def tick(self, events: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
        self.now += 1
        now = self.now
        self.actions = []
        for event in events:
            kind = event[0]
            if kind == "done":
                self.complete(self.runs[event[1]])
            elif kind == "job":
                self.add_job(event[1], event[2])
                self.last_job = now
            elif kind == "saved":
                self.runs[event[1]].saved = True
            elif kind == "failed":
                r = self.runs[event[1]]
                if r.live:
                    self.drop(r, False)
                    suspects = {s.holder for s in r.remote if not s.saved}
                    if len(suspects) == 1 and -1 not in suspects:
                        self.lose(suspects.pop())
            elif kind == "lost":
                w = event[1]
                life = self.life[w]
                self.losses += 1
                if (
                    not life
                    or now - NOTICE - self.born[w] < SHORTEST_LIFE * life - 1
                    or self.losses > SPARE_LOSSES + LOSS_MARGIN * self.loss_rate * now
                ):
                    self.careful_until = now + CAREFUL_TICKS
                self.lose(w)
            else:  # The worker is back.
                self.up[event[1]] = True
                self.born[event[1]] = now
        if self.jobs:
            if (
                now <= self.careful_until
                or now - self.last_job > 2 * self.gap + 3
                or len(self.jobs) > MAX_JOBS
            ):
                self.careful()
            else:
                self.clever()
        return self.actions

    # The scheduler for times of trouble

    def careful(self) -> None:
        """Kills stragglers, saves every output, and serves the oldest jobs first."""
        now = self.now
        for r in self.current:
            if r is not None and now >= r.ends[1]:
                self.drop(r)
        idle = [w for w in self.order if self.up[w] and self.current[w] is None]
        for job in self.jobs.values():
            if job.hurt:
                self.repair(job)
            for t in job.tasks:
                out = t.out
                if out is not None:
                    if not out.saving and out.holder >= 0:
                        out.saving = True
                        if any(c.out is None for c in t.children):
                            self.actions.append(("save", out.number))
                elif idle and not t.runs:
                    for p in t.parents:
                        if p.out is None:
                            break
                    else:
                        times = t.mean[:]
                        for p in t.parents:
                            if p.out.holder >= 0:
                                times[p.out.holder] -= p.size
                        w = min(idle, key=times.__getitem__)
                        idle.remove(w)
                        self.launch(t, w)

    # The usual scheduler

    def watch(self, r: Run) -> None:
        """Updates the forecast of a run."""
        now = self.now
        t = r.task
        ends = r.ends
        hazard = self.hazard[r.worker]
        if ends[0] > now:
            a, p, b, r.finish, r.free = forecast(
                ends[0] - now, r.on_time, t.extra[r.worker], hazard, t.redo
            )
            r.point = (a, p, b)
            return
        if not r.late:
            r.late = True
            t.bad += 1
            t.on_time = min(0.93, self.counts[0] / max(1, self.deck - t.bad))
        j = 1
        while j < len(ends) and ends[j] <= now:
            j += 1
        if j == len(ends):
            r.point = STUCK
            r.finish = r.free = earliest([STUCK])
            return
        counts = self.counts
        rest = 0
        extra = 0.0
        for k in range(j + 1, len(ends)):
            rest += counts[k]
            extra += counts[k] * min(ends[k] - ends[j], t.redo)
        if rest:
            extra /= rest
        a = ends[j] - now
        if now - ends[0] < NOTICE:
            # Its worker may be gone already.
            hazard += 2 * hazard / (1 - self.on_time) / a
        a, p, b, r.finish, r.free = forecast(
            a, counts[j] / (counts[j] + rest), extra, hazard, t.redo
        )
        r.point = (a, p, b)

    def sides(self, t: Task) -> list[float]:
        """What it costs later to have the task's output on each worker."""
        if not t.children:
            return [0.0] * WORKERS
        size = t.size
        exposure = EXPOSURE * (size + 2) * (t.redo + 2)
        result = [h * exposure for h in self.hazard]
        share = ONE_CHILD_SHARE if len(t.children) == 1 else MANY_CHILDREN_SHARE
        for c in t.children:
            slow = c.slow
            hosts = {}
            base = 0.0
            for p in c.parents:
                if p is t:
                    continue
                w = p.where
                if w >= 0:
                    hosts[w] = hosts.get(w, 0) + p.size
                elif p.out is None and 0.85 * p.size > base:
                    base = 0.85 * p.size
            for w, held in hosts.items():
                if held - slow[w] > base:
                    base = held - slow[w]
            factor = share * c.crit
            margin = size - base
            if margin > 0:
                for w in range(WORKERS):
                    gain = margin - slow[w]
                    if gain > 0 and w not in hosts:
                        result[w] -= factor * gain
            for w, held in hosts.items():
                gain = margin + held - slow[w]
                if gain > 0:
                    result[w] -= factor * gain
        return result

    def crowding(self, t: Task, w: int, end: float) -> float:
        """What it costs to keep a worker from the tasks whose inputs it has."""
        total = 0.0
        for when, saving, c in self.holds[w]:
            if end > when and c not in t.children:
                delay = end - when
                total += CROWDING_SCALE * c.crit * (delay if delay < saving else saving)
        return total

    def eviction(self, w: int, dur: float) -> float:
        """What it costs to kill the worker's run for one that takes `dur`."""
        r = self.current[w]
        t = r.task
        if len(t.runs) > 1:
            for other in t.runs:
                if self.taken[other.worker]:
                    return INF
            return r.value
        if t.blocked:
            return INF
        fetch, mean = t.fetch, t.mean
        if r.other is None:
            best = INF
            end = self.end
            for v in self.ups:
                if v != w:
                    x = end[v] + fetch[v] + mean[v]
                    if x < best:
                        best = x
            r.other = best + MOVE_DELAY
        whole = fetch[w] + mean[w]
        loss = t.cost(min(r.other, dur + whole + 0.5)) - t.cost(t.running_finish)
        value = EVICTION_SCALE * loss if loss > 0 else 0.0
        if whole > r.free:
            value += self.rate[w] * (whole - r.free)
        return value + (0.1 if r.late else EVICTION_PRICE)

    def retime(self, w: int) -> None:
        """Brings the times of the tasks in the worker's queue up to date."""
        start = 0.0 if self.taken[w] else self.base[w]
        for u in self.queue[w]:
            u.finish += start - u.start
            u.start = start
            start += (1 + PADDING) * u.dur + 0.2
        self.end[w] = start

    def place(self, t: Task, todo: list[Task]) -> None:
        """Puts a task in the queue of the worker where it costs least."""
        self.effort += 1
        t.tries += 1
        queue, taken, cur = self.queue, self.taken, self.current
        base, end, rate, holds = self.base, self.end, self.rate, self.holds
        if t.plan >= 0:
            w = t.plan
            queue[w].remove(t)
            if not queue[w]:
                taken[w] = False
            self.retime(w)
            t.plan = -1
        t.aim()
        side = self.sides(t)
        cost = t.cost
        options = t.options
        if options is None:
            haz, fetch, length, extra = self.hazard, t.fetch, t.length, t.extra
            options = t.options = [None] * WORKERS
            for w in self.ups:
                options[w] = forecast(fetch[w] + length[w], t.on_time, extra[w], haz[w], t.redo)
        runs = t.runs
        lead = t.lead
        best = second = INF
        choice = None
        if runs:
            best = cost(t.running_finish) + side[lead.worker] - 0.1
        for w in self.ups:
            a, p, b, alone, dur = options[w]
            r = cur[w]
            waiting = queue[w]
            own = r is not None and r.task is t
            if own and not r.late:
                continue
            fixed = side[w] + rate[w] * dur
            here = INF
            pick = None
            for mode in (EVICT, FIRST, LAST):
                if mode == EVICT:
                    if r is None or taken[w]:
                        continue
                    start = 0.0
                elif own and not taken[w]:
                    break
                elif mode == FIRST:
                    if not waiting:
                        continue
                    start = 0.0 if taken[w] else base[w]
                else:
                    start = end[w]
                finish = start + alone
                total = fixed
                if runs:
                    if finish > t.running_finish + 1:
                        break
                    points = [o.point for o in runs if o.worker != w]
                    if points:
                        points.append((start + a, p, start + b))
                        finish = (1 - LONE_SHARE) * earliest(points) + LONE_SHARE * finish
                    if own:
                        total -= rate[w] * r.free
                    elif lead.free > start:
                        total -= REFUND_SHARE * rate[lead.worker] * (lead.free - start)
                total += cost(finish)
                if total >= second:
                    break
                if holds[w]:
                    total += self.crowding(t, w, start + dur)
                if mode == EVICT and not own:
                    total += self.eviction(w, dur)
                private = total
                if mode != LAST and waiting and total < second:
                    shift = dur + 0.2 - (base[w] if mode == EVICT else 0.0)
                    if shift > 0:
                        for u in waiting:
                            harm = u.cost(u.finish + shift) - u.cost(u.finish)
                            total += 0.02 + HARM_SCALE * (harm if harm < u.regret else u.regret)
                if total < here:
                    here = total
                    pick = (w, mode, start, finish, dur, private)
            if here < best:
                second = best
                best = here
                choice = pick
            elif here < second:
                second = here
        if choice is None:  # No place is better than the runs that it has.
            t.finish = t.running_finish
            t.where = lead.worker
            return
        w, mode, t.start, t.finish, t.dur, private = choice
        t.plan = t.where = w
        t.regret = max(0.0, second - private)
        if mode == LAST:
            queue[w].append(t)
        else:
            for u in queue[w]:
                if u.tries < MAX_TRIES and u not in todo:
                    todo.append(u)
            queue[w].insert(0, t)
            if mode == EVICT:
                taken[w] = True
        self.retime(w)

    def survey(self, job: Job, front: list[Task], needy: list[Task]) -> int:
        """Estimates when each task of a job ends, and how much that matters."""
        tau = job.tau
        mine = job.front = []
        later = []
        left = 0
        for t in job.tasks:
            if t.out is not None:
                t.where = t.out.holder
                continue
            left += t.work
            t.plan = t.where = -1
            paths = []
            est = 0.0
            for p in t.parents:
                if p.out is None:
                    paths.append(p.path)
                    if p.finish > est:
                        est = p.finish
            t.ready_at = est
            if paths:
                t.ready = False
                t.path = softmax(paths, tau) + t.redo
                t.finish = est + t.redo
                later.append(t)
                continue
            t.ready = True
            t.tries = 0
            t.options = t.side = None
            fetch = t.fetch = [t.total] * WORKERS
            for p in t.parents:
                if p.out.holder >= 0:
                    fetch[p.out.holder] -= p.size
            runs = t.runs
            if runs:
                lead = runs[0]
                if len(runs) == 1:
                    t.running_finish = lead.finish
                else:
                    for r in runs:
                        if r.finish < lead.finish:
                            lead = r
                    t.running_finish = earliest([r.point for r in runs])
                t.lead = lead
                t.where = lead.worker
                t.finish = t.running_finish if t.blocked else min(t.running_finish, t.redo + 5)
            else:
                t.lead = None
                t.finish = t.running_finish = t.redo + QUEUE_DELAY
            t.path = t.finish
            mine.append(t)
        weight = BASE_WEIGHT + SHORT_BONUS / (20 + left)
        whole = job.tasks[-1].path
        for c in later:
            c.crit = min(1.0, LEAST_CRITICALITY + exp(min(0.0, (c.path + c.tail - whole) / tau)))
            hosts = {}
            runner = 0.0
            for p in c.parents:
                if p.where >= 0:
                    hosts[p.where] = hosts.get(p.where, 0) + p.size
                elif p.out is None and p.size > runner:
                    runner = p.size
            top = 0.0
            host = -1
            for w, held in hosts.items():
                held -= c.slow[w]
                if held > top:
                    held, top, host = top, held, w
                if held > runner:
                    runner = held
            if top - runner > 0.3:
                self.holds[host].append((c.ready_at, top - runner, c))
        job.needy = 0
        for t in mine:
            t.weight = weight
            t.aim()
            runs = t.runs
            if len(runs) > 1:
                self.appraise(t)
            front.append(t)
            if t.blocked:
                continue
            if not runs or (
                len(runs) < MAX_RUNS and (t.lead.late or t.running_finish > t.quick + REPLAN_SLACK)
            ):
                needy.append(t)
                job.needy += 1
        return len(mine) + len(later)

    def appraise(self, t: Task) -> None:
        """Values each of a task's several runs, and kills those not worth their price."""
        runs = t.runs
        while len(runs) > 1:
            present = t.cost(t.running_finish)
            worst = None
            least = 0.0
            for r in runs:
                gain = t.cost(earliest([o.point for o in runs if o is not r])) - present
                r.free = min(r.free, t.running_finish)
                r.value = max(0.0, TWIN_VALUE * gain - self.spare[r.worker] * r.free)
                net = gain - KEEP_SHARE * self.price[r.worker] * r.free - 0.002
                if net < least:
                    least = net
                    worst = r
            if worst is None:
                return
            self.drop(worst)
            t.running_finish = earliest([r.point for r in runs])
            t.lead = min(runs, key=lambda r: r.finish)
            t.where = t.lead.worker

    def clever(self) -> None:
        """Places the tasks that need a worker, then adds second runs and saves."""
        now = self.now
        cur = self.current
        for w in range(WORKERS):
            table = self.tables[w]
            age = now - self.born[w]
            self.hazard[w] = HAZARD_SCALE * (table[age] if age < len(table) else table[-1])
        for r in cur:
            if r is not None:
                self.watch(r)
                r.other = None
                if r.late and r.task.blocked and r.finish > 2 * r.task.redo + 5:
                    self.drop(r)
        pending = 0
        for job in self.jobs.values():
            if job.hurt:
                self.repair(job)
            for t in job.tasks:
                if t.out is None:
                    pending += 1
        ups = self.ups = [w for w in self.order if self.up[w]]
        if not ups:
            return
        load = min(MAX_LOAD, BASE_LOAD + LOAD_PER_TASK * pending)
        self.rate = [p + load * s for p, s in zip(self.price, self.shadow, strict=False)]
        self.spare = [
            p + SPARE_SHARE * load * s for p, s in zip(self.price, self.shadow, strict=False)
        ]
        self.holds = [[] for _ in range(WORKERS)]
        front, needy = [], []
        for job in self.jobs.values():
            self.survey(job, front, needy)

        if needy:
            self.base = [0.0 if r is None else (1 + PADDING) * r.free + HANDOVER for r in cur]
            self.end = self.base[:]
            self.queue = [[] for _ in range(WORKERS)]
            self.taken = [False] * WORKERS
            needy.sort(
                key=lambda t: (
                    (t.cost(t.finish) - t.cost(t.finish + 1))
                    / (t.redo + ORDER_DAMPING)
                    * (0.7 if t.runs else 1)
                )
            )
            relaxed = self.effort < EFFORT * now
            del needy[(MAX_PLACED if relaxed else MAX_HURRIED) :]
            todo = needy[:]
            while todo:
                self.place(todo.pop(0), todo)
            if relaxed and len(needy) <= MAX_REVISED:
                todo = [t for t in needy if t.job.needy > 1 and t.tries < 2 and not t.runs]
                while todo:
                    self.place(todo.pop(0), todo)
            for w in ups:
                waiting = self.queue[w]
                if waiting and (cur[w] is None or self.taken[w]):
                    if cur[w] is not None:
                        self.drop(cur[w])
                    waiting[0].plan = -1
                    self.launch(waiting[0], w)

        idle = [w for w in ups if cur[w] is None]
        if idle:
            self.speculate(idle, front)
        self.protect()

    def speculate(self, idle: list[int], front: list[Task]) -> None:
        """Gives idle workers second runs of the tasks that gain most from one."""
        candidates = []
        for t in front:
            if t.blocked or len(t.runs) >= MAX_RUNS:
                continue
            points = [r.point for r in t.runs]
            if t.plan >= 0:
                a, p, b, _, _ = t.options[t.plan]
                points.append((t.start + a, 0.85 * p, t.start + b))
            elif not points:
                points.append((t.redo + 4, 0.7, 2 * t.redo + 4))
                t.where = -1
            t.points = points
            t.finish = earliest(points)
            t.cap = min([point[2] for point in points])
            candidates.append(t)
        for t in candidates:
            t.aim()
            t.present_cost = t.cost(t.finish)
        while idle:
            best = 0.0
            choice = None
            speed = self.speed[idle[0]]
            group = [w for w in idle if self.speed[w] == speed]
            usual = min(
                group, key=lambda w: self.price[w] + 2 * self.hazard[w] + 0.03 * len(self.holds[w])
            )
            for t in candidates:
                if len(t.runs) >= MAX_RUNS:
                    continue
                fetch = t.fetch
                w = usual
                for v in group:
                    if fetch[v] < fetch[w]:
                        w = v
                a = fetch[w] + t.length[w]
                if a >= t.cap:
                    continue
                a, p, b, _, dur = forecast(a, t.on_time, t.extra[w], self.hazard[w], t.redo)
                finish = earliest([*t.points, (a, p, b)])
                busy = dur if dur < finish else finish
                gain = t.present_cost - t.cost(finish) - LEAST_GAIN
                if t.runs:
                    gain -= self.spare[w] * busy
                else:
                    gain -= max(self.spare[w], FIRST_SHARE * self.rate[w]) * busy
                    gain -= self.crowding(t, w, busy)
                if gain <= 0 or gain / (busy + 2) <= 0.7 * best:
                    continue
                if t.where >= 0 and t.children:
                    if t.side is None:
                        t.side = self.sides(t)
                    win = p
                    for point in t.points:
                        if point[0] <= a:
                            win *= 1 - point[1]
                    gain += win * (t.side[t.where] - t.side[w])
                score = gain / (busy + 2)
                if score > best:
                    best = score
                    choice = (t, w, finish)
            if choice is None:
                idle = [w for w in idle if self.speed[w] != speed]
                continue
            t, w, finish = choice
            idle.remove(w)
            point = self.launch(t, w).point
            t.points.append(point)
            t.cap = min(t.cap, point[2])
            t.finish = finish
            for u in t.job.front:
                if u in candidates:
                    u.aim()
                    u.present_cost = u.cost(u.finish)

    def protect(self) -> None:
        """Saves the outputs whose risk is worth the price."""
        now = self.now
        for job in self.jobs.values():
            for t in job.tasks:
                out = t.out
                if out is None or out.saving or out.holder < 0:
                    continue
                w = out.holder
                hazard = self.hazard[w]
                if not hazard:
                    continue
                horizon = 0.0
                for c in t.children:
                    if c.out is not None:
                        continue
                    if c.runs:
                        need = INF
                        for r in c.runs:
                            x = r.point[0]
                            if r.worker != w:
                                fetching = max(0, r.fetched - now)
                                x = fetching + 0.3 * (x - fetching)
                            if x < need:
                                need = x
                        need += 0.2 * c.redo
                    elif c.ready:
                        need = (c.start if c.plan >= 0 else 3) + 0.75 * c.redo
                    else:
                        need = 1.15 * c.ready_at + 0.75 * c.redo + 0.5
                    if need > horizon:
                        horizon = need
                if horizon <= t.size:
                    continue
                loss = t.redo + 1.5
                for p in t.parents:
                    if not p.out.saving and p.out.holder in (w, -1):
                        loss += 0.7 * p.redo
                if len(t.children) > 1:
                    loss += 0.4 * max(c.redo for c in t.children)
                risk = hazard * (horizon - t.size)
                if risk / (1 + 0.5 * risk) * loss * SAVE_SCALE > self.save_price * t.size:
                    out.saving = True
                    self.actions.append(("save", out.number))
