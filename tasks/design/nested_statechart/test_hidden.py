import pytest

STATES = ["a", "ab", "a.x", "a.x.p", "a.x.q", "a.xy", "ab.z"]


def build(module, transitions, react=lambda entry: None):
    log = []

    def notify(kind, name):
        log.append({"enter": "+", "exit": "-"}[kind] + name)
        react(log[-1])

    return module.Machine(STATES, transitions, notify), log


@pytest.mark.parametrize(
    ("source", "target", "steps"),
    [
        ("a.x.p", "a.x.p", "-a.x.p +a.x.p"),
        ("a.x.p", "a.xy", "-a.x.p -a.x +a.xy"),
        ("a.x", "a.x.q", "-a.x.p -a.x +a.x +a.x.q"),
        ("a.x.p", "a.x", "-a.x.p -a.x +a.x +a.x.p"),
        ("a", "a.x.q", "-a.x.p -a.x -a +a +a.x +a.x.q"),
        ("a.x", "ab", "-a.x.p -a.x -a +ab +ab.z"),
        ("a", "ab.*", "-a.x.p -a.x -a +ab +ab.z"),
        ("a.x.p", "a.x.*", "-a.x.p -a.x +a.x +a.x.p"),
    ],
)
def test_steps(solution, source, target, steps):
    machine, log = build(solution, [(source, "go", target, None)])
    machine.send("go")
    assert log == ["+a", "+a.x", "+a.x.p", *steps.split()]
    assert machine.state == log[-1][1:]


def test_choice(solution):
    asked = []

    def guard(name):
        return lambda payload: asked.append(name) or name == payload

    machine, log = build(
        solution,
        [
            ("a", "go", "ab", guard("outer")),
            ("ab", "go", "a", None),
            ("a.x", "go", None, guard("first")),
            ("a.x", "go", "a.xy", guard("second")),
            ("a.x.p", "other", "ab", None),
        ],
    )
    machine.send("go")
    machine.send("go", "first")
    assert (asked, log[3:]) == (["first", "second", "outer", "first"], [])
    machine.send("go", payload="outer")
    assert machine.state == "ab.z"


def test_history(solution):
    targets = ["a", "ab", "a.*", "a.x.*", "a.x.q", "a.xy"]
    machine, _ = build(
        solution, [(top, target, target, None) for top in ("a", "ab") for target in targets]
    )
    for event, state in [
        ("a.x.q", "a.x.q"),
        ("a.*", "a.x.q"),
        ("a.xy", "a.xy"),
        ("ab", "ab.z"),
        ("a.*", "a.xy"),
        ("a.x.*", "a.x.q"),
        ("a", "a.x.p"),
    ]:
        machine.send(event)
        assert machine.state == state


def test_run_to_completion(solution):
    def react(entry):
        if entry == "-a.x.p":
            machine.send("next", 1)
            machine.send("last")

    machine, log = build(
        solution,
        [
            ("a.x.p", "go", "a.x.q", None),
            ("a.x.q", "next", "a.xy", lambda n: n),
            ("a.xy", "last", "ab", None),
        ],
        react,
    )
    machine.send("go")
    assert " ".join(log[3:]) == "-a.x.p +a.x.q -a.x.q -a.x +a.xy -a.xy -a +ab +ab.z"


def test_failing_guard(solution):
    def first(payload):
        machine.send("bad")
        machine.send("leave")
        return True

    machine, _ = build(
        solution,
        [
            ("a", "go", "a.xy", first),
            ("a", "bad", "a", lambda _: 1 / 0),
            ("a", "leave", "ab", None),
        ],
    )
    with pytest.raises(ZeroDivisionError):
        machine.send("go")
    machine.send("unknown")
    assert machine.state == "a.xy"
    machine.send("leave")
    assert machine.state == "ab.z"
