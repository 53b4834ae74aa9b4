from random import Random

import pytest
from typing_model import Model, check_session, outcome

IDENTITY = ("fun", "x", "x")
NEVER = ("call", ("rec", "f", "x", ("call", "f", "x")), 0)
ANY_TO_ITSELF = [("fun", 1, 1), ("var",)]


def fun(names, body):
    for name in reversed(names):
        body = ("fun", name, body)
    return body


def same(first, second):
    return ("if", True, first, second)


def record(**fields):
    return ("record", fields)


def check_sessions(solution, reference, turn, count):
    for seed in range(count):
        check_session(solution, reference, Random(100 * turn + seed), turn, 6)


def check_definitions(solution, expressions, recursive=False):
    """Defines `d0`, `d1` and so on, takes them back, and returns the numbers of the rejected."""
    session = solution.Session(recursive=True) if recursive else solution.Session()
    models, rejected = [Model(recursive)], []

    def compare():
        for name in models[-1].scope:
            assert session.type_of(name) == models[-1].type_of(name), name

    for number, expression in enumerate(expressions):
        expected, after = models[-1].run(f"d{number}", expression)
        assert outcome(solution, session.define, f"d{number}", expression) == expected, expression
        if after is models[-1]:
            rejected.append(number)
        else:
            models.append(after)
        compare()
    while models.pop().scope:
        session.undo()
        compare()
    assert outcome(solution, session.type_of, "d0") == "rejected"
    return rejected


@pytest.mark.turn(1)
def test_random_functions(solution, reference):
    check_sessions(solution, reference, 1, 3)


@pytest.mark.turn(1)
@pytest.mark.parametrize(
    "expression",
    [
        ("call", fun("x", 1), fun("y", ("call", "y", "y"))),
        ("call", IDENTITY, "x"),
        ("rec", "f", "x", "f"),
        ("if", 1, 2, 3),
    ],
)
def test_no_type(solution, expression):
    with pytest.raises(solution.Rejected):
        solution.Session().infer(expression)


@pytest.mark.turn(1)
def test_huge_equal_types(solution):
    double = fun("xf", ("call", ("call", "f", "x"), "x"))
    tower = 0
    for _ in range(40):
        tower = ("call", double, tower)
    assert len(solution.Session().infer(same(tower, tower))) == 161


@pytest.mark.turn(2)
def test_random_definitions(solution, reference):
    check_sessions(solution, reference, 2, 4)


@pytest.mark.turn(2)
def test_what_is_generalised(solution):
    twice_left = fun("f", ("add", ("call", "f", NEVER), 1))
    expressions = [
        ("call", IDENTITY, twice_left),
        ("ref", NEVER),
        fun("x", ("write", "d1", "x")),
        ("add", ("write", "d1", 1), True),
        ("let", "y", IDENTITY, "y"),
        ("call", "d2", fun("xy", "x")),
        fun("x", ("let", "y", fun("z", ("call", "x", "z")), same(("call", "y", 1), "y"))),
        ("let", "y", fun("z", "d1"), ("write", ("call", "y", 0), fun("xy", "y"))),
        ("rec", "f", "x", ("ref", "x")),
        ("call", "d8", "d8"),
    ]
    assert check_definitions(solution, expressions) == [3, 6]


@pytest.mark.turn(2)
def test_a_long_session(solution):
    session = solution.Session()
    define = session.define
    define("cell", ("ref", NEVER))
    for number in range(800):
        assert define(f"f{number}", IDENTITY) == ANY_TO_ITSELF
    assert session.infer(("write", "cell", ("call", "f0", 1))) == [("int",)]
    assert session.type_of("cell") == [("ref", 1), ("var", "weak")]


@pytest.mark.turn(3)
def test_random_rows(solution, reference):
    check_sessions(solution, reference, 3, 6)


@pytest.mark.turn(3)
def test_what_a_rest_lacks(solution):
    expressions = [
        fun("r", ("remove", ("extend", "r", "a", 1), "a")),
        ("call", "d0", record(a=1)),
        fun("r", same(("extend", "r", "a", 1), ("extend", "r", "b", 1))),
        ("call", IDENTITY, fun("r", ("get", "r", "b"))),
        fun("r", ("call", "d3", ("call", "d0", "r"))),
        ("call", "d3", record(a=1, b=2)),
        ("call", "d3", record(c=1, b=True)),
        record(a=IDENTITY, b=("tag", "a", IDENTITY)),
        record(a=IDENTITY, b=("tag", "a", ("add", 1, 1))),
        fun("v", ("match", "v", {"a": ("x", ("tag", "a", 1))}, ("w", "w"))),
        fun("r", same("r", ("extend", ("remove", "r", "a"), "a", "r"))),
    ]
    assert check_definitions(solution, expressions) == [1, 2, 5, 9, 10]


@pytest.mark.turn(3)
def test_copies_that_turn_out_equal(solution):
    body = "f"
    for _ in range(40):
        body = ("let", "f", fun("x", record(a=("call", "f", "x"), b=("call", "f", "x"))), body)
    pairs = [("record", {"a": n + 1, "b": n + 1}, None) for n in range(2, 41)]
    last = ("record", {"a": 1, "b": 1}, None)
    nodes = solution.Session().infer(("let", "f", IDENTITY, body))
    assert nodes == [("fun", 1, 2), ("var",), *pairs, last]


@pytest.mark.turn(4)
def test_random_equality(solution, reference):
    check_sessions(solution, reference, 4, 6)


@pytest.mark.turn(4)
def test_demands_reach_late_labels(solution):
    expressions = [
        fun("r", ("if", ("equal", "r", "r"), ("get", "r", "a"), 1)),
        ("call", "d0", record(a=1, b=IDENTITY)),
        ("call", "d0", record(a=1, b=("ref", IDENTITY))),
        ("ref", ("tag", "a", NEVER)),
        ("add", ("equal", ("read", "d3"), NEVER), 1),
        ("equal", ("read", "d3"), NEVER),
        ("write", "d3", ("tag", "b", IDENTITY)),
        ("write", "d3", ("tag", "b", ("tag", "c", NEVER))),
    ]
    assert check_definitions(solution, expressions) == [1, 4, 6]


@pytest.mark.turn(5)
def test_random_infinite_types(solution, reference):
    check_sessions(solution, reference, 5, 8)


@pytest.mark.turn(5)
def test_cycles(solution):
    def loop(steps):
        inner = "x"
        for _ in range(steps):
            inner = ("tag", "a", inner)
        return fun("x", same("x", inner))

    consumer = ("rec", "f", "g", ("call", "g", record(a="f", b=NEVER)))
    flipping = fun(
        "x", same("x", record(a=fun("y", same(0, ("get", same("y", "x"), "c"))), b=NEVER, c=0))
    )
    expressions = [
        loop(2),
        same(loop(2), loop(3)),
        record(a=fun("y", ("call", "y", "y"))),
        fun("x", ("write", "x", "x")),
        ("call", IDENTITY, consumer),
        ("call", flipping, NEVER),
        fun("x", ("equal", ("call", "d1", "x"), "x")),
        ("equal", "d5", "d5"),
        fun("r", same("r", ("extend", "r", "a", 1))),
        fun("f", same(("call", "f", record(a="f")), "f")),
    ]
    assert check_definitions(solution, expressions, recursive=True) == [2, 3, 7, 8, 9]


@pytest.mark.turn(6)
def test_random_annotations(solution, reference):
    check_sessions(solution, reference, 6, 8)


@pytest.mark.turn(6)
def test_claims(solution):
    def keeping(*rest):
        return [("fun", 1, 1), ("record", {}, 2), ("rest", *rest)]

    drop = fun("r", ("remove", ("extend", "r", "a", 1), "a"))
    compared = fun("x", ("if", ("equal", "x", "x"), "x", "x"))
    expressions = [
        ("has", IDENTITY, ANY_TO_ITSELF),
        ("has", IDENTITY, [("fun", 1, 2), ("var",), ("var",)]),
        ("has", "d0", ANY_TO_ITSELF),
        ("has", "d0", [("fun", 1, 1), ("int",)]),
        fun("y", ("has", fun("x", same("x", "y")), ANY_TO_ITSELF)),
        ("has", ("call", IDENTITY, IDENTITY), ANY_TO_ITSELF),
        ("has", drop, keeping([])),
        ("has", drop, keeping(["a", "b"])),
        ("has", compared, keeping([])),
        ("has", compared, keeping([], "eq")),
        ("has", fun("r", same("r", record())), keeping([])),
        ("has", ("tag", "a", 1), [("variant", {"a": 1}, None), ("int",)]),
        fun("y", ("has", fun("x", same("x", "y")), keeping([]))),
    ]
    assert check_definitions(solution, expressions) == [1, 2, 4, 5, 6, 8, 10, 12]
