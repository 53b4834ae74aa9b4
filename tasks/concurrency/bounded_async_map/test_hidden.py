import asyncio

import pytest


def run(coroutine):
    async def guarded():
        async with asyncio.timeout(5):
            return await coroutine

    return asyncio.run(guarded())


async def same(item):
    return item


@pytest.mark.parametrize("limit", [0, -1])
def test_bad_limit(solution, limit):
    with pytest.raises(ValueError):
        run(solution.bounded_map(same, [], limit))


@pytest.mark.parametrize("limit", [1, 3, 9])
def test_any_value_is_a_result(solution, limit):
    results = run(solution.bounded_map(same, [None, KeyError("x"), 0], limit))
    assert results[::2] == [None, 0] and isinstance(results[1], KeyError)
    assert run(solution.bounded_map(same, [], limit)) == []


def test_window_slides_and_items_are_taken_late(solution):
    last, ended, open_when_taken = asyncio.Event(), [], []

    def items():
        for n in range(6):
            open_when_taken.append(n - len(ended))
            yield n

    async def work(n):
        if n == 0:
            await last.wait()
        if n == 5:
            last.set()
        ended.append(n)
        return -n

    assert run(solution.bounded_map(work, items(), 2)) == [0, -1, -2, -3, -4, -5]
    assert max(open_when_taken) == 1


@pytest.mark.parametrize("reaction", ["reraise", "swallow", "fail"])
@pytest.mark.parametrize("cause", ["call", "cancel"])
def test_stopping(solution, cause, reaction):
    taken, cleaned, everyone = [], [], asyncio.Barrier(3)

    def items():
        for n in range(50):
            taken.append(n)
            yield n

    async def work(n):
        if cause == "call" and n == 2:
            await everyone.wait()
            raise KeyError("first")
        if n > 2:
            return
        try:
            await everyone.wait()
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            for _ in range(5 + 5 * n):
                await asyncio.sleep(0)
            cleaned.append(n)
            if reaction == "reraise":
                raise
            if reaction == "fail":
                raise OSError from None

    async def main():
        task = asyncio.ensure_future(
            solution.bounded_map(work, items(), 3 if cause == "call" else 2)
        )
        if cause == "cancel":
            await everyone.wait()
            task.cancel()
        with pytest.raises(KeyError if cause == "call" else asyncio.CancelledError):
            await task
        assert sorted(cleaned) == [0, 1]

    run(main())
    assert taken == ([0, 1, 2] if cause == "call" else [0, 1])


def test_iterable_fails(solution):
    started, cleaned = asyncio.Event(), []

    def items():
        yield "slow"
        yield "quick"
        raise OSError("disk")

    async def work(item):
        if item == "quick":
            return await started.wait()
        try:
            started.set()
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            cleaned.append(item)

    async def main():
        with pytest.raises(OSError, match="disk"):
            await solution.bounded_map(work, items(), 2)
        assert cleaned == ["slow"]

    run(main())


def test_last_call_fails(solution):
    async def fetch(n):
        if n == 0:
            raise KeyError(n)

    with pytest.raises(KeyError):
        run(solution.bounded_map(fetch, [1, 0], 5))
