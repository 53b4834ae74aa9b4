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


def test_role_is_inherited():
    assert tree().read("rae", 2) == "plan"


def test_reader_cannot_write():
    with pytest.raises(PermissionError):
        tree().write("rae", 1, "x")
