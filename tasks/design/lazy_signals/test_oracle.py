from functools import partial

from hypothesis import given, settings
from hypothesis import strategies as st


def play(module, wiring, moves):
    graph, trace = module.Graph(), []
    nodes = [graph.signal(0), graph.signal(1)]

    def choose(name, test, yes, no):
        trace.append(name)
        return (yes if test.get() else no).get()

    for name, picks in enumerate(wiring):
        nodes.append(graph.computed(partial(choose, name, *(nodes[p % len(nodes)] for p in picks))))
    for signal, value, read in moves:
        nodes[signal].set(value)
        trace.append(("value", nodes[-1 - read].get()))
    return trace


pick = st.integers(0, 4)


@settings(max_examples=30, deadline=None)
@given(
    wiring=st.lists(st.tuples(pick, pick, pick), min_size=3, max_size=4),
    moves=st.lists(
        st.tuples(st.integers(0, 1), st.integers(0, 2), st.integers(0, 2)), min_size=3, max_size=6
    ),
)
def test_same_values_from_the_same_runs(solution, reference, wiring, moves):
    assert play(solution, wiring, moves) == play(reference, wiring, moves)
