def test_writer_waits_for_reader(solution):
    table = solution.LockTable()
    assert table.request("a", 1, "S")
    assert not table.request("b", 1, "X")
    assert table.finish("a") == {"b"}
    assert table.holders(1) == {"b": "X"}


def test_readers_share(solution):
    table = solution.LockTable()
    assert table.request("a", 1, "S") and table.request("b", 1, "S")
