import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Notes

USERS = ["ann", "Ann", "", "ed"]
TEXTS = ["", "plan", "Plan b", " a.b\n", "é\0", "e\u0301", "(a*", "x" * 2000 + "plan"]
WORDS = ["", "", "plan", "Plan", "la", " ", ".", "a*", "(", "e", "é", "plan b", "%", "plan "]
ROLES = [None, None, "reader", "reader", "editor", "editor", "owner", "owner", "", "Owner", "none"]


def outcome(notes, method, *args):
    try:
        result = getattr(notes, method)(*args)
    except (KeyError, PermissionError, ValueError) as error:
        return next(
            cls for cls in (KeyError, PermissionError, ValueError) if isinstance(error, cls)
        )
    return result if method in ("create", "read", "search") else None


def some_call(rng, model):
    user = rng.choice(USERS)
    everything = sorted({n for name in USERS for n in model.search(name, "")})
    note, parent = (
        rng.choice(rng.choice([*[model.search(user, "")] * 5, everything, [-1, 0, 999]]) or [0])
        for _ in range(2)
    )
    calls = {
        ("create", user, rng.choice(TEXTS), rng.choice([None, parent, parent, parent])): 4,
        ("read", user, note): 1,
        ("write", user, note, rng.choice(TEXTS)): 2,
        ("share", user, note, rng.choice(USERS), rng.choice(ROLES)): 7,
        ("move", user, note, rng.choice([None, parent, parent, parent])): 5,
        ("delete", user, note): 1,
        ("search", user, rng.choice(WORDS)): 2,
    }
    return rng.choices(list(calls), list(calls.values()))[0]


@settings(max_examples=14)
@given(rng=st.randoms(use_true_random=True))
def test_histories(reference, rng):
    ours, theirs, history = Notes(), reference.Notes(), []
    for _ in range(90):
        call = method, user, *args = some_call(rng, theirs)
        history.append(call)
        allowed = [outcome(theirs, *call)]
        # The spec does not say which of two notes is checked first.
        if method == "move" and args[1] is not None and allowed[0] in (KeyError, PermissionError):
            text = outcome(theirs, "read", user, args[1])
            allowed.append(outcome(theirs, "write", user, args[1], text) or allowed[0])
        assert outcome(ours, *call) in allowed, history
        if method in ("share", "move", "delete"):
            name = rng.choice(USERS)
            assert ours.search(name, "") == theirs.search(name, ""), history
    for user in USERS:
        for note in theirs.search(user, "")[:8]:
            for call in ("read", user, note), ("write", user, note, ""):
                assert outcome(ours, *call) == outcome(theirs, *call), history


def test_hidden_note_looks_like_a_missing_one():
    hidden, missing = Notes(), Notes()
    hidden.create("ann", "secret")
    for method, *args in [
        ("read",),
        ("write", "x"),
        ("share", "ed", "x"),
        ("move", 0),
        ("delete",),
    ]:
        errors = []
        for notes in hidden, missing:
            with pytest.raises(KeyError) as caught:
                getattr(notes, method)("ed", 0, *args)
            errors.append((type(caught.value), caught.value.args))
        assert errors[0] == errors[1]


def test_deep_nesting():
    notes, depth = Notes(), 1020
    for _ in range(depth + 1):
        notes.create("ann", "")
    for note in range(1, depth + 1):
        notes.move("ann", note - 1, note)
    notes.share("ann", depth, "ed", "editor")
    notes.write("ed", 0, "deep")
    assert notes.search("ed", "deep") == [0]
    assert outcome(notes, "move", "ann", depth, 0) is ValueError
    assert outcome(notes, "move", "ann", depth, depth) is ValueError
    notes.delete("ann", depth)
    assert outcome(notes, "read", "ann", 0) is KeyError
    assert notes.create("ann", "") == depth + 1


CALLS = [
    ("create", "ed", "", 1),
    ("delete", "ed", 1),
    ("move", "ed", 1, None),
    ("move", "ed", 1, 0),
    ("move", "ed", 1, 2),
    ("share", "ed", 1, "ed", None),
    ("share", "ed", 1, "ed", "reader"),
    ("share", "ed", 0, "ann", None),
    ("share", "ann", 0, "ann", "editor"),
    ("share", "ann", 0, "ed", None),
    ("move", "ann", 1, None),
    ("move", "ann", 0, 2),
]


def after(make, top, inner, call):
    """Note 0 holds note 1, and note 2 stands apart. Return what the call leaves of each role."""
    notes = make()
    for note, (parent, role) in enumerate([(None, top), (0, inner), (None, "editor")]):
        notes.create("ann", "", parent)
        notes.share("ann", note, "ed", role)
    trace = [outcome(notes, *call)]
    for user, note in itertools.product(["ann", "ed"], [0, 1]):
        trace.append(outcome(notes, "write", user, note, ""))
        trace.append(outcome(notes, "share", user, note, "bob", None))
    return trace


@pytest.mark.parametrize("call", CALLS, ids=str)
def test_every_pair_of_roles(reference, call):
    for roles in itertools.product([None, "reader", "editor", "owner"], repeat=2):
        assert after(Notes, *roles, call) == after(reference.Notes, *roles, call), roles


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_users_and_texts_are_compared_exactly():
    notes = Notes()
    for text in TWINS:
        notes.share(text, notes.create(text, text), "ed", "reader")
    for note, text in enumerate(TWINS):
        assert (notes.search(text, ""), notes.read(text, note)) == ([note], text)
        assert notes.search("ed", text) == [n for n, other in enumerate(TWINS) if text in other]


@pytest.mark.parametrize("chain", list(itertools.permutations(range(4), 3)), ids=str)
def test_notes_nest_in_any_order_of_age(chain):
    notes, (top, middle, bottom) = Notes(), chain
    for _ in range(4):
        notes.create("ann", "plan")
    notes.move("ann", bottom, middle)
    notes.move("ann", middle, top)
    notes.share("ann", top, "ed", "reader")
    assert notes.search("ed", "plan") == sorted(chain)
    notes.delete("ann", top)
    assert notes.search("ann", "plan") == sorted({0, 1, 2, 3} - {*chain})
    with pytest.raises(KeyError):
        notes.read("ann", bottom)
