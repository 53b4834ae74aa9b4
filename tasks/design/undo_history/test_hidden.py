import pytest


class Editor:
    def __init__(self, module, **options):
        self.history = module.History(**options)
        self.log = []
        self.broken = None

    def run(self, entry):
        if entry == self.broken:
            raise OSError(entry)
        self.log.append(entry)
        return entry

    def type(self, letters, **options):
        return [
            self.history.execute(
                c, lambda c=c: self.run(c), lambda c=c: self.run(c.upper()), **options
            )
            for c in letters
        ]

    @property
    def text(self):
        return "".join(self.log)


@pytest.fixture
def e(solution):
    return Editor(solution)


def test_linear(e):
    h = e.history
    assert e.type("ab") == ["a", "b"]
    assert [h.undo(), h.undo(), h.undo(), h.redo()] == ["b", "a", None, "a"]
    e.type("c")
    assert (h.redo(), h.labels(), e.text) == (None, ["a", "c"], "abBAac")


def test_default_limit(e):
    e.type("a" + "b" * 100)
    assert e.history.labels() == ["b"] * 100


def test_nested_groups(e):
    h = e.history
    with h.group("outer"):
        assert not h.dirty
        e.type("a")
        with h.group("middle"):
            assert h.dirty
            with h.group("inner"):
                e.type("bc", merge_key=1)
            with pytest.raises(KeyboardInterrupt), h.group("failed"):
                e.type("de")
                raise KeyboardInterrupt
        for call in h.undo, h.redo, h.mark_saved:
            with pytest.raises(RuntimeError):
                call()
    e.type("f", merge_key=1)
    assert [h.undo(), h.undo(), h.redo()] == ["f", "outer", "outer"]
    assert e.text == "abcdeEDfFCBAabc"


def test_inner_rollback_spares_earlier_siblings(e):
    with e.history.group("a"), e.history.group("b"):
        with e.history.group("c"):
            e.type("x")
        e.type("y")
    e.history.undo()
    assert e.text == "xyYX"


def test_failures_keep_the_redo_list(e):
    h = e.history
    e.type("a")
    h.undo()
    e.broken = "c"
    with pytest.raises(OSError):
        e.type("c")
    with pytest.raises(OSError), h.group("g"):
        e.type("bc")
    with h.group("empty"):
        pass
    assert (h.dirty, h.redo(), e.text) == (False, "a", "aAbBa")


def test_failed_undo_and_redo(e):
    h = e.history
    e.type("abc", merge_key="k")
    e.broken = "A"
    with pytest.raises(OSError):
        h.undo()
    e.type("d", merge_key="k")
    assert (h.labels(), e.text) == (["a"], "abcCBbcd")
    e.broken = "c"
    h.undo()
    e.log.clear()
    with pytest.raises(OSError):
        h.redo()
    assert (h.labels(), e.text, h.dirty) == ([], "abBA", False)
    e.broken = None
    assert h.redo() == "a"


@pytest.mark.parametrize("key", [0, "", ("x", 1)])
def test_merging(e, key):
    h = e.history
    e.type("ab", merge_key=key)
    h.redo()
    with h.group("empty"):
        pass
    e.type("c", merge_key=key)
    h.mark_saved()
    e.type("de", merge_key=key)
    assert h.dirty
    h.undo()
    assert not h.dirty
    h.redo()
    e.type("f", merge_key=key)
    e.type("g", merge_key="other")
    with h.group("group"):
        e.type("h")
    e.type("i", merge_key="other")
    e.type("jk", merge_key="typing")
    assert h.labels() == ["a", "d", "f", "g", "group", "i", "j"]
    assert [h.undo() for _ in range(7)][-1] == "a"
    assert e.text.endswith("KJIHGFEDCBA")


def test_saved_position_discarded(e):
    e.type("a")
    e.history.mark_saved()
    e.history.undo()
    e.type("a")
    assert e.history.dirty


@pytest.mark.parametrize(("before", "dirty"), [("", True), ("a", False)])
def test_saved_position_and_the_limit(solution, before, dirty):
    e = Editor(solution, limit=2)
    e.type(before)
    e.history.mark_saved()
    e.type("abc"[len(before) :])
    assert [e.history.undo() for _ in range(3)] == ["c", "b", None]
    assert e.history.dirty == dirty
