import pytest

RULES = {
    "start": (("reach", "x"), [("root", "x")]),
    "step": (("reach", "y"), [("reach", "x"), ("edge", "x", "y")]),
}


@pytest.mark.turn(1)
def test_recursion(solution):
    db = solution.Database(RULES)
    db.update([("root", 1), ("edge", 1, 2), ("edge", 2, 1)])
    assert db.query(("reach", "n")) == {("reach", 1), ("reach", 2)}
    assert db.update(remove=[("root", 1)]) == (set(), {("root", 1), ("reach", 1), ("reach", 2)})


@pytest.mark.turn(2)
def test_aggregates(solution):
    body = [("root", "x"), ("count", "n", ("edge", "x", "y")), ("not", ("edge", "y", "x"))]
    db = solution.Database({"degree": (("degree", "x", "n"), body)})
    db.update([("root", 1), ("root", 2), ("edge", 1, 2), ("edge", 1, 3)])
    assert db.query(("degree", "x", "n")) == {("degree", 1, 2)}


@pytest.mark.turn(3)
def test_prices(solution):
    db = solution.Database(RULES)
    db.update({("root", 1): 0, ("edge", 1, 2): 5})
    assert db.price(("reach", 2)) == 7
    assert db.why(("reach", 2)) == ("step", (("reach", 1), ("edge", 1, 2)))
    db.update({("reach", 2): 3})
    assert (db.repriced(), db.why(("reach", 2))) == ({("reach", 2): 3}, "given")


@pytest.mark.turn(4)
def test_a_small_change(solution):
    db = solution.Database(RULES)
    db.update([("root", 0), *(("edge", n, n + 1) for n in range(200))])
    assert db.update(remove=[("edge", 199, 200)]) == (set(), {("edge", 199, 200), ("reach", 200)})


@pytest.mark.turn(5)
def test_changing_rules(solution):
    db = solution.Database(RULES)
    db.update([("root", 1)])
    assert db.change_rules({"start": (("reach", 9), [])}) == ({("reach", 9)}, {("reach", 1)})


@pytest.mark.turn(6)
def test_constraints(solution):
    db = solution.Database({**RULES, "small": (("never", "x"), [("reach", "x"), ("<", 5, "x")])})
    with pytest.raises(solution.Violation) as caught:
        db.update([("root", 7)])
    assert (caught.value.facts, db.query(("root", "x"))) == ({("never", 7)}, set())
