def test_undo_and_redo(solution):
    shapes = []
    history = solution.History()
    history.execute("add", lambda: shapes.append("box"), lambda: shapes.pop())
    assert (history.undo(), shapes) == ("add", [])
    assert (history.redo(), shapes) == ("add", ["box"])


def test_new_history(solution):
    history = solution.History()
    assert (history.undo(), history.labels(), history.dirty) == (None, [], False)
