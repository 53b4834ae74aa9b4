def hears(solution, pattern, topic):
    bus, seen = solution.Bus(), []
    bus.subscribe(pattern, lambda *event: seen.append(event))
    assert bus.publish(topic, 1) == []
    assert seen in ([], [(topic, 1)])
    return bool(seen)


def test_star(solution):
    assert hears(solution, "order.*", "order.paid")
    assert not hears(solution, "order.*", "order.paid.late")


def test_hash(solution):
    assert hears(solution, "order.#", "order.paid.late")
