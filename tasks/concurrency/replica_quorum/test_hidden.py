from concurrent.futures import Future
from itertools import permutations

import pytest
from background_calls import background


def make(count):
    return [Future() for _ in range(count)]


@pytest.mark.parametrize("needed", [0, 3])
def test_bad_needed(solution, needed):
    a, b = make(2)
    with pytest.raises(ValueError):
        solution.quorum([a, b, a], needed)
    assert not a.done() and not b.done()


def test_repeats_are_one_replica(solution):
    a, b = make(2)
    read = solution.quorum(iter([a, a, b]), 2)
    a.set_result(None)
    assert not read.done()
    b.set_result(None)
    assert read.result(0) is None


def test_earliest_of_equal_answers(solution):
    futures = make(5)
    read = solution.quorum(futures, 2)
    for n, answer in (4, [2]), (3, [1.0]), (0, [1]):
        futures[n].set_result(answer)
    assert repr(read.result(0)) == "[1.0]"
    assert futures[1].cancelled() and futures[2].cancelled()


def test_finished_on_entry(solution):
    futures = make(4)
    for n in 3, 2, 1:
        futures[n].set_result(n)
    assert solution.quorum(futures, 1).result(0) == 1
    assert futures[0].cancelled()


def test_fails_as_soon_as_it_is_hopeless(solution):
    futures = make(7)
    futures[6].set_running_or_notify_cancel()
    read = solution.quorum(futures, 4)
    futures[3].set_exception(OSError("first"))
    futures[1].cancel()
    futures[2].set_result("a")
    futures[4].set_result("b")
    assert not read.done()
    futures[0].set_exception(KeyError("second"))
    futures[6].set_exception(OSError("late"))
    error = read.exception(0)
    assert isinstance(error, solution.NoQuorum)
    assert [e.args for e in error.errors] == [("first",), ("second",)]
    assert futures[5].cancelled()


def test_no_answer_at_all(solution):
    a, b = make(2)
    read = solution.quorum([a, b], 2)
    a.cancel()
    assert read.exception(0).errors == []


def test_holder_cancels(solution):
    a, b = make(2)
    a.set_running_or_notify_cancel()
    read = solution.quorum([a, b], 1)
    assert read.cancel() and b.cancelled()
    a.set_result(1)
    assert read.cancelled()


def test_callbacks_finish_other_replicas(solution):
    a, b, c = make(3)
    c.set_running_or_notify_cancel()
    b.add_done_callback(lambda _: c.set_result("late"))
    read = solution.quorum([a, b, c], 1)
    background(a.set_result, "early").result(5)
    assert (read.result(0), c.result(0)) == ("early", "late")


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("causes", [(0, 1), (0, 0)], ids=["chain", "fan"])
def test_order_of_failures_caused_by_callbacks(solution, order, causes):
    futures = make(3)
    failing = [futures[n] for n in order]
    for n, cause in enumerate(causes, 1):
        failing[cause].add_done_callback(lambda _, n=n: failing[n].set_exception(OSError(n)))
    read = solution.quorum(futures, 1)
    failing[0].set_exception(OSError(0))
    assert [error.args for error in read.exception(0).errors] == [(0,), (1,), (2,)]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_earliest_answer_in_a_chain_of_callbacks(solution, order):
    futures = make(3)
    first, second, third = (futures[n] for n in order)
    first.add_done_callback(lambda _: second.set_result(1.0))
    second.add_done_callback(lambda _: third.set_result(True))
    read = solution.quorum(futures, 3)
    first.set_result(1)
    assert repr(read.result(0)) == "1"
