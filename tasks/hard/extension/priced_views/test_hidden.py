from random import Random

import pytest
from views_model import check_history

STEP = {"step": (("reach", "y"), [("edge", "x", "y"), ("reach", "x")])}


def check_histories(solution, turn, count):
    for seed in range(count):
        check_history(solution, Random(100 * turn + seed), turn, 14)


def ring(size):
    return [("edge", node, (node + 1) % size) for node in range(size)]


@pytest.mark.turn(1)
def test_histories_of_plain_rules(solution):
    check_histories(solution, 1, 5)


@pytest.mark.turn(1)
def test_a_variable_may_be_named_like_a_predicate(solution):
    db = solution.Database({"a": (("x", "y", 7), [("y", "y", "x"), ("<", "x", "y")])})
    assert db.update({("y", 2, 1), ("y", 1, 1)})[0] == {("y", 2, 1), ("y", 1, 1), ("x", 2, 7)}
    assert db.update() == (set(), set())
    assert db.query(("unknown", "x")) == set()


@pytest.mark.turn(2)
def test_histories_with_aggregates(solution):
    check_histories(solution, 2, 9)


@pytest.mark.turn(2)
def test_layers_in_any_order(solution):
    rules = {f"r{n}": ((f"p{n}",), [("not", (f"p{n + 1}",))]) for n in range(4)}
    db = solution.Database(rules)
    assert db.update([("p4",)]) == ({("p4",), ("p2",), ("p0",)}, {("p3",), ("p1",)})
    with pytest.raises(ValueError):
        solution.Database({**rules, "back": (("p4",), [("p0",)])})


@pytest.mark.turn(3)
def test_histories_with_prices(solution):
    check_histories(solution, 3, 9)


@pytest.mark.turn(3)
def test_a_loop_does_not_count_up_to_a_dear_offer(solution):
    db = solution.Database(STEP)
    assert db.repriced() == {}
    db.update({("reach", 0): 0, ("reach", 1): 10**30, **dict.fromkeys(ring(2), 0)})
    db.update(remove=[("reach", 0)])
    assert db.repriced() == {("reach", 0): 10**30 + 1, ("reach", 1): 10**30}


@pytest.mark.turn(4)
def test_one_support_is_swapped_for_an_equal_one(solution):
    """The way to the ring changes within each update, and no price on the ring does."""
    db = solution.Database(STEP)
    db.update([("reach", -1), ("edge", -2, 0), ("edge", -3, 0), ("edge", -1, -2), *ring(4000)])
    update, old, new = db.update, -2, -3
    for _ in range(700):
        gained, lost = update([("edge", -1, new)], [("edge", -1, old)])
        assert (gained, lost) == (
            {("edge", -1, new), ("reach", new)},
            {("edge", -1, old), ("reach", old)},
        )
        old, new = new, old
    assert len(update((), [("reach", -1)])[1]) == 4002


@pytest.mark.turn(4)
def test_wide_groups_and_many_offers(solution):
    """Each update takes away the least of thousands of items, and changes no wide result."""
    items = ("item", "i", "v")
    steady = [("count", "n", items), ("not", ("item", "i", -1)), ("<", "n", "u")]
    rules = {
        "any": (("any",), [items]),
        "low": (("low", "m"), [("min", "m", "i", items)]),
        "total": (("total", "s"), [("sum", "s", "v", items), ("cheapest", "c", items)]),
        "wide": (("over", "u"), [("user", "u"), *steady]),
        "far": (("far", "u"), [("user", "u"), ("owns", "u", "i"), items]),
    }
    db = solution.Database(rules)
    db.update({("item", n, n): n for n in range(2000)} | {("user", n): 1 for n in range(2000)})
    update, why = db.update, db.why
    for n in range(500):
        gained, _ = update({("item", n + 2000, n): n + 2000}, [("item", n, n)])
        assert gained == {("item", n + 2000, n), ("low", n + 1)}
        if n % 100 == 0:
            assert why(("any",)) == ("any", (("item", n + 1, n + 1),))


@pytest.mark.turn(5)
def test_histories_with_new_rules(solution):
    check_histories(solution, 5, 9)


@pytest.mark.turn(5)
def test_a_dependency_turns_round(solution):
    db = solution.Database({"a": (("p",), [("not", ("q",))])})
    with pytest.raises(ValueError):
        db.change_rules({"b": (("q",), [("not", ("p",))])})
    assert db.change_rules({"b": (("q",), [("not", ("p",))]), "a": None}) == ({("q",)}, {("p",)})


@pytest.mark.turn(6)
def test_histories_with_constraints(solution):
    check_histories(solution, 6, 9)


@pytest.mark.turn(6)
def test_only_the_final_facts_can_violate(solution):
    one = {"one": (("never", "n"), [("count", "n", ("boss", "x")), ("!=", "n", 1)])}
    with pytest.raises(solution.Violation) as caught:
        solution.Database(one)
    assert caught.value.facts == {("never", 0)}
    assert not isinstance(caught.value, ValueError)
    db = solution.Database({})
    db.update([("boss", 1)])
    db.change_rules(one)
    assert db.update([("boss", 2)], [("boss", 1)]) == ({("boss", 2)}, {("boss", 1)})


@pytest.mark.turn(6)
def test_small_rules_come_and_go_in_a_large_database(solution):
    db = solution.Database({**STEP, "a": (("reach", 0), [])})
    db.update(ring(3000))
    change, violation = db.change_rules, solution.Violation
    for n in range(1, 400):
        renamed = {"a": None, "b": None, "ab"[n % 2]: (("reach", 0), [])}
        assert change(renamed) == (set(), set())
        if n % 5 == 0:
            with pytest.raises(violation):
                change({"c": (("never",), [("not", ("flag",))])})
