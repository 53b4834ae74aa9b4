import contextlib
import threading

import pytest
from background_calls import background


def manual(solution):
    steps = []
    return solution.KeyedExecutor(lambda step: steps.append(step)), steps


def drain(steps):
    while steps:
        steps.pop(0)()


def test_keys_take_turns(solution):
    executor, steps = manual(solution)
    seen = []
    for name in "a1", "a2", "a3", "b1", "b2":
        executor.submit(name[0], lambda x: seen.append(x), name)
    assert (len(steps), seen, executor.active_keys()) == (2, [], {"a", "b"})
    drain(steps)
    assert seen == ["a1", "b1", "a2", "b2", "a3"]
    assert executor.active_keys() == set()


def test_keywords_belong_to_the_job(solution):
    executor = solution.KeyedExecutor(lambda step: step())
    future = executor.submit(None, lambda *a, **k: (a, k), 1, key=2, function=3)
    assert future.result(0) == ((1,), {"key": 2, "function": 3})


@pytest.mark.parametrize("kind", [ValueError, SystemExit])
def test_failure_goes_to_the_future(solution, kind):
    def fail():
        raise kind("no")

    executor, steps = manual(solution)
    first, second = executor.submit(1, fail), executor.submit(1, lambda: 2)
    with contextlib.suppress(SystemExit):
        drain(steps)
    assert isinstance(first.exception(0), kind)
    assert second.result(0) == 2


def test_cancellation(solution):
    executor, steps = manual(solution)
    seen = []
    futures = [
        executor.submit(1, lambda n: seen.append((n, futures[n].cancel())), n) for n in range(3)
    ]
    assert futures[0].cancel() and futures[2].cancel()
    drain(steps)
    assert seen == [(1, False)]
    assert executor.active_keys() == set()


def test_a_running_job_holds_only_its_key(solution):
    executor, steps = manual(solution)
    started, finish = threading.Event(), threading.Event()
    slow = executor.submit("a", lambda: started.set() or finish.wait(5))
    worker = background(steps.pop())
    assert started.wait(5)
    later, other = executor.submit("a", lambda: 1), executor.submit("b", lambda: 2)
    assert len(steps) == 1
    drain(steps)
    assert (other.result(0), later.done(), executor.active_keys()) == (2, False, {"a"})
    finish.set()
    worker.result(5)
    drain(steps)
    assert (slow.result(0), later.result(0)) == (True, 1)


def test_step_on_another_thread_before_spawn_returns(solution):
    seen, steps = [], []

    def spawn(step):
        if not seen:
            steps.append(step)
            return
        background(step).result(5)
        seen.append("returned")

    executor = solution.KeyedExecutor(spawn)
    executor.submit(1, lambda: seen.append("first"))
    executor.submit(1, lambda: seen.append("second"))
    drain(steps)
    assert seen == ["first", "second", "returned"]


def test_submit_from_a_done_callback(solution):
    executor, steps = manual(solution)
    later = []
    first = executor.submit(1, lambda: 1)
    first.add_done_callback(lambda _: later.append(executor.submit(1, lambda: 2)))
    background(drain, steps).result(5)
    assert later[0].result(0) == 2


def test_long_backlog_with_inline_spawn(solution):
    executor = solution.KeyedExecutor(lambda step: step())
    seen = []

    def note(n):
        seen.append(n)

    def fill():
        for n in range(520):
            executor.submit(1, note, n)
        seen.append("filled")

    executor.submit(1, fill).result(0)
    assert seen == ["filled", *range(520)]
    assert executor.active_keys() == set()


def test_close(solution):
    executor, steps = manual(solution)
    futures = [executor.submit(1, lambda: 7) for _ in range(2)]
    executor.close()
    with pytest.raises(RuntimeError):
        executor.submit(2, lambda: 7)
    assert executor.active_keys() == {1}
    drain(steps)
    assert [future.result(0) for future in futures] == [7, 7]
