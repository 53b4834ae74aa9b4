from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_codebench import assert_agrees

data = st.dictionaries(
    st.sampled_from("xy"), st.sampled_from([None, 1, True, {"z": 1}, {"z": None}]), max_size=2
)
steps = st.tuples(
    st.sampled_from("ab"), st.integers(0, 3), st.sampled_from(["put", "patch", "delete"]), data
)


@settings(max_examples=50)
@given(steps=st.lists(steps, min_size=3, max_size=7))
def test_agrees_in_any_order(solution, reference, steps):
    changes = [
        {"key": key, "at": at, "seq": seq, "op": op, "data": data}
        for seq, (key, at, op, data) in enumerate(steps)
    ]
    assert_agrees(solution.build_history, reference.build_history, changes)
    assert solution.build_history(changes[::-1] + changes) == reference.build_history(changes)
