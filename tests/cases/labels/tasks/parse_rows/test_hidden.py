import logging

def test_values(solution):
    assert solution.parse_ints(["1", "x", " 3"]) == [1, 3]

def test_logs(solution, caplog):
    solution.parse_ints(["a", "2", "b"])
    assert [r.getMessage() for r in caplog.records] == ["bad line 1", "bad line 3"]
    assert [r.name for r in caplog.records] == ["rows", "rows"]

def test_root_level(solution):
    root = logging.getLogger()
    before = root.level
    root.setLevel(25)
    try:
        solution.parse_ints(["z"])
        assert root.level == 25
    finally:
        root.setLevel(before)
