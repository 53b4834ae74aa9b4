PUT = {"key": "a", "at": 1, "seq": 1, "op": "put", "data": {"city": "Oslo"}}


def test_open_row(solution):
    assert solution.build_history([PUT]) == [
        {"key": "a", "from": 1, "to": None, "data": {"city": "Oslo"}}
    ]


def test_delete(solution):
    (row,) = solution.build_history([{"key": "a", "at": 5, "seq": 2, "op": "delete"}, PUT])
    assert row["to"] == 5
