def test_round_trip(solution):
    state = {"offset": 120, "seen": {"a", "b"}, "last": (1, b"x")}
    assert solution.loads(solution.dumps(state)) == state


def test_text(solution):
    assert solution.dumps(["é"]).isascii()
