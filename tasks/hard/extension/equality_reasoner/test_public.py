import pytest


@pytest.mark.turn(1)
def test_functions(solution):
    reasoner = solution.Reasoner()
    reasoner.assume_equal("one", "x", "y")
    reasoner.assume_different("two", ("f", "y"), ("f", "z"))
    assert reasoner.partition([("f", "x"), "z", ("f", "y")]) == [0, 1, 0]
    assert reasoner.different("x", "z")
    assert reasoner.consistent()


@pytest.mark.turn(2)
def test_constructors(solution):
    reasoner = solution.Reasoner()
    reasoner.assume_equal("one", ("Cons", "x", "Nil"), ("Cons", "y", "z"))
    assert reasoner.equal("x", "y")


@pytest.mark.turn(3)
def test_products(solution):
    reasoner = solution.Reasoner()
    reasoner.assume_equal("one", ("*", "a", "b"), "c")
    assert reasoner.equal(("*", "b", "d", "a"), ("*", "d", ("|", "c", "c")))


@pytest.mark.turn(4)
def test_sums(solution):
    reasoner = solution.Reasoner()
    reasoner.assume_equal("one", ("+", "a", "b"), 0)
    assert reasoner.equal((-2, "a"), ("+", "b", ("-", "a")))


@pytest.mark.turn(5)
def test_retracting(solution):
    reasoner = solution.Reasoner()
    reasoner.assume_equal("one", "x", "y")
    reasoner.retract("one")
    assert not reasoner.equal("x", "y")


@pytest.mark.turn(6)
def test_explaining(solution):
    reasoner = solution.Reasoner()
    for label, a, b in [("p", "x", "y"), ("q", "y", "z"), ("r", "x", "z")]:
        reasoner.assume_equal(label, a, b)
    assert (reasoner.explain("x", "z"), reasoner.conflict()) == (["p", "q"], None)
