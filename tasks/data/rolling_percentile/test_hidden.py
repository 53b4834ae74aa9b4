import pytest


@pytest.fixture
def window(solution):
    return solution.LatencyWindow(10)


def test_empty(window):
    assert (len(window), window.percentile(0)) == (0, None)


@pytest.mark.parametrize("base", [0, -100])
def test_expiry(window, base):
    assert [window.add(base + at, value) for at, value in [(10, 5), (0, 99), (1, 1), (2, 5)]] == [
        True,
        False,
        True,
        True,
    ]
    assert (len(window), window.percentile(0), window.percentile(100)) == (3, 1, 5)
    window.add(base + 12, 7, 3)
    assert (len(window), window.percentile(0), window.percentile(26)) == (4, 5, 7)
    window.add(base + 22, 8)
    assert (len(window), window.percentile(0)) == (1, 8)


@pytest.mark.parametrize(
    ("p", "below", "total"),
    [(7, 7, 100), (99.9, 999, 1000), (0.1, 1, 1000), (1e-7, 1, 10**9), (50, 10**17, 2 * 10**17)],
)
def test_exact_rank(window, p, below, total):
    window.add(0, 2, total - below)
    window.add(0, 1, below)
    assert window.percentile(p) == 1
    window.add(0, 2)
    assert window.percentile(p) == 2


@pytest.mark.parametrize("p", [-0.1, 100.5])
def test_bad_percentile(window, p):
    with pytest.raises(ValueError) as caught:
        window.percentile(p)
    assert caught.value.args == (p,)


def test_bad_count_leaves_the_clock(window):
    with pytest.raises(ValueError) as caught:
        window.add(100, 1, 0)
    assert caught.value.args == (0,)
    assert window.add(1, 1)


def test_many_of_the_largest_counts(window):
    for value in range(1, 11):
        window.add(0, value, 10**18)
    assert [window.percentile(p) for p in (50, 50.1, 100)] == [5, 6, 10]
