from hypothesis import given, settings
from hypothesis import strategies as st


@settings(max_examples=40, deadline=None)
@given(
    moves=st.lists(
        st.tuples(st.sampled_from(["acquire", "acquire", "release", "cancel"]), st.integers(0, 5)),
        min_size=3,
        max_size=10,
    )
)
def test_behaves_like_a_plain_queue(solution, moves):
    budget, free, queue = solution.ByteBudget(5), 5, []
    for move, n in moves:
        if move == "acquire":
            queue.append((n, budget.acquire(n)))
        elif move == "release":
            budget.release(min(n, 5 - free))
            free = min(5, free + n)
        elif queue:
            assert queue.pop(n % len(queue))[1].cancel()
        while queue and queue[0][0] <= free:
            free -= queue.pop(0)[1].result(0)
        assert budget.available() == free
        assert not any(future.done() for _, future in queue)
