from hypothesis import given, settings
from hypothesis import strategies as st
from repair_cluster import budget, cost_of


@st.composite
def clusters(draw):
    lost, size = draw(st.integers(0, 255)), draw(st.integers(2, 70))
    down = draw(st.sets(st.integers(1, 70), max_size=size - 2))
    alive = tuple(sorted(lost ^ offset for offset in range(1, size) if offset not in down))
    return min(40, len(alive) - draw(st.integers(0, len(alive) - 1))), lost, alive


@settings(max_examples=40)
@given(cluster=clusters(), length=st.integers(1, 16), seed=st.integers(0, 2**64))
def test_any_cluster(solution, cluster, length, seed):
    assert cost_of(solution.repair, *cluster, length, seed) <= budget(*cluster)
