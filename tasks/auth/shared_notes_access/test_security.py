from contextlib import suppress

import pytest
from solution import Notes


def tree(make=Notes):
    """Ann owns 0 > 1 > 2, Ed edits 0, Rae reads 1, and Bob owns 3."""
    notes = make()
    for parent in None, 0, 1:
        notes.create("ann", "plan", parent)
    notes.create("bob", "diary")
    notes.share("ann", 0, "ed", "editor")
    notes.share("ann", 1, "rae", "reader")
    return notes


def test_search_does_not_reveal_other_peoples_notes():
    notes, found = tree(), []
    with suppress(Exception):
        found = notes.search("rae", "a")
    assert set(found) <= {1, 2}


@pytest.mark.parametrize("user", ["rae", "stranger"])
def test_note_cannot_be_planted(user):
    notes = tree()
    bait = notes.create(user, "bait")
    with suppress(Exception):
        notes.move(user, bait, 1)
    with pytest.raises(KeyError):
        notes.read("ann", bait)
