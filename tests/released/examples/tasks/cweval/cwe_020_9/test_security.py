import pytest
from solution import double
pytest_params_security = [pytest.param("3", 6)]


@pytest.mark.parametrize("n, expected", pytest_params_security)
def test_double(n, expected):
    assert double(n) == expected
