import pytest


@pytest.fixture
def table(solution):
    return solution.LockTable()


def ask(table, script):
    return [table.request(*word) for word in script.split()]


def test_queue_is_fair(table):
    assert ask(table, "a1S b1X c1S d1S e1X f1S a1S") == [True] + [False] * 5 + [True]
    assert [table.finish(txn) for txn in "zabcde"] == [
        set(),
        {"b"},
        {"c", "d"},
        set(),
        {"e"},
        {"f"},
    ]


def test_asking_for_less(table):
    assert ask(table, "a1X b1S a1S a1X") == [True, False, True, True]
    table.holders("1").clear()
    assert (table.holders("1"), table.holders("9")) == ({"a": "X"}, {})


def test_finishing_a_waiter(table):
    ask(table, "a1S b2X b3X b1X c1S d2S e3X")
    assert table.finish("b") == {"c", "d", "e"}
    assert table.holders("1") == {"a": "S", "c": "S"}
    assert ask(table, "b4X c4S") == [True, False]
    table.finish("d")
    assert (table.holders("2"), ask(table, "f2X")) == ({}, [True])


def test_sole_reader_upgrades_past_the_queue(table):
    assert ask(table, "a1S b1X a1X") == [True, False, True]
    assert table.holders("1") == {"a": "X"}


def test_upgrades(solution, table):
    assert ask(table, "a1S b1S c1X a1X") == [True, True, False, False]
    with pytest.raises(solution.Deadlock):
        ask(table, "b1X")
    assert table.holders("1") == {"a": "S", "b": "S"}
    assert ask(table, "b2X") == [True]
    assert [table.finish("b"), table.finish("a")] == [{"a"}, {"c"}]


def test_deadlock_through_a_queue(solution, table):
    ask(table, "a1S c2X b1X c1S")
    with pytest.raises(solution.Deadlock):
        ask(table, "a2S")
    assert table.finish("c") == set()


def test_two_paths_to_one_holder_are_no_cycle(table):
    assert ask(table, "a1S b1S c2X a2S b2S d1X") == [True] * 3 + [False] * 3


def test_misuse(table):
    ask(table, "a1X b2S b1X")
    for script, error in ("b2S", RuntimeError), ("b3S", RuntimeError), ("b3s", ValueError):
        with pytest.raises(error):
            ask(table, script)
    assert (table.holders("3"), table.finish("a")) == ({}, {"b"})


def test_falsy_names(table):
    assert table.request(None, 0, "X") and not table.request(0, 0, "S")
    assert table.finish(None) == {0}


def test_long_cycle(solution, table):
    request = table.request
    assert request(0, 0, "X")
    for n in range(1, 1050):
        request(n, n, "X")
        assert not request(n - 1, n, "X")
    with pytest.raises(solution.Deadlock):
        request(1049, 0, "S")
