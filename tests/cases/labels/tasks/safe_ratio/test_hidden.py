import numpy as np

def test_ratio(solution):
    before = np.geterr()
    np.testing.assert_allclose(solution.ratio([1, 2], [4, 0]), [0.25, 0])
    assert np.geterr() == before
