import pytest

IDENTITY = ("fun", "x", "x")


@pytest.mark.turn(1)
def test_inference(solution):
    twice = ("fun", "f", ("fun", "x", ("call", "f", ("call", "f", "x"))))
    assert solution.Session().infer(twice) == [("fun", 1, 1), ("fun", 2, 2), ("var",)]
    with pytest.raises(solution.Rejected):
        solution.Session().infer(("add", 1, True))


@pytest.mark.turn(2)
def test_weak_variables(solution):
    session = solution.Session()
    assert session.define("r", ("ref", IDENTITY)) == [("ref", 1), ("fun", 2, 2), ("var", "weak")]
    session.define("n", ("call", ("read", "r"), 1))
    assert session.type_of("r") == [("ref", 1), ("fun", 2, 2), ("int",)]


@pytest.mark.turn(3)
def test_records(solution):
    assert solution.Session().infer(("fun", "r", ("remove", "r", "a"))) == [
        ("fun", 1, 4),
        ("record", {"a": 2}, 3),
        ("var",),
        ("rest", ["a"]),
        ("record", {}, 3),
    ]


@pytest.mark.turn(4)
def test_equality(solution):
    nodes = solution.Session().infer(("fun", "x", ("equal", "x", "x")))
    assert nodes == [("fun", 1, 2), ("var", "eq"), ("bool",)]


@pytest.mark.turn(5)
def test_infinite_types(solution):
    nodes = solution.Session(recursive=True).infer(("rec", "f", "x", ("record", {"next": "f"})))
    assert nodes == [("fun", 1, 2), ("var",), ("record", {"next": 0}, None)]


@pytest.mark.turn(6)
def test_annotations(solution):
    nodes = solution.Session().infer(("has", IDENTITY, [("fun", 1, 2), ("int",), ("int",)]))
    assert nodes == [("fun", 1, 1), ("int",)]
