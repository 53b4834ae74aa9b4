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
