"""A spare worker uses the core of one whose check is waiting."""

import queue
import threading
import time

import execnet
import pytest

from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.run.hosts import serve_on
from pytest_codebench.run.pool import Pool, WorkerLost
from pytest_codebench.suite.discovery import load_task

# Only so that a test which fails does not hang.
PATIENCE = 60


class FakeWorker:
    def report_waiting(self, listener):
        self.tell = listener

    def abort(self):
        pass

    def close(self):
        pass


class Held:
    """A question that keeps its worker until it is let go."""

    def __init__(self, pool, task):
        self._workers = queue.SimpleQueue()
        self._go = threading.Event()
        self._future = pool.ask(task, self._hold)
        self.worker = self._workers.get(timeout=PATIENCE)

    def _hold(self, worker):
        self._workers.put(worker)
        self._go.wait(PATIENCE)

    def let_go(self):
        self._go.set()
        self._future.result(PATIENCE)


@pytest.fixture
def pool():
    made = Pool([FakeWorker], grade_batch=None)
    yield made
    made.close()


def test_a_spare_works_only_while_its_partner_waits(pool, make_task):
    task = make_task()
    first = Held(pool, task)
    first.worker.tell(True)
    assert pool.ask(task, lambda worker: worker).result(PATIENCE) is not first.worker

    first.worker.tell(False)
    later = pool.ask(task, lambda worker: worker)
    first.let_go()
    assert later.result(PATIENCE) is first.worker


def test_a_worker_goes_on_while_its_spare_waits(pool, make_task):
    task = make_task()
    first = Held(pool, task)
    first.worker.tell(True)
    second = Held(pool, task)
    first.let_go()
    second.worker.tell(True)
    assert pool.ask(task, lambda worker: worker).result(PATIENCE) is first.worker
    second.let_go()


def test_the_job_of_a_lost_spare_goes_back_to_its_partner(pool, make_task):
    task = make_task()
    first = Held(pool, task)
    was_lost = threading.Event()

    def question(worker):
        if worker is not first.worker:
            was_lost.set()
            raise WorkerLost("it ended")
        return "answered"

    first.worker.tell(True)
    future = pool.ask(task, question)
    assert was_lost.wait(PATIENCE)
    first.let_go()
    assert (future.result(PATIENCE), pool.warnings) == ("answered", [])


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_program_that_sleeps_holds_up_no_other(write_task, is_remote):
    limits = {"task.toml": "[limits]\nidle_seconds = 600"}
    hidden = "def test_it(solution): assert solution.f() == 1"
    task = load_task(write_task("def f(): return 1", hidden, limits))
    group = execnet.Group()
    with Engine(
        workers=[lambda: serve_on(group.makegateway("popen"))] if is_remote else 1
    ) as engine:
        asleep = engine.submit(Job(task, "import time\ntime.sleep(500)"))
        others = [engine.submit(Job(task, f"def f(): return +{number}")) for number in (1, 2)]
        assert [each.result(PATIENCE).attempt.outcome for each in others] == ["passed", "failed"]
        assert not asleep.done()
    group.terminate(10)


def test_one_job_after_another_stays_with_one_worker(make_task):
    pool = Pool([FakeWorker] * 3, grade_batch=None)
    tasks = [make_task(), make_task()]
    workers = set()
    for task in tasks * 3:
        # A worker may give its answer a moment before it is ready for more.
        while len(pool._asleep) < 3:
            time.sleep(0.001)
        workers.add(pool.ask(task, lambda worker: worker).result(PATIENCE))
    pool.close()
    assert len(workers) == 1


def test_the_jobs_that_a_worker_leaves_go_to_another(make_task):
    """Each worker is slow at its first job, until the other has got one too."""
    task, others = make_task(), make_task()
    both_have_one = threading.Barrier(2)

    def grade_first(worker, jobs):
        if jobs[0].task is task and jobs[0].answer != "0" and not hasattr(worker, "has_met"):
            worker.has_met = True
            both_have_one.wait(PATIENCE)
        yield jobs[0].answer

    pool = Pool([FakeWorker] * 2, grade_first)
    held = [Held(pool, others), Held(pool, others)]
    futures = [pool.submit(Job(task, str(number))) for number in range(3)]
    # With so much behind them, the three make one batch.
    futures += [pool.submit(Job(others, "other")) for _ in range(100)]
    for each in held:
        each.let_go()
    assert [each.result(PATIENCE) for each in futures] == ["0", "1", "2", *["other"] * 100]
    pool.close()


@pytest.mark.parametrize("is_remote", [False, True])
def test_slow_jobs_of_one_batch_each_get_their_own_grade(write_task, is_remote):
    task = load_task(
        write_task("def f(): return 1", "def test(solution): assert solution.f() == 1")
    )
    slow = "import time\nwhile time.process_time() < 0.6: pass\n"
    programs = [f"{slow * (n in (20, 21))}def f(): return {n % 2} # {n}" for n in range(60)]
    group = execnet.Group()
    with Engine(
        workers=[lambda: serve_on(group.makegateway("popen"))] if is_remote else 1
    ) as engine:
        futures = [engine.submit(Job(task, program)) for program in programs]
        outcomes = [each.result(PATIENCE).attempt.outcome for each in futures]
    group.terminate(10)
    assert outcomes == ["failed", "passed"] * 30
