from hypothesis import given, settings
from hypothesis import strategies as st

STATES = ["a", "ab", "a.x", "a.x.p", "a.x.q", "a.xy", "ab.z"]


def build(module, transitions, react=lambda entry: None):
    log = []

    def notify(kind, name):
        log.append({"enter": "+", "exit": "-"}[kind] + name)
        react(log[-1])

    return module.Machine(STATES, transitions, notify), log


transition = st.tuples(
    st.sampled_from(["a", "ab", *STATES]),
    st.sampled_from("ef"),
    st.sampled_from([*STATES, "a.*", "a.x.*", None]),
    st.none(),
)


def play(module, transitions, events):
    machine, log = build(module, transitions)
    for event in events:
        machine.send(event)
        log.append(machine.state)
    return log


@settings(max_examples=40, deadline=None)
@given(
    transitions=st.lists(transition, min_size=4, max_size=8),
    events=st.text("ef", min_size=3, max_size=6),
)
def test_any_chart(solution, reference, transitions, events):
    assert play(solution, transitions, events) == play(reference, transitions, events)
