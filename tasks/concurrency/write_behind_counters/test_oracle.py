import contextlib
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

adds = st.lists(st.tuples(st.sampled_from("abc"), st.integers(-2, 2)), max_size=3)


@settings(max_examples=40, deadline=None)
@given(
    size=st.integers(1, 2), rounds=st.lists(st.tuples(adds, adds, st.integers(0, 3)), max_size=3)
)
def test_nothing_is_lost_or_counted_twice(solution, size, rounds):
    owed, during, good_writes = Counter(), [], [0]

    def add(pairs):
        for key, delta in pairs:
            counters.add(key, delta)
            owed[key] += delta

    def write(batch):
        assert 0 < len(batch) <= size and all(batch.values())
        while during:
            add([during.pop()])
        if not good_writes[0]:
            raise OSError
        good_writes[0] -= 1
        owed.subtract(dict(batch))

    counters = solution.Counters(write, size)
    for before, meanwhile, allowed in rounds:
        add(before)
        during[:], good_writes[0] = meanwhile, allowed
        with contextlib.suppress(OSError):
            counters.flush()
        assert all(counters.unwritten(key) == owed[key] for key in "abc")
    during[:], good_writes[0] = [], 3
    counters.flush()
    assert not any(owed.values())
