"""The drive that reads files in a given order."""


def waiting_of(files, head, turn, order):
    """Check that the order holds each file once, and count the ticks that all readers wait."""
    order = list(order)
    assert sorted(order) == list(range(len(files)))
    tick = waiting = 0
    for index in order:
        start, end, readers = files[index]
        tick += abs(head - start) + (2 * turn if head > start else 0) + end - start
        head = end
        waiting += readers * tick
    return waiting


def spent(solution, *arguments):
    return waiting_of(*arguments, solution.read_order(*arguments))


def test_all_to_the_right(solution):
    assert spent(solution, ((2, 4, 1), (6, 9, 2)), 0, 5) == 4 + 2 * 9


def test_a_popular_file_first(solution):
    assert spent(solution, ((0, 10, 1), (20, 22, 9)), 30, 1) == 174


def test_slow_reversals(solution):
    assert spent(solution, ((0, 10, 1), (20, 22, 9)), 30, 1000) == 2040 + 9 * 2052
