from hypothesis import given, settings
from hypothesis import strategies as st


def play(module, moves):
    now, loads, trace = [0], [], []

    def load(key):
        loads.append(key)
        now[0] += 1
        if mode == "fail":
            raise LookupError(key)
        if mode == "overtaken":
            cache.invalidate(key)
        return len(loads) // 2

    cache = module.SingleFlightCache(load, 4, lambda: now[0])
    for mode, key in moves:
        if mode == "tick":
            now[0] += 1
        elif mode == "invalidate":
            cache.invalidate(key)
        else:
            try:
                trace.append(cache.get(key))
            except LookupError:
                trace.append("failed")
    return trace, loads


@settings(max_examples=40, deadline=None)
@given(
    moves=st.lists(
        st.tuples(
            st.sampled_from(["get", "get", "fail", "overtaken", "tick", "invalidate"]),
            st.booleans(),
        ),
        min_size=4,
        max_size=12,
    )
)
def test_any_history(solution, reference, moves):
    assert play(solution, moves) == play(reference, moves)
