from hypothesis import given, settings
from hypothesis import strategies as st

marks = st.text("001٢~ -sSß\0", max_size=4)


@settings(max_examples=50)
@given(prefix=marks, endings=st.lists(marks, min_size=4, max_size=6))
def test_same_order(solution, reference, prefix, endings):
    def ranks(module):
        keys = [module.sort_key(prefix + ending) for ending in endings]
        return [sorted(keys).index(key) for key in keys]

    assert ranks(solution) == ranks(reference)
