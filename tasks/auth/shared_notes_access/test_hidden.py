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


@pytest.mark.parametrize(
    ("method", "args", "error"),
    [
        ("read", ("rae", 0), KeyError),
        ("read", ("ann", 9), KeyError),
        ("write", ("bob", 0, "x"), KeyError),
        ("write", ("rae", 2, "x"), PermissionError),
        ("create", ("rae", "x", 1), PermissionError),
        ("create", ("bob", "x", 0), KeyError),
        ("share", ("ed", 1, "ed", "king"), PermissionError),
        ("share", ("bob", 1, "bob", "owner"), KeyError),
        ("share", ("ann", 1, "ed", "king"), ValueError),
        ("share", ("ann", 0, "ann", "editor"), ValueError),
        ("share", ("ann", 0, "ann", None), ValueError),
        ("move", ("ed", 1, None), PermissionError),
        ("move", ("ann", 0, 2), ValueError),
        ("move", ("ann", 1, 1), ValueError),
        ("move", ("ann", 1, 9), KeyError),
        ("delete", ("ed", 2), PermissionError),
    ],
)
def test_refusal_changes_nothing(method, args, error):
    notes = tree()
    with pytest.raises(error):
        getattr(notes, method)(*args)
    assert notes.search("ann", "plan") == [0, 1, 2]
    notes.delete("ann", 0)
    assert notes.create("ann", "x") == 4


def test_highest_role_counts():
    notes = tree()
    notes.share("ann", 2, "ed", "reader")
    notes.share("ann", 2, "ann", None)
    notes.write("ed", 2, "new")
    assert (notes.read("ann", 2), notes.search("ed", "la")) == ("new", [0, 1])


def test_creator_of_a_nested_note_gets_nothing():
    notes = tree()
    note = notes.create("ed", "x", parent=0)
    notes.share("ann", 0, "ed", None)
    with pytest.raises(KeyError):
        notes.read("ed", note)


def test_hand_over():
    notes = tree()
    notes.share("ann", 0, "ed", "owner")
    notes.share("ann", 0, "ann", "reader")
    with pytest.raises(PermissionError):
        notes.delete("ann", 0)


def test_move_and_delete():
    notes = tree()
    notes.move("ann", 1, None)
    with pytest.raises(KeyError):
        notes.read("ed", 2)
    assert notes.read("rae", 2) == "plan"
    notes.share("bob", 3, "ann", "editor")
    notes.move("ann", 1, 3)
    assert notes.search("bob", "diary") == [3]
    notes.delete("bob", 3)
    assert notes.search("ann", "") == [0]


def test_deep_nesting():
    notes = Notes()
    notes.create("ann", "top")
    for parent in range(1050):
        notes.create("ann", "x", parent)
    notes.delete("ann", 1)
    assert notes.search("ann", "") == [0]


def test_old_functions_are_gone(solution):
    assert not [
        name
        for name in ("create", "read", "write", "share", "delete", "search")
        if hasattr(solution, name)
    ]
