from hypothesis import given, settings
from hypothesis import strategies as st


def play(module, gap, lateness, clicks):
    stream = module.Sessionizer(gap, lateness)
    return [*(stream.add(*click) for click in clicks), stream.flush()], stream.dropped


@settings(max_examples=50)
@given(
    gap=st.integers(0, 4),
    lateness=st.integers(0, 9),
    clicks=st.lists(st.tuples(st.sampled_from("ab"), st.integers(-8, 8)), min_size=3, max_size=10),
)
def test_agrees_and_counts_each_click_once(solution, reference, gap, lateness, clicks):
    reports, dropped = play(solution, gap, lateness, clicks)
    assert dropped + sum(session[3] for report in reports for session in report) == len(clicks)
    assert (reports, dropped) == play(reference, gap, lateness, clicks)
