import asyncio


async def double(n):
    return n * 2


def test_results_in_order(solution):
    assert asyncio.run(solution.bounded_map(double, [3, 1, 2], 2)) == [6, 2, 4]


def test_no_items(solution):
    assert asyncio.run(solution.bounded_map(double, [], 2)) == []
