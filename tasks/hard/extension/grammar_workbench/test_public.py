import pytest

E = {"child": "E"}
SUMS = [("E", [E, "+", E]), ("E", ["(", E, ")"]), ("E", ["x"])]


@pytest.mark.turn(1)
def test_trees(solution):
    grammar = solution.Grammar(SUMS)
    assert (grammar.count("x+x+x"), grammar.parse("x+x+x")) == (2, [0, 0, 2, 2, 2])
    assert (grammar.count("x+"), grammar.parse("x+")) == (0, None)


@pytest.mark.turn(2)
def test_conditions_on_children(solution):
    grammar = solution.Grammar([("E", [{**E, "not_root": [0]}, "+", E]), ("E", ["x"])])
    assert (grammar.count("x+x+x"), grammar.parse("x+x+x")) == (1, [0, 1, 0, 1, 1])


@pytest.mark.turn(3)
def test_surroundings(solution):
    grammar = solution.Grammar([("E", [E, E]), ("E", ["a", {"not_before": ["b"]}]), ("E", ["b"])])
    assert (grammar.count("ab"), grammar.count("ba")) == (0, 1)


@pytest.mark.turn(4)
def test_fill_and_repair(solution):
    grammar = solution.Grammar(SUMS)
    assert grammar.fill("((", "+x") == "((x))+x"
    assert grammar.repair("(x+x") == "x+x"


@pytest.mark.turn(5)
def test_editor(solution):
    editor = solution.Grammar(SUMS).editor()
    editor.type("x")
    assert editor.options() == {"", "+"}
    editor.erase()
    assert editor.options() == {"(", "x"}


@pytest.mark.turn(6)
def test_unused_rules(solution):
    assert solution.Grammar([*SUMS, ("F", ["y"])]).unused_rules() == [3]
