import itertools

from hypothesis import given, settings
from hypothesis import strategies as st


def play(module, moves):
    table, trace = module.LockTable(), []
    for txn, row, mode in moves:
        try:
            trace.append(table.request(txn, row, mode) if mode else table.finish(txn))
        except module.Deadlock:
            trace.append("deadlock")
        except RuntimeError:
            trace.append("waiting")
        held = table.holders(row)
        assert len(held) == 1 or "X" not in held.values()
        trace.append(held)
    return trace


@settings(max_examples=40, deadline=None)
@given(
    moves=st.lists(
        st.sampled_from(list(itertools.product("abcd", (1, 2), ("S", "X", "S", "X", None)))),
        min_size=6,
        max_size=14,
    )
)
def test_any_history(solution, reference, moves):
    assert play(solution, moves) == play(reference, moves)
