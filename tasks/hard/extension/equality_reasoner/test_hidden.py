from random import Random

import pytest
from equality_model import check_history


def check_histories(solution, reference, turn, count):
    for seed in range(count):
        check_history(solution, reference, Random(100 * turn + seed), turn)


def knowing(solution, *equations):
    reasoner = solution.Reasoner()
    for number, (a, b) in enumerate(equations):
        reasoner.assume_equal(str(number), a, b)
    return reasoner


def product(letters):
    return ("*", *letters) if len(letters) > 1 else letters


def ladder(size):
    """Two chains of calls, which are equal all the way up once their feet are."""
    return [(f"{side}{n + 1}", ("f", f"{side}{n}")) for n in range(size) for side in "xy"]


@pytest.mark.turn(1)
def test_histories_of_functions(solution, reference):
    check_histories(solution, reference, 1, 5)


@pytest.mark.turn(1)
def test_a_contradiction_implies_everything(solution):
    reasoner = knowing(solution, ("a", "b"))
    assert reasoner.partition([]) == []
    reasoner.assume_different("no", "b", "a")
    assert (reasoner.equal("c", "d"), reasoner.different("c", "c")) == (True, True)
    assert (reasoner.consistent(), reasoner.partition(["c", "d"])) == (False, [0, 0])


@pytest.mark.turn(2)
def test_histories_with_constructors(solution, reference):
    check_histories(solution, reference, 2, 8)


@pytest.mark.turn(2)
def test_only_constructors_make_a_circle(solution):
    reasoner = knowing(solution, ("a", ("Box", ("f", "a"))), ("b", ("Pair", "a", "a")))
    assert reasoner.consistent()
    assert reasoner.different(("f", "a"), "b")
    assert not reasoner.different(("f", "b"), "b")
    assert reasoner.different("Nil", "a")


@pytest.mark.turn(3)
def test_histories_with_products(solution, reference):
    check_histories(solution, reference, 3, 14)


@pytest.mark.turn(3)
@pytest.mark.parametrize(
    ("equations", "a", "b", "follows"),
    [
        ([("ab", "cc"), ("ad", "ee")], "ccd", "bee", True),
        ([("ab", "ac")], "bb", "cc", False),
        ([("aa", "aaaaaaaa"), ("aaa", "aaaaaaa")], "aa", "aaaa", True),
        ([("aa", "aaaaaaaa"), ("aaa", "aaaaaaa")], "aa", "aaa", False),
        ([("ab", "abccccc"), ("cccccccc", "d")], "ab", "abddddd", True),
        ([("ab", "abccccc"), ("cccccccc", "d")], "ab", "abdddd", False),
        ([("ae", "aebbbbbb"), ("bbbbbbb", "cccccccc"), ("ccccccc", "d")], "ae", "aedddd", False),
    ],
)
def test_products_that_must_grow_first(solution, equations, a, b, follows):
    reasoner = knowing(solution, *((product(x), product(y)) for x, y in equations))
    assert reasoner.equal(product(a), product(b)) == follows


@pytest.mark.turn(3)
def test_unions(solution):
    reasoner = knowing(solution, (("|", "a", "b"), "c"), (("|", "c", "d"), ("|", "a", "e")))
    assert reasoner.equal(("|", "c", "a"), "c")
    assert reasoner.equal(("|", "e", "a", "b"), ("|", "d", "c"))
    assert not reasoner.equal(("|", "c", "d"), "c")
    assert not reasoner.equal(product("aa"), "a")


@pytest.mark.turn(4)
def test_histories_with_sums(solution, reference):
    check_histories(solution, reference, 4, 12)


@pytest.mark.turn(4)
def test_sums_cannot_be_divided(solution):
    big = 10**17 + 3
    reasoner = knowing(
        solution, ((6 * big, "a"), (6 * big, "b")), ((-4 * big, ("+", "a", ("-", "b"))), 0)
    )
    assert reasoner.equal((2 * big, "a"), (2 * big, "b"))
    assert not reasoner.equal((big, "a"), (big, "b"))
    assert reasoner.equal((0, "c"), 0)
    assert not reasoner.different((2, "Nil"), (2, "None"))
    reasoner.assume_equal("odd", (3, "a"), (3, "b"))
    assert reasoner.equal("a", "b")
    assert not reasoner.equal(("*", "a", 0), 0)


@pytest.mark.turn(4)
def test_equalities_pass_between_all_the_laws(solution):
    def tower(name, flip):
        term = name
        for operation in ["+", "*", "|", "+", "|"] * 3:
            term = ("Box", (operation, *[term, "k"][::flip]))
        return term

    reasoner = knowing(solution, ("p", tower("x", 1)), ("q", tower("y", -1)))
    assert not reasoner.equal("p", "q")
    reasoner.assume_different("apart", ("f", "p"), ("f", "q"))
    assert reasoner.different(("Box", ("+", "x", "z")), ("Box", ("+", "z", "y")))
    assert reasoner.consistent()


@pytest.mark.turn(5)
def test_histories_with_retracting(solution, reference):
    check_histories(solution, reference, 5, 7)


@pytest.mark.turn(5)
def test_a_label_is_used_again(solution):
    reasoner = knowing(solution, ("a", "b"), ("b", "c"), ("Nil", "None"))
    reasoner.retract("0")
    reasoner.assume_equal("0", "c", "d")
    reasoner.retract("2")
    assert reasoner.partition(["a", "b", "c", "d"]) == [0, 1, 1, 1]


@pytest.mark.turn(5)
def test_small_steps_on_many_facts(solution):
    reasoner = knowing(solution, (("+", "u", "v"), "w"), *ladder(1400))
    assume, retract, equal = reasoner.assume_equal, reasoner.retract, reasoner.equal
    different = reasoner.different
    for n in range(450):
        assume("guess", "x1398", "y1398")
        assert equal(("+", "w", "x1400", f"z{n}"), ("+", "u", "y1400", f"z{n}", "v"))
        retract("guess")
        assert not different("x1399", "y1399")


@pytest.mark.turn(6)
def test_histories_with_explanations(solution, reference):
    check_histories(solution, reference, 6, 7)


@pytest.mark.turn(6)
def test_a_contradiction_can_be_the_best_reason(solution):
    reasoner = knowing(solution, ("a", "Nil"), ("c", "d"), ("a", "None"), ("x", "y"))
    assert reasoner.explain("x", "y") == reasoner.conflict() == ["0", "2"]
    assert reasoner.explain("d", "c") == ["1"]
    assert reasoner.explain(("|", "x", "x"), "x") == []


@pytest.mark.turn(6)
def test_retracting_keeps_the_order_of_the_rest(solution):
    reasoner = knowing(solution, ("p", "q"), ("x", "y"), ("y", "z"), ("x", "z"))
    reasoner.retract("0")
    assert reasoner.explain("x", "z") == ["1", "2"]


@pytest.mark.turn(6)
def test_a_long_explanation(solution):
    reasoner = knowing(solution, ("x0", "y0"), *ladder(600), ("x1", "y1"))
    assert reasoner.explain("x500", "y500") == [str(number) for number in range(1001)]
