import uuid

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def play(module, folder, moves):
    now, tokens, trace = [0], ["none"], []
    queue = module.JobQueue(
        str(folder / f"{uuid.uuid4().hex}.db"), lambda: now[0], lease=2, attempts=2
    )
    for group in "g", "g", None:
        queue.put(group, group)
    for move, pause in moves:
        now[0] += pause
        if move != "claim":
            trace.append(getattr(queue, move)(tokens[-1]))
        elif claim := queue.claim():
            tokens.append(claim[1])
            trace.append(claim[::2])
        trace.append(queue.dead())
    return trace


# Each example makes a database of its own in tmp_path.
@settings(
    max_examples=15, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    moves=st.lists(
        st.tuples(st.sampled_from(["claim", "claim", "ack", "fail"]), st.integers(0, 3)),
        min_size=5,
        max_size=9,
    )
)
def test_any_history(solution, reference, tmp_path, moves):
    assert play(solution, tmp_path, moves) == play(reference, tmp_path, moves)
