def test_a_match(solution):
    golden = "Compiling [..]\n...\n[N] passed in [N].[N]s\n"
    assert solution.first_mismatch(golden, "Compiling app\na\nb\n12 passed in 0.31s\n") is None


def test_a_mismatch(solution):
    assert solution.first_mismatch("a\nb\nc", "a\nx\nc") == 2
    assert solution.first_mismatch("a", "a\nb") == 2
