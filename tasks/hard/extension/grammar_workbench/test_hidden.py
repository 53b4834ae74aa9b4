import math
from random import Random

import pytest
from grammar_model import check_editor, check_searches, check_trees, check_unused, child

E = child("E")


@pytest.mark.turn(1)
def test_random_grammars(solution, reference):
    for seed in range(15):
        check_trees(solution, reference, Random(seed), 1)


@pytest.mark.turn(1)
def test_very_many_trees(solution):
    grammar = solution.Grammar([("E", ["x"]), ("E", [E, E]), ("E", ["x"])])
    assert grammar.count("x" * 24) == math.comb(46, 23) // 24 * 2**24
    assert grammar.parse("x" * 24) == [1, 0] * 23 + [0]


@pytest.mark.turn(1)
def test_only_a_cycle_in_a_parse_counts(solution):
    loop = [("L", [child("L")]), ("L", [])]
    rules = [("S", [child("L"), "a"]), ("S", ["b"]), ("S", [child("L"), child("none")]), *loop]
    grammar = solution.Grammar(rules)
    assert [grammar.count(text) for text in ("a", "b", "")] == [math.inf, 1, 0]
    assert grammar.parse("a") == [0, 4]


@pytest.mark.turn(2)
def test_random_conditions_on_children(solution, reference):
    for seed in range(30):
        check_trees(solution, reference, Random(seed), 2)


@pytest.mark.turn(2)
def test_edges(solution):
    prefix = [("E", [child("E", not_right=[1]), "+", child("E", not_root=[0])]), ("E", ["!", E])]
    grammar = solution.Grammar([*prefix, ("E", ["x"]), ("E", ["(", E, ")"])])
    assert (grammar.count("x+!x+x"), grammar.parse("x+!x+x")) == (1, [0, 2, 1, 0, 2, 2])
    assert grammar.count("(!x)+x") == 1
    rules = [("S", [child("A", not_left=[3])]), ("A", [E, E]), ("E", ["x"]), ("E", [])]
    assert solution.Grammar(rules).parse("x") == [0, 1, 2, 3]
    assert solution.Grammar(rules).count("x") == 1


@pytest.mark.turn(2)
def test_a_condition_cuts_a_cycle(solution):
    grammar = solution.Grammar([("E", [child("E", not_left=[0])]), ("E", ["x"])])
    assert grammar.count("x") == 2


@pytest.mark.turn(3)
def test_random_surroundings(solution, reference):
    for seed in range(30):
        check_trees(solution, reference, Random(seed), 3)


@pytest.mark.turn(3)
@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ({"before": [""]}, 1),
        ({"before": []}, 0),
        ({"before": ["ba", "bab"]}, 0),
        ({"not_before": [""]}, 0),
        ({"not_before": ["ba"]}, 1),
        ({"not_after": [""]}, 0),
        ({"not_after": ["aab"]}, 0),
        ({"not_after": ["bab", "aa"]}, 1),
    ],
)
def test_one_condition(solution, condition, count):
    rules = [("S", ["a", "a", "a", "b", E]), ("E", [condition, "b"])]
    assert solution.Grammar(rules).count("aaabb") == count


@pytest.mark.turn(3)
def test_a_condition_ends_an_edge(solution):
    rules = [("S", [child("A", not_right=[2])]), ("A", [E, {"not_before": ["x"]}]), ("E", ["x"])]
    assert solution.Grammar(rules).count("x") == 1


@pytest.mark.turn(4)
def test_random_searches(solution, reference):
    for seed in range(30):
        check_searches(solution, reference, Random(seed))


@pytest.mark.turn(4)
def test_long_answers(solution):
    rules = [(name, [child(below)] * 5) for name, below in ("AB", "BC", "CE")]
    rules += [("E", [{"not_after": ["aa"]}, "a"]), ("E", ["b", {"not_before": ["aab"]}])]
    grammar = solution.Grammar(rules)
    assert grammar.fill("", "") == "aa" + "ba" * 60 + "baa"
    assert grammar.fill("bb", "ab") == "bb" + "ab" * 59 + "abbab"
    assert grammar.fill("aaa", "") is None


@pytest.mark.turn(4)
def test_repairs(solution):
    grammar = solution.Grammar([("E", ["(", E, ")", E]), ("E", ["[", E, "]", E]), ("E", [])])
    texts = ["?", "([)]", "(??[])??", "]]([])", "[[[(]]]"]
    assert [grammar.repair(text) for text in texts] == ["", "()", "([])", "[]([])", "[[[]]]"]
    assert grammar.fill("()", "()") == "()()"
    assert solution.Grammar([("E", ["a", E])]).repair("a") is None


@pytest.mark.turn(5)
def test_random_editors(solution, reference):
    for seed in range(25):
        check_editor(solution, reference, Random(seed))


@pytest.mark.turn(5)
def test_editors_are_independent(solution):
    grammar = solution.Grammar([("E", ["a", "b"]), ("E", ["b", "c"])])
    one, other = grammar.editor(), grammar.editor()
    one.type("a")
    other.type("b")
    assert (one.options(), other.options()) == ({"b"}, {"c"})


@pytest.mark.turn(5)
def test_a_deep_text(solution):
    """A `y` must be followed by `)]`, so it is an option only directly inside `[(`."""
    rules = [("E", ["(", E, ")"]), ("E", ["[", E, "]"]), ("E", ["x"])]
    rules += [("E", ["y", {"before": [")]"]}]), ("E", ["z", {"not_before": [")))", "]"]}])]
    editor = solution.Grammar(rules).editor()
    press, options = editor.type, editor.options
    text = "".join(Random(5).choices("(([", k=990))
    for end, char in enumerate(text, 1):
        press(char)
        expected, last = {"(", "[", "x"}, text[:end][-3:]
        if last.endswith("[("):
            expected.add("y")
        if last != "(((" and char == "(":
            expected.add("z")
        assert options() == expected
    press("x")
    for char in reversed(text):
        closing = ")" if char == "(" else "]"
        assert options() == {closing}
        press(closing)
    assert options() == {""}


@pytest.mark.turn(6)
def test_random_unused_rules(solution, reference):
    for seed in range(60):
        check_unused(solution, reference, Random(seed))


@pytest.mark.turn(6)
def test_a_rule_that_only_its_context_rules_out(solution):
    rules = [("S", [child("E", not_text=["ab"]), "c"]), ("E", ["a", child("F")]), ("F", ["b"])]
    rules += [("F", ["d", {"before": ["cc"]}]), ("F", [])]
    assert solution.Grammar(rules).unused_rules() == [2, 3]
