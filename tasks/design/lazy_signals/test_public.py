def test_follows_a_signal(solution):
    graph = solution.Graph()
    price = graph.signal(2)
    double = graph.computed(lambda: price.get() * 2)
    assert double.get() == 4
    price.set(5)
    assert double.get() == 10


def test_is_lazy_and_cached(solution):
    runs = []
    value = solution.Graph().computed(lambda: runs.append(1))
    assert runs == []
    value.get()
    value.get()
    assert runs == [1]
