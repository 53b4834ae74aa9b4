import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PERCENTS = [0, 0.0, -0.0, 100, 100.0, 50, 25, 1, 0.5, 99.9, 100 / 3, 5e-324, 99.99999999999999]
OUTSIDE = [-1, 101, -5e-324, 100.00000000000001, math.inf, -math.inf, math.nan, 10**400]


@settings(max_examples=30)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_after_every_call(solution, reference, rng):
    span = rng.choice([1, 2, 5, 20, 2**60])
    ours, theirs = reference.LatencyWindow(span), solution.LatencyWindow(span)
    bystander = solution.LatencyWindow(span)
    now, base = rng.choice([-9, -2, 0, 2**62, -(2**70)]), rng.choice([0, 0, 8, 2**62])
    counts = rng.choice([[1], [1, 2, 5], [1, 10**17, 10**17 + 1]])
    percents = [*rng.sample(PERCENTS, 3), rng.randint(0, 100), round(rng.uniform(0, 100), 2)]
    history = [span]
    for _ in range(40):
        now += rng.choice([0, 0, 1, 1, 2]) + span * (rng.random() < 0.05)
        time = now - rng.choice([0, 0, 1, 2, span - 1, span, span + 1])
        sample = time, base + rng.randint(-4, 4), rng.choice(counts)
        if rng.random() < 0.1:
            count = rng.choice([0, -1, -(10**18)])
            with pytest.raises(ValueError) as caught:
                theirs.add(rng.choice([time, now + 2 * span, now - 2 * span]), 0, count=count)
            assert caught.value.args == (count,)
        history.append(sample)
        assert theirs.add(*sample) is ours.add(*sample), history
        if rng.random() < 0.5:
            assert len(theirs) == len(ours), history
        if rng.random() < 0.7:
            p = rng.choice(percents)
            assert theirs.percentile(p) == ours.percentile(p), (p, history)
    assert (len(bystander), bystander.percentile(100)) == (0, None)


@pytest.mark.parametrize(
    ("p", "below"),
    [
        (100 / 3, 333333333333333360),
        (99.99999999999999, 10**18 - 100),
        (0.1 + 0.2, 3 * 10**15 + 1),
        (1.5e-13, 1500),
        (5e-324, 1),
        (29, 29 * 10**16),
        (57.0, 57 * 10**16),
        (100, 10**18),
    ],
)
def test_the_last_sample_decides(solution, p, below):
    for ones, expected in (below, 1), (below - 1, 2):
        window = solution.LatencyWindow(1)
        for value, count in (1, ones), (2, 10**18 - ones):
            if count:
                window.add(0, value, count)
        assert window.percentile(p) == expected


def test_percentages_out_of_range(solution):
    window = solution.LatencyWindow(5)
    for size in 0, 1:
        for p in OUTSIDE:
            with pytest.raises(ValueError) as caught:
                window.percentile(p)
            assert repr(caught.value.args) == repr((p,))
        assert len(window) == size
        window.add(0, 1)


def test_a_full_window(solution):
    window = solution.LatencyWindow(2000)
    for n in range(1100):
        window.add(n, -n)
    assert (len(window), window.percentile(100), window.percentile(50)) == (1100, 0, -550)
    window.add(3098, 5)
    assert (len(window), window.percentile(50)) == (2, -1099)


def test_a_rank_that_is_barely_above_a_whole_number(solution):
    for p in 100 / 3, 99.99999999999999, 12.345678901234567:
        share = Fraction(str(p)) / 100
        total = pow(share.numerator, -1, share.denominator) + share.denominator
        ones = int(share * total)
        window = solution.LatencyWindow(1)
        window.add(0, 1, ones)
        window.add(0, 2, total - ones)
        assert window.percentile(p) == 2, p


def test_a_tiny_share_of_very_many_samples(solution):
    window, large = solution.LatencyWindow(2), 10**400
    window.add(large, large)
    for _ in range(260):
        window.add(large + 1, large + 1, 10**18)
    assert [window.percentile(p) - large for p in (3e-19, 4e-19)] == [0, 1]
