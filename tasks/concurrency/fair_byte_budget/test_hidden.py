import pytest
from background_calls import background


def done(futures):
    return [future.done() for future in futures]


def test_order(solution):
    budget = solution.ByteBudget(10)
    futures = [budget.acquire(n) for n in (7, 4, 0, 2, 10)]
    assert done(futures) == [True, False, False, False, False]
    budget.release(0)
    budget.release(3)
    assert [future.result(0) for future in futures[:4]] == [7, 4, 0, 2]
    assert (futures[4].done(), budget.available()) == (False, 0)
    budget.release(10)
    assert futures[4].result(0) == 10


def test_cancelling_the_head_lets_others_through(solution):
    budget = solution.ByteBudget(10)
    first, big, bigger, small, gone, last = (budget.acquire(n) for n in (6, 8, 9, 3, 1, 1))
    assert not first.cancel()
    assert bigger.cancel() and gone.cancel()
    assert not small.done()
    assert big.cancel()
    assert done([small, last]) == [True, True]
    assert budget.available() == 0


@pytest.mark.parametrize(
    ("method", "amount"), [("acquire", -1), ("acquire", 11), ("release", -1), ("release", 5)]
)
def test_bad_amount(solution, method, amount):
    budget = solution.ByteBudget(10)
    budget.acquire(4)
    with pytest.raises(ValueError):
        getattr(budget, method)(amount)
    assert budget.acquire(6).done()
    assert budget.available() == 0


def test_callback_waits_for_another_thread(solution):
    budget, seen = solution.ByteBudget(1), []
    budget.acquire(1)
    second, third = budget.acquire(1), budget.acquire(1)
    second.add_done_callback(lambda _: seen.append(background(budget.release, 1).result(5)))
    budget.release(1)
    assert (seen, third.done()) == ([None], True)


def test_callback_cancels_and_acquires(solution):
    budget, later, cancelled = solution.ByteBudget(4), [], []
    budget.acquire(4)
    first, second, third = budget.acquire(1), budget.acquire(1), budget.acquire(2)

    def react(_):
        cancelled.append(second.cancel())
        later.append(budget.acquire(2))

    first.add_done_callback(react)
    background(budget.release, 4).result(5)
    assert (third.result(0), later[0].done()) == (2, False)
    assert budget.available() == int(cancelled[0])


def test_long_chain_drains(solution):
    budget, order = solution.ByteBudget(1), []
    budget.acquire(1)
    release = budget.release
    for n in range(350):
        budget.acquire(1).add_done_callback(lambda _, n=n: order.append(n) or release(1))
    background(release, 1).result(5)
    assert (order, budget.available()) == (list(range(350)), 1)
