import asyncio
import itertools

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st


async def settle(condition):
    """Turn the event loop until the condition holds, and then see that it goes on holding."""
    for _ in range(500):
        if condition():
            break
        await asyncio.sleep(0)
    for _ in range(8):
        await asyncio.sleep(0)
    return condition()


class Crawl:
    """Calls that end, and clean up after a cancellation, only when the test lets them."""

    def __init__(self, rng):
        self.rng, self.limit, self.size = rng, rng.choice([1, 2, 3, 5]), rng.randint(0, 9)
        self.taken, self.ended, self.running, self.cancels = 0, 0, {}, []
        self.failures, self.faults, self.broken = [], [], False

    def failure(self):
        kind = self.rng.choice([KeyError, TimeoutError, StopAsyncIteration, RuntimeError])
        self.failures.append(kind(len(self.failures)))
        return self.failures[-1]

    def items(self):
        for number in range(self.size):
            if self.failures or self.taken - self.ended >= self.limit:
                self.faults.append(f"item {number} was taken when its call could not start")
            if self.broken:
                raise self.failure()
            self.taken += 1
            yield number

    async def gate(self, number):
        self.running[number] = asyncio.get_running_loop().create_future()
        try:
            return await self.running[number]
        except asyncio.CancelledError:
            self.cancels.append(number)
            raise

    async def work(self, number):
        try:
            if await self.gate(number) == "fail":
                raise self.failure()
            return -number
        except asyncio.CancelledError:
            reaction = await self.gate(number)
            if reaction == "fail":
                raise OSError from None
            if reaction == "reraise":
                raise
        finally:
            del self.running[number]
            self.ended += 1

    def is_full(self):
        return len(self.running) == min(self.limit, self.size - self.ended) and not any(
            gate.done() for gate in self.running.values()
        )

    def let_end(self, *outcomes):
        numbers = self.rng.sample(sorted(self.running), len(self.running))
        for number, outcome in zip(numbers, outcomes, strict=False):
            self.running[number].set_result(outcome)

    def cause_a_stop(self, task):
        cause = self.rng.choice(["cancel", "call", "call", "iterable"])
        if cause == "cancel":
            task.cancel()
        elif cause == "iterable" and self.taken < self.size:
            self.broken = True
            self.let_end("succeed")
        else:
            self.let_end(*self.rng.choice([["fail"], ["fail", "fail"], ["fail", "succeed"]]))

    async def check_stopping(self, task):
        self.cause_a_stop(task)
        while True:
            assert await settle(lambda: set(self.running) <= set(self.cancels))
            if not self.running:
                break
            assert not task.done()
            self.let_end(self.rng.choice(["fail", "reraise", "swallow"]))
        assert await settle(task.done)
        assert len(self.cancels) == len(set(self.cancels))
        with pytest.raises(BaseException) as caught:
            await task
        first = self.failures[0] if self.failures else asyncio.CancelledError()
        assert caught.type is type(first)
        assert not self.failures or caught.value.args == first.args

    async def check(self, solution):
        task = asyncio.ensure_future(solution.bounded_map(self.work, self.items(), self.limit))
        while True:
            assert await settle(self.is_full)
            if not self.running:
                assert await task == [-number for number in range(self.size)]
                break
            if self.rng.random() < 0.3:
                await self.check_stopping(task)
                break
            self.let_end(*["succeed"] * self.rng.randint(1, 2))
        assert self.faults == []


def run(coroutine):
    async def guarded():
        async with asyncio.timeout(30):
            return await coroutine

    return asyncio.run(guarded())


async def same(item):
    return item


@settings(max_examples=40, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_any_order_of_events(solution, rng):
    run(Crawl(rng).check(solution))


@pytest.mark.parametrize("limit", [1, 2, 50])
def test_any_value_is_an_item(solution, limit):
    items = [None, 0, "", None, [], [], 0, False, 1, 1.0, True]
    own = list(items)
    assert repr(run(solution.bounded_map(same, own, limit))) == repr(items)
    assert own == items


def test_a_high_limit_is_reached_and_kept(solution):
    limit, taken = 257, []

    def delays():
        for number in range(limit + 3):
            taken.append(number)
            yield 3600

    async def main():
        task = asyncio.ensure_future(solution.bounded_map(asyncio.sleep, delays(), limit))
        # Each item may take a few turns of the event loop.
        for _ in range(10):
            await settle(lambda: len(taken) >= limit)
        task.cancel()
        await asyncio.wait([task])
        assert len(taken) == limit

    run(main())


def test_an_endless_iterable_ends_at_a_failure(solution):
    async def work(item):
        if item == 20:
            raise ExceptionGroup("the call's own", [KeyError(item)])

    with pytest.raises(ExceptionGroup) as caught:
        run(solution.bounded_map(work, itertools.count(), 3))
    assert caught.value.message == "the call's own"


@pytest.mark.parametrize("good_items", [0, 1, 3])
def test_the_iterable_fails_before_the_limit_is_reached(solution, good_items):
    running = set()

    def items():
        yield from range(good_items)
        raise KeyError("iterable")

    async def work(item):
        running.add(item)
        try:
            await asyncio.Event().wait()
        finally:
            running.remove(item)

    async def main():
        with pytest.raises(KeyError, match="iterable"):
            await solution.bounded_map(work, items(), 5)
        assert not running
        assert await settle(lambda: not running)

    run(main())


class FalsyError(Exception):
    def __len__(self):
        return 0


@pytest.mark.parametrize("source", ["call", "iterable"])
def test_a_falsy_exception_is_a_failure(solution, source):
    def items():
        yield from range(2)
        if source == "iterable":
            raise FalsyError

    async def work(item):
        if item == 1 and source == "call":
            raise FalsyError
        try:
            await asyncio.sleep(20)
        except asyncio.CancelledError:
            raise OSError from None
        finished.append(item)

    finished = []
    with pytest.raises(FalsyError):
        run(solution.bounded_map(work, items(), 3))
    assert finished == []


@pytest.mark.parametrize(("limit", "bad_item"), [(1, 0), (1, 2), (3, 0), (3, 2), (9, 3)])
def test_a_call_fails_before_it_returns_an_awaitable(solution, limit, bad_item):
    def work(item):
        if item == bad_item:
            raise KeyError(item)
        return same(item)

    with pytest.raises(KeyError) as caught:
        run(solution.bounded_map(work, range(4), limit))
    assert caught.value.args == (bad_item,)


def test_a_call_may_return_a_task(solution):
    def work(item):
        return asyncio.ensure_future(same(item))

    assert run(solution.bounded_map(work, range(4), 2)) == [0, 1, 2, 3]


@pytest.mark.parametrize("limit", [0, -1])
def test_a_bad_limit_is_refused_even_without_items(solution, limit):
    with pytest.raises(ValueError):
        run(solution.bounded_map(same, [], limit))


@pytest.mark.parametrize("cause", ["failure", "cancel"])
def test_a_call_may_clean_up_for_hours(solution, monkeypatch, cause):
    started, cleaned, hours = asyncio.Event(), [], []

    async def work(item):
        if item == "bad":
            await started.wait()
            raise KeyError
        try:
            started.set()
            await asyncio.Event().wait()
        finally:
            for _ in range(3):
                await asyncio.sleep(0.01)
                hours.append(3600)
            await asyncio.sleep(0.01)
            await settle(lambda: True)
            cleaned.append(item)

    async def main():
        loop = asyncio.get_running_loop()
        monkeypatch.setattr(loop, "time", lambda real=loop.time: real() + sum(hours))
        items = ["slow", "bad"] if cause == "failure" else ["slow"]
        task = asyncio.ensure_future(solution.bounded_map(work, items, 2))
        if cause == "cancel":
            await started.wait()
            task.cancel()
        with pytest.raises(KeyError if cause == "failure" else asyncio.CancelledError):
            await task
        assert cleaned == ["slow"]

    asyncio.run(main())
