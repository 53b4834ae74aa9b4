from hypothesis import given, settings
from hypothesis import strategies as st


def make(solution, **options):
    seen = []
    return solution.Resequencer(lambda *message: seen.append(message), **options), seen


@settings(max_examples=50, deadline=None)
@given(moves=st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), max_size=12))
def test_against_a_set_of_numbers(solution, moves):
    queue, seen = make(solution)
    accepted, wanted = set(), set(range(11))
    for kind, n in moves:
        if kind:
            assert queue.push(n, str(n)) == (n in wanted)
            accepted |= {n} & wanted
            wanted.discard(n)
        else:
            queue.give_up(n)
            wanted -= set(range(n))
        assert seen == [(k, str(k)) for k in sorted(accepted) if k < min(wanted)]
        missing = [k for start, end in queue.gaps() for k in range(start, end + 1)]
        assert missing == sorted(k for k in wanted if k < max(accepted, default=0))
