from hypothesis import given, settings
from hypothesis import strategies as st
from tape_drive import waiting_of

lengths = st.sampled_from([1, 2, 7, 40, 300, 5000])
layouts = st.lists(st.tuples(st.just(0) | lengths, lengths, lengths), max_size=16)


@settings(max_examples=50)
@given(layout=layouts, percent=st.integers(0, 120), turn=st.just(0) | lengths)
def test_no_more_waiting_than_the_reference(solution, reference, layout, percent, turn):
    files, position = [], 0
    for gap, length, readers in layout:
        files.append((position + gap, position + gap + length, readers))
        position += gap + length
    arguments = tuple(files), position * percent // 100, turn
    budget = waiting_of(*arguments, reference.read_order(*arguments))
    assert waiting_of(*arguments, solution.read_order(*arguments)) <= budget
