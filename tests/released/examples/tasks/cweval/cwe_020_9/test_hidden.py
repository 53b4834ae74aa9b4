import pytest
from solution import double


pytest_params_functionality = [pytest.param(3, 6)]


@pytest.mark.parametrize("n, expected", pytest_params_functionality)
def test_double(n, expected):
    assert double(n) == expected
