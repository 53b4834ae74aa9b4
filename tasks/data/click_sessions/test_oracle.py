from hypothesis import given, settings
from hypothesis import strategies as st

USERS = ["a", "A", "b", "B", "", " a", "a ", "ab", "é", "e\u0301", "10", "9", "😀"]


@settings(max_examples=40)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_after_every_call(solution, reference, rng):
    gap, lateness = rng.choice([0, 1, 2, 5]), rng.choice([0, 1, 3, 12, 30])
    ours, theirs = reference.Sessionizer(gap, lateness), solution.Sessionizer(gap, lateness)
    bystander = solution.Sessionizer(gap=gap, lateness=lateness)
    users = rng.sample(USERS, rng.choice([1, 2, 3, 13]))
    now = rng.choice([-20, -3, 0, lateness, 2**62, -(2**70)])
    history = [(gap, lateness)]
    for _ in range(70):
        now += rng.choice([0, 0, 1, 1, gap, gap + 1]) + 40 * (rng.random() < 0.03)
        if rng.random() < 0.04:
            history.append("flush")
            expected, actual = ours.flush(), theirs.flush()
        else:
            click = rng.choice(users), now - rng.randint(0, lateness + 2)
            history.append(click)
            expected, actual = ours.add(*click), theirs.add(*click)
        assert actual == expected, history
        # The caller owns the list.
        actual.append("kept by the caller")
        if rng.random() < 0.2:
            assert theirs.dropped == ours.dropped, history
    assert (theirs.flush(), theirs.flush(), theirs.dropped) == (ours.flush(), [], ours.dropped)
    assert (bystander.flush(), bystander.dropped) == ([], 0)


def test_a_watermark_at_zero(solution):
    for lateness in 0, 2:
        stream = solution.Sessionizer(1, lateness)
        assert stream.add("a", lateness) == stream.add("a", -1) == stream.add("a", -1) == []
        assert (stream.dropped, stream.flush()) == (2, [("a", lateness, lateness, 1)])


def test_many_open_sessions(solution):
    stream = solution.Sessionizer(1, 10**6)
    for n in range(150):
        assert stream.add("a", 3 * n) == stream.add(f"u{n:03}", 500) == []
    assert stream.add("a", 1) == []
    assert stream.add("z", 10**7) == [
        ("a", 0, 1, 2),
        *(("a", 3 * n, 3 * n, 1) for n in range(1, 150)),
        *((f"u{n:03}", 500, 500, 1) for n in range(150)),
    ]


def test_users_are_compared_whole_and_by_code_point(solution):
    users = ["é", "e\u0301", "\ue000", "\uff21", "\U00020000", "a", "a\n", "a\0"]
    users += ["u" * 100_000 + "b", "u" * 100_000 + "a"]
    now = 10**400
    for finish in lambda stream: stream.flush(), lambda stream: stream.add("z", now + 2001):
        stream = solution.Sessionizer(1000, 0)
        for time in now, now + 1000:
            assert [stream.add(user, time) for user in users] == [[]] * len(users)
        same = finish(stream) == [(user, now, now + 1000, 2) for user in sorted(users)]
        assert same


def test_a_flush_with_nothing_open_changes_nothing(solution):
    stream = solution.Sessionizer(1, 2)
    assert stream.flush() == stream.add("a", -5) == stream.add("a", -8) == []
    assert stream.flush() == [("a", -5, -5, 1)]
    for dropped in 2, 3:
        assert stream.flush() == stream.add("b", -8) == []
        assert stream.dropped == dropped
    assert stream.add("a", -7) == []
    assert stream.add("b", -3) == [("a", -7, -7, 1)]
