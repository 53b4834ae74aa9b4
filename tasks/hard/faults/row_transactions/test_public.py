from solution import transfer


def run(rows, call, steps=800, timeouts=0):
    """The first `timeouts` swaps take effect at once, but time out."""
    reply = None
    try:
        for _ in range(steps):
            kind, key, *values = call.send(reply)
            reply = rows[key]
            if kind == "cas":
                reply = rows[key] == values[0]
                if reply:
                    rows[key] = values[1]
                if timeouts:
                    reply, timeouts = None, timeouts - 1
        call.send(reply)
    except StopIteration as stop:
        return stop.value
    return "stalled"


def test_moves_money():
    rows = {"a": 5, "b": 0}
    assert run(rows, transfer("t1", (("b", 2), ("a", -2)))) == (0, 5)
    assert rows == {"a": 3, "b": 2}


def test_refuses_an_overdraft():
    rows = {"a": 1, "b": 0}
    assert run(rows, transfer("t1", (("a", -2), ("b", 2)))) == (1, 0)
    assert rows == {"a": 1, "b": 0}


def test_a_timeout_does_not_repeat_the_transfer():
    rows = {"a": 5}
    assert run(rows, transfer("t1", (("a", 1),)), timeouts=1) == (5,)
    assert run(rows, transfer("t2", (("a", 0),))) == (6,)


def test_a_stalled_transfer_holds_nobody_up():
    rows = {"a": 5, "b": 0}
    stalled = transfer("t1", (("a", -2), ("b", 2)))
    run(rows, stalled, steps=4)
    assert run(rows, transfer("t2", (("a", 0), ("b", 0)))) in [(5, 0), (3, 2)]
