import pytest


@pytest.fixture
def graph(solution):
    return solution.Graph()


def logged(graph, runs, name, function):
    return graph.computed(lambda: runs.append(name) or function())


def test_equal_values_cause_no_run(graph):
    runs, n = [], graph.signal(1)
    odd = logged(graph, runs, "odd", lambda: [n.get() % 2])
    label = logged(graph, runs, "label", lambda: str(odd.get()))
    assert label.get() == "[1]"
    n.set(2)
    n.set(1)
    label.get()
    n.set(3)
    label.get()
    assert runs == ["label", "odd", "odd"]
    for value in 4, 5:
        n.set(value)
        odd.get()
    assert (label.get(), runs.count("label")) == ("[1]", 1)


def test_conditions(graph):
    runs, n, other = [], graph.signal(2), graph.signal(0)
    nonzero = graph.computed(lambda: n.get() != 0)
    inverse = logged(graph, runs, "inverse", lambda: 1 / n.get() + other.get())
    safe = logged(
        graph, runs, "safe", lambda: (inverse.get(), nonzero.get()) if nonzero.get() else None
    )
    assert safe.get() == (0.5, True)
    n.set(0)
    assert safe.get() is None
    other.set(1)
    assert (safe.get(), runs) == (None, ["safe", "inverse", "safe"])
    n.set(1)
    assert safe.get() == (2, True)


def test_failures(graph):
    runs, n, error = [], graph.signal(0), KeyError("same")

    def risky():
        if n.get() < 2:
            raise error

    def careful():
        try:
            return inner.get()
        except KeyError:
            return "failed"

    inner, outer = logged(graph, runs, "i", risky), logged(graph, runs, "o", careful)
    assert outer.get() == "failed"
    graph.signal(0).set(1)
    with pytest.raises(KeyError, match="same"):
        inner.get()
    assert (outer.get(), runs) == ("failed", ["o", "i"])
    for value, result in (1, "failed"), (2, None), (0, "failed"):
        runs.clear()
        n.set(value)
        assert (outer.get(), runs) == (result, ["i", "o"])


def test_untracked(graph):
    a, b = graph.signal(1), graph.signal(10)
    inner = graph.computed(lambda: a.get())
    total = graph.computed(lambda: graph.untracked(lambda: inner.get()) + b.get())
    assert total.get() == 11
    graph.untracked(lambda: a.set(2))
    assert (total.get(), inner.get()) == (11, 2)
    b.set(20)
    assert total.get() == 22


def test_no_writes_while_computing(solution, graph):
    n, foreign = graph.signal(1), solution.Graph().signal(1)
    for function in lambda: n.set(1), lambda: graph.untracked(lambda: n.set(2)):
        with pytest.raises(RuntimeError):
            graph.computed(function).get()
    graph.computed(lambda: foreign.set(5)).get()
    assert (n.get(), foreign.get()) == (1, 5)
    n.set(3)


def test_many_paths(graph):
    n, unrelated = graph.signal(1), graph.signal(0)
    left = right = n
    for _ in range(28):
        left, right = [graph.computed(lambda a=left, b=right: a.get() + b.get()) for _ in range(2)]
    assert left.get() == 2**28
    unrelated.set(1)
    assert left.get() == 2**28
    n.set(2)
    assert left.get() == 2**29
