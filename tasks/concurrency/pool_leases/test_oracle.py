import contextlib
import itertools

from hypothesis import given, settings
from hypothesis import strategies as st


def make(solution, size):
    numbers, closed = itertools.count(), []
    return solution.Pool(lambda: next(numbers), lambda n: closed.append(n), size), closed


def play(module, moves):
    (pool, closed), held, trace = make(module, 3), [], []
    for move in [*moves, "return", "return", "return"]:
        if move == "take":
            stack = contextlib.ExitStack()
            with contextlib.suppress(TimeoutError):
                trace.append(stack.enter_context(pool.lease(0)))
                held.append(stack)
        elif move == "recycle":
            pool.recycle()
        elif held:
            with contextlib.suppress(OSError), held.pop(0):
                if move == "break":
                    raise OSError
        trace.append((pool.stats(), sorted(closed)))
    return trace


@settings(max_examples=30, deadline=None)
@given(
    moves=st.lists(
        st.sampled_from(["take", "take", "return", "break", "recycle"]), min_size=4, max_size=12
    )
)
def test_any_history(solution, reference, moves):
    assert play(solution, moves) == play(reference, moves)
