"""List scheduling by the shortest job, with speculation, saving and rollback."""

from typing import NamedTuple

# The speed, price and mean life of each worker, and the price of saving.
FARMS = {
    "builds": ([(2, 0.1, 1e9)] * 2 + [(1, 0.03, 1e9)] * 4 + [(2, 0.02, 120)] * 6, 0.3),
    "cheap": ([(1.5, 0.15, 1e9)] * 2 + [(3, 0.02, 40)] * 4 + [(1.5, 0.01, 80)] * 6, 0.2),
    "stragglers": ([(3, 0.12, 300)] * 3 + [(1.5, 0.03, 150)] * 5 + [(0.75, 0, 1e9)] * 4, 0.5),
}


class Tuning(NamedTuple):
    stretch: float = 1.3
    overrun: float = 1.5
    path_weight: float = 1.0
    thrift: float = 1.0
    risk: float = 1.0
    saving: float = 8.0
    backup_gain: float = 1.0


TUNINGS = {
    "builds": Tuning(),
    "cheap": Tuning(),
    "stragglers": Tuning(),
}


class Task:
    def __init__(self, job: int, number: int, work: int, size: int, parents: list["Task"]) -> None:
        self.job, self.number, self.work, self.size, self.parents = job, number, work, size, parents
        self.children: list[Task] = []
        self.result: Run | None = None
        self.running: list[Run] = []
        self.path = 0.0
        for parent in parents:
            parent.children.append(self)


class Worker:
    def __init__(self, number: int, speed: float, price: float, life: float) -> None:
        self.number, self.speed, self.price, self.life = number, speed, price, life
        self.run: Run | None = None
        self.up, self.born, self.free = True, 0, 0.0


class Run:
    def __init__(self, number: int, task: Task, worker: Worker, now: int, fetch: int) -> None:
        self.number, self.task, self.worker = number, task, worker
        self.start, self.length = now + fetch, task.work / worker.speed
        self.lost = self.saved = self.saving = False


class Driver:
    def __init__(self, profile: str) -> None:
        self.tuning, (workers, self.save_price) = TUNINGS[profile], FARMS[profile]
        self.workers = [Worker(number, *worker) for number, worker in enumerate(workers)]
        self.jobs: dict[int, list[Task]] = {}
        self.runs: list[Run] = []
        self.now = -1

    def tick(self, events: list[tuple]) -> list[tuple]:
        self.now += 1
        self.actions = []
        for name, *details in events:
            getattr(self, "_on_" + name)(*details)
        if any(event[0] in ("lost", "failed") for event in events):
            for tasks in self.jobs.values():
                self._recover(tasks)
        self._plan()
        return self.actions

    def _on_job(self, job: int, plan: list[tuple]) -> None:
        tasks = self.jobs[job] = []
        for work, size, parents in plan:
            tasks.append(Task(job, len(tasks), work, size, [tasks[n] for n in parents]))
        for task in reversed(tasks):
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
            self.actions.append(("kill", run.worker.number))
            self._release(run)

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
            self._forget(child)

    def _end(self, run: Run) -> float:
        if self.now < run.start + run.length:
            return run.start + run.length * self.tuning.stretch
        return self.now + run.length * self.tuning.overrun

    def _fetch(self, task: Task, worker: Worker) -> int:
        return sum(p.size for p in task.parents if p.result.worker is not worker or p.result.lost)

    def _plan(self) -> None:
        tuning, ready, late = self.tuning, [], []
        for worker in self.workers:
            worker.free = self._end(worker.run) if worker.run else self.now
        for tasks in self.jobs.values():
            left = sum(task.work for task in tasks if not task.result)
            for task in tasks:
                if not task.result and all(parent.result for parent in task.parents):
                    if len(task.running) < 2:
                        (late if task.running else ready).append((left - task.path * tuning.path_weight * 0.3, task))
                elif task.result and not task.result.saving:
                    task.result.saving = True
                    if task.work * tuning.saving / task.result.worker.life > self.save_price * task.size:
                        self.actions.append(("save", task.result.number))
        ready.sort(key=lambda pair: pair[0])
        late.sort(key=lambda pair: pair[0])
        for _, task in ready + late:
            workers = [worker for worker in self.workers if worker.up]
            if all(worker.run for worker in workers):
                break
            if any(p.result.lost and not p.result.saved for p in task.parents):
                continue

            def score(worker: Worker, task: Task = task) -> float:
                span = self._fetch(task, worker) + task.work / worker.speed * tuning.stretch
                return worker.free + span * (1 + worker.price * tuning.thrift + tuning.risk * span / worker.life)

            worker = min(workers, key=score)
            if task.running and score(worker) + tuning.backup_gain > self._end(task.running[0]):
                continue
            fetch = self._fetch(task, worker)
            worker.free += fetch + task.work / worker.speed * tuning.stretch
            if not worker.run:
                worker.run = Run(len(self.runs), task, worker, self.now, fetch)
                self.runs.append(worker.run)
                task.running.append(worker.run)
                inputs = [parent.result.number for parent in task.parents]
                self.actions.append(("run", worker.number, task.job, task.number, inputs))
