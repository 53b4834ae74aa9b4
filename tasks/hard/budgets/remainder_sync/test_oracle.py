from hypothesis import given, settings
from hypothesis import strategies as st
from sync_workload import bits_of

blocks = st.tuples(st.binary(max_size=24), st.sampled_from([1, 1, 2, 15]))
pieces = st.lists(st.tuples(blocks, st.sampled_from(["both", "both", "old", "new"])), max_size=10)


@settings(max_examples=40)
@given(pieces=pieces)
def test_any_pair_is_recovered(solution, pieces):
    old = b"".join(block * times for (block, times), side in pieces if side != "new")
    new = b"".join(block * times for (block, times), side in pieces if side != "old")
    bits_of(solution.sync, old, new)
