import tracemalloc
import pytest

def test_value(solution):
    assert solution.mean([1, 2, 6]) == pytest.approx(3)
    with pytest.raises(ValueError):
        solution.mean([])

def test_memory(solution):
    mean = solution.mean
    tracemalloc.start()
    try:
        got = mean(i + 0.5 for i in range(30000))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert abs(got - 15000) < 1e-6
    assert peak < 200_000
