"""Serves the shortest job first, and prices each placement by its harm to the job's critical path.

Idle workers back up critical runs. A lost output is made again, with all that was made from it.
"""

import math
from typing import NamedTuple

# The speed, price and mean life of each worker, and the price of saving.
FARMS = {
    "builds": ([(2, 0.1, 1e9)] * 2 + [(1, 0.03, 1e9)] * 4 + [(2, 0.02, 120)] * 6, 0.3),
    "cheap": ([(1.5, 0.15, 1e9)] * 2 + [(3, 0.02, 40)] * 4 + [(1.5, 0.01, 80)] * 6, 0.2),
    "stragglers": ([(3, 0.12, 300)] * 3 + [(1.5, 0.03, 150)] * 5 + [(0.75, 0, 1e9)] * 4, 0.5),
}


# For each of the three sorts of worker.
BySort = tuple[float, float, float]


class Tuning(NamedTuple):
    stretch: float = 1.2
    overrun: float = 1.0
    long_overrun: float = 2.5
    pace: float = 0.7
    transfer: float = 0.5
    path_weight: float = 0.3
    urgency: float = 0.5
    haste: float = 0.3
    rent: BySort = (0.1, 0.1, 0.1)
    load_rent: BySort = (0.03, 0.03, 0.03)
    risk: float = 1.0
    ageing: float = 1.0
    waiting: float = 0.3
    affinity: float = 0.5
    onward: float = 0.5
    saving: float = 8.0
    backup_gain: float = 0.5
    backup_rent: float = 1.5
    insurance: float = 0.25
    insurance_risk: float = 1.0
    eviction: float = 3.0
    sunk: float = 1.0
    spare_eviction: float = 1.0
    hopeless: float = 2.0


TUNINGS = {
    "builds": Tuning(
        stretch=1.17,
        overrun=0.547,
        long_overrun=3.84,
        pace=1.14,
        transfer=0.514,
        path_weight=0.362,
        urgency=0.833,
        haste=0.472,
        rent=(0.125, 0.0273, 0.162),
        load_rent=(0.0397, 0.0137, 0.039),
        risk=0.372,
        ageing=0.384,
        waiting=0.303,
        affinity=1.54,
        onward=0.301,
        saving=7.03,
        backup_gain=0.437,
        backup_rent=1.13,
        insurance=0.971,
        insurance_risk=0.457,
        eviction=9.72,
        sunk=0.933,
        spare_eviction=2.2,
        hopeless=3.98,
    ),
    "cheap": Tuning(
        stretch=0.912,
        overrun=0.912,
        long_overrun=6.08,
        pace=0.495,
        transfer=1.02,
        path_weight=0.196,
        urgency=0.363,
        haste=0.41,
        rent=(0.0933, 0.0294, 0.067),
        load_rent=(0.0276, 0.0357, 0.0134),
        risk=0.475,
        ageing=0.849,
        waiting=0.3,
        affinity=1.04,
        onward=0.17,
        saving=9.26,
        backup_gain=0.431,
        backup_rent=0.387,
        insurance=0.49,
        insurance_risk=0.807,
        eviction=5.36,
        sunk=1.7,
        spare_eviction=1.36,
        hopeless=2.37,
    ),
    "stragglers": Tuning(
        stretch=1.0,
        overrun=1.89,
        long_overrun=3.35,
        pace=1.64,
        transfer=0.573,
        path_weight=0.296,
        urgency=0.94,
        haste=0.4,
        rent=(0.237, 0.0664, 0.242),
        load_rent=(0.0298, 0.0168, 0.0375),
        risk=0.545,
        ageing=0.351,
        waiting=0.224,
        affinity=1.55,
        onward=0.261,
        saving=4.7,
        backup_gain=0.387,
        backup_rent=1.45,
        insurance=1.24,
        insurance_risk=0.572,
        eviction=2.98,
        sunk=1.86,
        spare_eviction=2.03,
        hopeless=2.28,
    ),
}


class Task:
    def __init__(self, job: int, number: int, work: int, size: int, parents: list["Task"]) -> None:
        self.job, self.number, self.work, self.size, self.parents = job, number, work, size, parents
        self.children: list[Task] = []
        self.result: Run | None = None
        self.running: list[Run] = []
        self.path = self.span = self.due = self.deadline = self.rank = 0.0
        for parent in parents:
            parent.children.append(self)


class Worker:
    def __init__(self, number: int, speed: float, price: float, life: float) -> None:
        self.number, self.speed, self.price, self.life = number, speed, price, life
        self.run: Run | None = None
        self.up, self.born, self.free = True, 0, 0.0
        self.sort, self.rent, self.hazard = 0, 0.0, 0.0


class Run:
    def __init__(self, number: int, task: Task, worker: Worker, now: int, fetch: int) -> None:
        self.number, self.task, self.worker = number, task, worker
        self.start, self.length = now + fetch, task.work / worker.speed
        self.began = now
        self.lost = self.saved = self.saving = False


class Driver:
    def __init__(self, profile: str) -> None:
        self.tuning, (workers, self.save_price) = TUNINGS[profile], FARMS[profile]
        self.workers = [Worker(number, *worker) for number, worker in enumerate(workers)]
        sorts = list(dict.fromkeys(workers))
        for worker in self.workers:
            worker.sort = sorts.index(workers[worker.number])
        self.fastest = max(worker.speed for worker in self.workers)
        self.jobs: dict[int, list[Task]] = {}
        self.runs: list[Run] = []
        self.now = -1

    def tick(self, events: list[tuple]) -> list[tuple]:
        self.now += 1
        self.actions = []
        for name, *details in events:
            getattr(self, "_on_" + name)(*details)
        for tasks in self.jobs.values():
            self._recover(tasks)
        self._plan()
        return self.actions

    def _on_job(self, job: int, plan: list[tuple]) -> None:
        tasks = self.jobs[job] = []
        for work, size, parents in plan:
            tasks.append(Task(job, len(tasks), work, size, [tasks[n] for n in parents]))
        for task in reversed(tasks):
            sizes = [parent.size for parent in task.parents]
            task.span = (
                task.work * self.tuning.pace
                + (sum(sizes) - max(sizes, default=0)) * self.tuning.transfer
            )
            task.path = task.work + max([child.path for child in task.children], default=0)

    def _on_done(self, number: int) -> None:
        run = self.runs[number]
        task = run.task
        if run not in task.running:
            return
        self._release(run)
        task.result = run
        self._stop(task)
        if not task.children:
            del self.jobs[task.job]

    def _on_failed(self, number: int) -> None:
        run = self.runs[number]
        if run in run.task.running:
            self._release(run)

    def _on_saved(self, number: int) -> None:
        self.runs[number].saved = True

    def _on_lost(self, number: int) -> None:
        worker = self.workers[number]
        worker.up = False
        if worker.run:
            self._release(worker.run)
        for tasks in self.jobs.values():
            for task in tasks:
                if task.result and task.result.worker is worker:
                    task.result.lost = True

    def _on_back(self, number: int) -> None:
        self.workers[number].up, self.workers[number].born = True, self.now

    def _release(self, run: Run) -> None:
        run.worker.run = None
        run.task.running.remove(run)

    def _stop(self, task: Task) -> None:
        for run in list(task.running):
            self._kill(run)

    def _recover(self, tasks: list[Task]) -> None:
        """Forgets each lost result that is still needed, and all that was made from it."""
        while needed := [
            task
            for task in tasks
            if task.result
            and task.result.lost
            and not task.result.saved
            and any(not child.result and not self._fed(child) for child in task.children)
        ]:
            self._forget(needed[0])

    def _fed(self, task: Task) -> bool:
        return any(run.start <= self.now - 3 for run in task.running)

    def _forget(self, task: Task) -> None:
        task.result = None
        for child in task.children:
            self._stop(child)

    def _end(self, run: Run) -> float:
        """A run that is late once is probably twice as slow, and one late twice is far slower."""
        tuning, spent = self.tuning, self.now - run.start
        if spent < run.length:
            return run.start + math.ceil(run.length) + run.length * (tuning.stretch - 1)
        if spent < 2 * run.length:
            return run.start + run.length * (2 + tuning.overrun)
        return self.now + run.length * tuning.long_overrun + max(0, spent - 10 * run.length)

    def _fetch(self, task: Task, worker: Worker) -> int:
        ticks = 0
        for parent in task.parents:
            if parent.result.worker is not worker or parent.result.lost:
                ticks += parent.size
        return ticks

    def _forecast(self, tasks: list[Task]) -> None:
        """Estimates when each task will end, and how late it may end without delaying its job."""
        tuning = self.tuning
        left = sum(task.work for task in tasks if not task.result)
        for task in tasks:
            if task.result:
                task.due = self.now
            elif task.running:
                task.due = min(self._end(run) for run in task.running)
            else:
                task.due = max([p.due for p in task.parents], default=self.now) + task.span
        for task in reversed(tasks):
            if task.result:
                continue
            task.deadline = min([c.deadline - c.span for c in task.children], default=task.due)
            task.rank = (
                left - task.path * tuning.path_weight + (task.deadline - task.due) * tuning.urgency
            )

    def _consider_saving(self, task: Task) -> None:
        run = task.result
        if run.lost or run.saving:
            return
        waits = [c.due - self.now for c in task.children if not c.result and not c.running]
        if waits:
            exposure = max(0, max(waits) - task.size) * run.worker.hazard
            if (task.work + 6) * exposure * self.tuning.saving > 8 * self.save_price * task.size:
                run.saving = True
                self.actions.append(("save", run.number))

    def _plan(self) -> None:
        tuning, ready, started = self.tuning, [], []
        workers = [worker for worker in self.workers if worker.up]
        for worker in workers:
            worker.free = self._end(worker.run) if worker.run else self.now
            worker.rent = (
                worker.price
                + tuning.rent[worker.sort]
                + tuning.load_rent[worker.sort] * len(self.jobs)
            )
            worker.hazard = (
                0.3 + tuning.ageing * ((self.now - worker.born) / worker.life) ** 2
            ) / worker.life
        for tasks in self.jobs.values():
            self._forecast(tasks)
            for task in tasks:
                if task.result:
                    self._consider_saving(task)
                elif all(p.result and (p.result.saved or not p.result.lost) for p in task.parents):
                    (started if task.running else ready).append(task)
        if workers:
            for task in sorted(ready, key=lambda task: task.rank):
                self._place(task, workers)
            for task in sorted(started + ready, key=lambda task: task.rank):
                if task.running:
                    self._back_up(task, [worker for worker in workers if not worker.run])

    def _span(self, task: Task, worker: Worker) -> float:
        length = task.work / worker.speed
        return self._fetch(task, worker) + math.ceil(length) + length * (self.tuning.stretch - 1)

    def _harm(self, task: Task, end: float) -> float:
        return max(end, task.deadline) + self.tuning.haste * end

    def _aftermath(self, task: Task, worker: Worker, span: float) -> float:
        """What it costs later that the output will lie on this worker."""
        tuning = self.tuning
        cost = tuning.risk * worker.hazard * span * (span + 6)
        for child in task.children:
            slower = child.work * (1 / worker.speed - 1 / self.fastest)
            cost += tuning.onward * min(task.size, slower)
            for other in child.parents:
                run = other.result or (other.running and other.running[0])
                if run and other is not task and run.worker is worker:
                    cost -= tuning.affinity * min(task.size, other.size)
        return cost

    def _eviction(self, task: Task, run: Run) -> float:
        tuning = self.tuning
        if len(run.task.running) > 1:
            return tuning.spare_eviction * (0.3 if self._end(run) > run.task.due else 2)
        if run.task.rank <= task.rank or run.task.job == task.job:
            return math.inf
        spent = self.now - run.began if self.now < run.start + run.length else 0
        return tuning.eviction + tuning.sunk * spent if run.began < self.now else math.inf

    def _place(self, task: Task, workers: list[Worker]) -> None:
        options = []
        for worker in workers:
            span = self._span(task, worker)
            cost = span * worker.rent + self._aftermath(task, worker, span)
            wait = (worker.free - self.now) * self.tuning.waiting
            options.append(
                (cost + wait + self._harm(task, worker.free + span), worker.number, False)
            )
            if worker.run:
                cost += self._eviction(task, worker.run)
                options.append((cost + self._harm(task, self.now + span), worker.number, True))
        _, number, evicts = min(options)
        worker = self.workers[number]
        if evicts:
            self._kill(worker.run)
        if worker.run:
            worker.free += self._span(task, worker)
        else:
            self._start(task, worker)

    def _back_up(self, task: Task, idle: list[Worker]) -> None:
        tuning, best, choice = self.tuning, self.tuning.backup_gain, None
        first = min(task.running, key=self._end)
        due = self._end(first)
        for run in list(task.running):
            if self._end(run) > due + tuning.hopeless * run.length:
                self._kill(run)
        overdue = self.now >= first.start + first.length
        doubt = tuning.insurance * first.length + tuning.insurance_risk * first.worker.hazard * (
            due - self.now
        ) * (first.length + 6)
        if overdue and self.now + self._span(task, first.worker) + best < due:
            idle = [*idle, first.worker]
        expected, feared = self._harm(task, due), self._harm(task, due + first.length * 2)
        doubt /= first.length * 2 * len(task.running) ** 3
        for worker in idle if len(task.running) < 3 else ():
            span = self._span(task, worker)
            harm = self._harm(task, self.now + span)
            if harm < expected:
                gain = expected - harm + doubt * (feared - expected)
            elif harm < feared:
                gain = doubt * (feared - harm)
            else:
                continue
            gain -= (
                span * worker.rent * tuning.backup_rent
                if worker is not first.worker
                else first.length * 0.5
            )
            if gain > best:
                best, choice = gain, worker
        if choice:
            if choice.run:
                self._kill(choice.run)
            self._start(task, choice)

    def _kill(self, run: Run) -> None:
        self.actions.append(("kill", run.worker.number))
        self._release(run)
        run.worker.free = self.now

    def _start(self, task: Task, worker: Worker) -> None:
        worker.run = Run(len(self.runs), task, worker, self.now, self._fetch(task, worker))
        worker.free = self._end(worker.run)
        self.runs.append(worker.run)
        task.running.append(worker.run)
        inputs = [parent.result.number for parent in task.parents]
        self.actions.append(("run", worker.number, task.job, task.number, inputs))
