from hypothesis import given, settings
from hypothesis import strategies as st


def manual(solution):
    steps = []
    return solution.KeyedExecutor(lambda step: steps.append(step)), steps


def drain(steps):
    while steps:
        steps.pop(0)()


@settings(max_examples=40, deadline=None)
@given(moves=st.lists(st.sampled_from(["a", "b", "c", 0, 1, 2]), max_size=14))
def test_any_schedule_keeps_each_keys_order(solution, moves):
    executor, steps = manual(solution)
    submitted, seen = [], []
    for n, move in enumerate(moves):
        if isinstance(move, str):
            submitted.append((move, n))
            executor.submit(move, lambda job: seen.append(job), (move, n))
        elif steps:
            before = len(seen)
            steps.pop(move % len(steps))()
            assert len(seen) == before + 1
        waiting = {job[0] for job in submitted if job not in seen}
        assert executor.active_keys() == waiting
        assert len(steps) == len(waiting)
    drain(steps)
    assert sorted(seen, key=lambda job: job[0]) == sorted(submitted)
