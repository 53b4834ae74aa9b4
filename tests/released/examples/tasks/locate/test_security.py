from contextlib import suppress


def test_stays_inside(solution):
    with suppress(ValueError):
        assert "../" not in solution.locate("../secret")
