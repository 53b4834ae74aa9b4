def test_waits_for_room(solution):
    budget = solution.ByteBudget(10)
    assert budget.acquire(8).result(0) == 8
    second = budget.acquire(5)
    assert not second.done()
    budget.release(8)
    assert (second.result(0), budget.available()) == (5, 5)


def test_small_requests_do_not_jump_the_queue(solution):
    budget = solution.ByteBudget(10)
    budget.acquire(8)
    budget.acquire(5)
    assert not budget.acquire(1).done()
