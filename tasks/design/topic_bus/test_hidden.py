import pytest


def hears(solution, pattern, topic):
    bus, seen = solution.Bus(), []
    bus.subscribe(pattern, lambda *event: seen.append(event))
    assert bus.publish(topic, 1) == []
    assert seen in ([], [(topic, 1)])
    return bool(seen)


@pytest.fixture
def bus(solution):
    return solution.Bus()


def test_no_globals(solution, bus):
    assert not any(hasattr(solution, name) for name in ("on", "off", "emit"))
    bus.subscribe("a", lambda *_: 1 / 0)
    assert solution.Bus().publish("a", 0) == []


@pytest.mark.parametrize(
    ("pattern", "topic", "expected"),
    [
        ("a.#", "a", True),
        ("#.a", "a", True),
        ("a.#.#.b", "a.b", True),
        ("#.b.*", "b.b.c.b.d", True),
        ("#", "a.b", True),
        ("*.#.*", "a", False),
        ("a.#", "ab", False),
        ("a*", "ab", False),
        ("a#", "a#", True),
        ("a.b", "a.*", False),
        ("b", "a.b", False),
        ("a.#.a", "a", False),
        ("x.#", "a.x", False),
        pytest.param("#.a." * 20 + "b", "a." * 50 + "c", False, id="many hashes"),
    ],
)
def test_matching(solution, pattern, topic, expected):
    assert hears(solution, pattern, topic) == expected


def test_priority_then_age(bus):
    seen = []
    for name, pattern, options in [
        ("a", "t", {"priority": -0.5}),
        ("b", "t", {}),
        ("c", "*", {"priority": 0}),
        ("d", "t", {}),
        ("e", "#", {"priority": 0.5}),
    ]:
        bus.subscribe(pattern, lambda *_, name=name: seen.append(name), **options)
    bus.publish("t", None)
    assert "".join(seen) == "ebcda"


def test_same_handler_twice(bus):
    seen = []

    def handler(topic, payload):
        seen.append(payload)

    bus.subscribe("t", handler)
    bus.subscribe("t", lambda *_: seen.append("between"))
    end = bus.subscribe("t", handler)
    bus.publish("t", 1)
    end()
    end()
    bus.publish("t", 2)
    assert seen == [1, "between", 1, 2, "between"]


def test_changes_during_delivery(bus):
    seen = []

    def first(topic, payload):
        seen.append(bus.publish("t", 2))
        bus.subscribe("t", lambda _, n: seen.append(("late", n)))
        bus.publish("t", 3)
        end()

    bus.subscribe("t", first, once=True)
    end = bus.subscribe("t", lambda *_: seen.append("ended"))
    bus.subscribe("t", lambda _, n: seen.append(n))
    bus.subscribe("t", lambda _, n: seen.append(("once", n)), once=True)
    assert bus.publish("t", 1) == []
    assert seen == [[], 1, ("once", 1), 2, 3, ("late", 3)]


def test_errors_are_collected(bus):
    def handler(topic, n):
        if n < 2:
            bus.publish(topic, n + 1)
        raise KeyError(n)

    bus.subscribe("t", handler)
    assert [error.args for error in bus.publish("t", 0)] == [(0,), (1,), (2,)]
    assert len(bus.publish("t", 2)) == 1


def test_interrupt(bus):
    seen = []

    def interrupt(topic, payload):
        bus.publish("t", "dropped")
        raise KeyboardInterrupt

    bus.subscribe("t", lambda *_: 1 / 0, once=True)
    bus.subscribe("t", interrupt, once=True)
    bus.subscribe("t", lambda _, payload: seen.append(payload), once=True)
    with pytest.raises(KeyboardInterrupt):
        bus.publish("t", "cut short")
    assert (bus.publish("t", "next"), seen) == ([], ["next"])
