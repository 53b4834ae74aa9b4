class Point:
    __slots__ = ("x", "tags")
    def __init__(self, x, tags):
        self.x, self.tags = x, tags

def test_counts(solution):
    assert solution.counts(["a B", "b c"]) == {"a": 1, "b": 2, "c": 1}
    assert not solution.counts([])

def test_moved(solution):
    p = Point(1, ["t"])
    q = solution.moved(p, 2)
    assert type(q) is Point and (p.x, q.x) == (1, 3)
    assert q.tags == ["t"] and q.tags is not p.tags
