from concurrent.futures import Future

from hypothesis import given, settings
from hypothesis import strategies as st


@settings(max_examples=30, deadline=None)
@given(
    outcomes=st.lists(st.sampled_from(["a", "b", "a", "fail", "cancel"]), min_size=1, max_size=5),
    data=st.data(),
)
def test_decided_at_the_first_possible_moment(solution, outcomes, data):
    needed = data.draw(st.integers(1, len(outcomes)))
    futures = [Future() for _ in outcomes]
    read = solution.quorum(futures[::-1], needed)
    for n, outcome in enumerate(outcomes):
        assert not read.done()
        if outcome == "cancel":
            futures[n].cancel()
        elif outcome == "fail":
            futures[n].set_exception(OSError())
        else:
            futures[n].set_result(outcome)
        past = outcomes[: n + 1]
        best = max(past.count("a"), past.count("b"))
        if best == needed:
            assert read.result(0) == outcome
            break
        if best + len(outcomes) - len(past) < needed:
            assert len(read.exception(0).errors) == past.count("fail")
            break
    assert all(future.done() for future in futures)
