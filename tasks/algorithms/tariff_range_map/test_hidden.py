import pytest


@pytest.fixture
def table(solution):
    table = solution.RangeMap()
    table.assign(6, 9, ["b"])
    table.assign(0, 4, None)
    return table


BEFORE = [(0, 4, None), (6, 9, ["b"])]


def test_lookup(table):
    assert [table[key] for key in (0, 3, 6, 8)] == [None, None, ["b"], ["b"]]
    for key in (-1, 4, 9):
        with pytest.raises(KeyError) as caught:
            table[key]
        assert caught.value.args == (key,)


@pytest.mark.parametrize(("start", "stop"), [(2, 2), (5, 5), (8, 1)])
def test_empty_ranges_do_nothing(table, start, stop):
    table.assign(start, stop, "x")
    table.shift(start, stop, 1)
    assert table.erase(start, stop) == 0
    assert table.runs() == BEFORE


def test_equal_neighbours_merge(table):
    table.assign(9, 12, ["b"])
    table.assign(3, 6, ["b"])
    assert table.runs() == [(0, 3, None), (3, 12, ["b"])]


def test_erase_counts_keys(table):
    assert table.erase(2, 7) == 3
    assert table.runs() == [(0, 2, None), (7, 9, ["b"])]


@pytest.mark.parametrize(
    ("move", "after"),
    [
        ((0, 9, 0), BEFORE),
        ((0, 9, 3), [(3, 7, None), (9, 12, ["b"])]),
        ((6, 8, -5), [(0, 1, None), (1, 3, ["b"]), (3, 4, None), (8, 9, ["b"])]),
        ((3, 6, 3), [(0, 3, None), (6, 7, None), (7, 9, ["b"])]),
    ],
)
def test_shift(table, move, after):
    table.shift(*move)
    assert table.runs() == after


def test_nothing_is_shared(solution, table):
    table.runs().clear()
    assert table.runs() == BEFORE
    assert solution.RangeMap().runs() == []


def test_wide_ranges(table):
    table.assign(-(10**20), 10**20, "x")
    table.shift(0, 10**20, 1)
    assert table.erase(-(10**30), 10**30) == 2 * 10**20
