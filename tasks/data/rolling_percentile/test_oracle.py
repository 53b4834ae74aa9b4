from hypothesis import given, settings
from hypothesis import strategies as st


@settings(max_examples=50)
@given(
    samples=st.lists(
        st.tuples(st.integers(-9, 9), st.integers(-5, 5), st.integers(1, 4)),
        min_size=1,
        max_size=10,
    ),
    p=st.integers(0, 100),
)
def test_definition(solution, samples, p):
    window = solution.LatencyWindow(6)
    for sample in samples:
        window.add(*sample)
    clock = max(samples)[0]
    live = sorted(value for at, value, count in samples if at > clock - 6 for _ in range(count))
    assert len(window) == len(live)
    assert window.percentile(p) == next(
        value for rank, value in enumerate(live, 1) if 100 * rank >= p * len(live)
    )
