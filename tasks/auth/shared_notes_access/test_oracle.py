from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Notes

from pytest_codebench import assert_agrees


def tree(make=Notes):
    """Ann owns 0 > 1 > 2, Ed edits 0, Rae reads 1, and Bob owns 3."""
    notes = make()
    for parent in None, 0, 1:
        notes.create("ann", "plan", parent)
    notes.create("bob", "diary")
    notes.share("ann", 0, "ed", "editor")
    notes.share("ann", 1, "rae", "reader")
    return notes


users, ids = st.sampled_from(["ann", "ann", "ed", "rae"]), st.integers(0, 2)
calls = st.one_of(
    st.tuples(st.just("share"), users, ids, users, st.sampled_from([None, "reader", "owner"])),
    st.tuples(st.just("move"), users, ids, st.none()),
    st.tuples(st.sampled_from(["read", "delete"]), users, ids),
    st.tuples(st.just("create"), users, st.just("x"), ids),
)


@settings(max_examples=40)
@given(steps=st.lists(calls, min_size=4, max_size=10))
def test_agrees(reference, steps):
    ours, theirs = tree(), tree(reference.Notes)
    for method, *args in steps:
        assert_agrees(getattr(ours, method), getattr(theirs, method), *args)
