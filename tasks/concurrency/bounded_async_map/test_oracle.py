import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st


def run(coroutine):
    async def guarded():
        async with asyncio.timeout(5):
            return await coroutine

    return asyncio.run(guarded())


@settings(max_examples=25, deadline=None)
@given(delays=st.lists(st.integers(0, 4), max_size=6), limit=st.integers(1, 4))
def test_order_and_limit_under_any_timing(solution, delays, limit):
    active, started = set(), []

    async def work(n):
        active.add(n)
        started.append(n)
        assert len(active) <= limit
        for _ in range(delays[n]):
            await asyncio.sleep(0)
        active.remove(n)
        return str(n)

    numbers = list(range(len(delays)))
    assert run(solution.bounded_map(work, numbers, limit)) == [str(n) for n in numbers]
    assert sorted(started) == numbers
