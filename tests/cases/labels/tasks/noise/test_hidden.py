import numpy as np

def test_repeatable(solution):
    a = list(solution.noise(4, 1))
    assert a == list(solution.noise(4, 1)) != list(solution.noise(4, 2))
    assert len(a) == 4 and all(0 <= x < 1 for x in a)

def test_global(solution):
    np.random.seed(5)
    want = np.random.rand()
    np.random.seed(5)
    solution.noise(3, 9)
    assert np.random.rand() == want
