import warnings
import pytest

def test_plain(solution):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert solution.area(2, 3) == 6

def test_warns(solution):
    with pytest.warns(DeprecationWarning, match="negative"):
        got = solution.area(-2, 4)
    assert got == 8

def test_filters(solution):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        before = list(warnings.filters)
        solution.area(-1, 1)
        assert warnings.filters == before
