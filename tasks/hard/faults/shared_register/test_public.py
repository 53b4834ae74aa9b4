from solution import read, write

ZERO, A, B = (0,) * 6, (1, 2, 3, 4, 5, 6), (15, 14, 13, 12, 11, 10)


def run(cells, call, steps=80):
    reply = None
    try:
        for _ in range(steps):
            kind, address, *content = call.send(reply)
            reply = cells[address] if kind == "load" else None
            if kind == "store":
                cells[address] = content[0]
        call.send(reply)
    except StopIteration as stop:
        return stop.value
    return "dropped"


def test_begins_as_zeros():
    assert run([0] * 90, read(0)) == ZERO


def test_the_last_write_wins():
    cells = [0] * 90
    run(cells, write(1, A))
    assert run(cells, read(0)) == A
    run(cells, write(0, B))
    assert run(cells, read(1)) == B


def test_a_writer_restarts():
    cells = [0] * 90
    run(cells, write(0, A), steps=9)
    assert run(cells, read(0)) in (ZERO, A)
    run(cells, write(0, B))
    assert run(cells, read(0)) == B
