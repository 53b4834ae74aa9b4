import pytest
from background_calls import background


def make(solution, **options):
    seen = []
    return solution.Resequencer(lambda *message: seen.append(message), **options), seen


def test_duplicates(solution):
    queue, seen = make(solution, first=-2)
    pushes = [(-3, "x"), (-1, None), (-1, "x"), (-2, ""), (-2, "x"), (-1, "x")]
    assert [queue.push(*message) for message in pushes] == [False, True, False, True, False, False]
    assert (seen, queue.gaps()) == ([(-2, ""), (-1, None)], [])


def test_giving_up(solution):
    queue, seen = make(solution)
    for n in 12, 5, 2, 7, 1, 8:
        queue.push(n, -n)
    assert queue.gaps() == [(0, 0), (3, 4), (6, 6), (9, 11)]
    queue.give_up(7)
    assert seen == [(n, -n) for n in (1, 2, 5, 7, 8)]
    queue.give_up(3)
    assert (queue.push(6, 0), queue.push(8, 0), queue.gaps()) == (False, False, [(9, 11)])
    queue.give_up(20)
    assert (queue.gaps(), queue.push(19, 0), queue.push(20, 0)) == ([], False, True)
    assert seen[5:] == [(12, -12), (20, 0)]


@pytest.mark.parametrize("other_thread", [False, True])
def test_calls_during_a_delivery(solution, other_thread):
    log = []

    def meanwhile():
        results = [queue.push(n, None) for n in (0, 1, 4, 8)]
        queue.give_up(6)
        return results, queue.push(3, None), queue.gaps()

    def deliver(number, payload):
        if number == 0:
            log.append(background(meanwhile).result(5) if other_thread else meanwhile())
        log.append(number)

    queue = solution.Resequencer(deliver)
    assert background(queue.push, 0, None).result(5) is True
    assert log == [([False, True, True, True], False, [(6, 7)]), 0, 1, 4]


def test_failures(solution):
    seen = []

    def deliver(number, payload):
        seen.append(number)
        if payload:
            raise OSError(payload)

    queue = solution.Resequencer(deliver)
    for message in (1, "first"), (2, "second"), (3, None):
        queue.push(*message)
    with pytest.raises(OSError, match="first"):
        queue.push(0, None)
    assert (queue.push(1, None), queue.push(4, None), seen) == (False, True, [0, 1, 2, 3, 4])
