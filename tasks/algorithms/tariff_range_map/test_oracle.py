from hypothesis import given, settings
from hypothesis import strategies as st

point = st.integers(0, 12)


@settings(max_examples=50)
@given(
    steps=st.lists(
        st.tuples(st.sampled_from(["assign", "assign", "shift"]), point, point, st.integers(-2, 2)),
        min_size=3,
        max_size=8,
    )
)
def test_behaves_like_a_dict(solution, steps):
    table, model = solution.RangeMap(), {}
    for method, start, stop, last in steps:
        getattr(table, method)(start, stop, last)
        keys = range(start, stop)
        if method == "assign":
            model.update(dict.fromkeys(keys, last))
        else:
            model.update({key + last: model.pop(key) for key in keys if key in model})
    runs = table.runs()
    assert [(key, value) for low, high, value in runs for key in range(low, high)] == sorted(
        model.items()
    )
    assert all(low < high and model.get(high) != value for low, high, value in runs)
