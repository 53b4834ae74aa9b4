import shutil
import pytest

@pytest.fixture
def calculator():
    return shutil.which("fresh1-absent-calculator") or pytest.skip("calculator not installed")

def test_positive(solution):
    assert solution.sign(3) == 1

def test_negative(solution, calculator):
    assert solution.sign(-3) == -1
