from hypothesis import given, settings
from hypothesis import strategies as st
from radio_meter import energy_of

reaches = st.sampled_from([0, 0, 1, 2, 4, 9, 40])
spacings = st.sampled_from([1, 1, 2, 3, 6, 10**6])


@settings(max_examples=60)
@given(rows=st.lists(st.tuples(spacings, reaches, reaches), max_size=20), wake=reaches)
def test_no_more_energy_than_the_reference(solution, reference, rows, wake):
    packets, slot = (), -1
    for spacing, before, after in rows:
        slot += spacing
        packets += ((max(0, slot - before), slot + after),)
    budget = energy_of(packets, wake, reference.schedule(packets, wake))
    assert energy_of(packets, wake, solution.schedule(packets, wake)) <= budget
