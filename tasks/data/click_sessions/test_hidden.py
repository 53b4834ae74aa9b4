import pytest


@pytest.mark.parametrize(
    ("times", "sessions"),
    [
        ([], []),
        ([0, 20, 10], [(0, 20, 3)]),
        ([0, 21, 10], [(0, 10, 2), (21, 21, 1)]),
        ([0, 9, 4, 4], [(0, 9, 4)]),
        ([-500, -489], [(-500, -500, 1), (-489, -489, 1)]),
    ],
)
def test_grouping(solution, times, sessions):
    stream = solution.Sessionizer(10, 100)
    assert not any(stream.add("a", time) for time in times)
    assert stream.flush() == [("a", *session) for session in sessions]


def test_reported_at_the_first_safe_moment(solution):
    stream = solution.Sessionizer(10, 5)
    for click in [("c", 3), ("b", 2), ("b", 3), ("a", 3), ("a", 0), ("z", 2), ("y", 17)]:
        assert stream.add(*click) == []
    assert stream.add("y", 18) == [("z", 2, 2, 1)]
    assert stream.add("y", 19) == [("a", 0, 3, 2), ("b", 2, 3, 2), ("c", 3, 3, 1)]
    assert stream.flush() == [("y", 17, 19, 3)]


def test_late_clicks_and_flush(solution):
    stream = solution.Sessionizer(10, 5)
    for click in [("a", 20), ("a", 14), ("b", 15)]:
        assert stream.add(*click) == []
    assert stream.flush() == [("b", 15, 15, 1), ("a", 20, 20, 1)]
    assert [stream.add("a", 14), stream.add("a", 21)] == [[], []]
    assert (stream.dropped, stream.flush()) == (2, [("a", 21, 21, 1)])


def test_ties_go_by_user(solution):
    stream = solution.Sessionizer(10, 5)
    for click in [("b", 0), ("b", 3), ("a", 3)]:
        stream.add(*click)
    assert stream.flush() == [("a", 3, 3, 1), ("b", 0, 3, 2)]
