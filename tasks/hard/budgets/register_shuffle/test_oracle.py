from hypothesis import given, settings
from hypothesis import strategies as st
from shuffle_machine import length_of


@st.composite
def shuffles(draw):
    wanted = []
    for size in draw(st.lists(st.integers(1, 9), max_size=8)):
        start = len(wanted)
        wanted += [start + (offset + 1) % size for offset in range(size)]
    for _ in range(draw(st.integers(0, 20))):
        wanted.append(draw(st.sampled_from([None, *range(len(wanted))])))
    return tuple(wanted)


@settings(max_examples=60)
@given(wanted=shuffles())
def test_no_longer_than_the_reference(solution, reference, wanted):
    budget = length_of(wanted, reference.shuffle(wanted))
    assert length_of(wanted, solution.shuffle(wanted)) <= budget
