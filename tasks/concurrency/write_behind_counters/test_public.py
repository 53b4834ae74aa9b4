def test_batches(solution):
    batches = []
    counters = solution.Counters(lambda batch: batches.append(dict(batch)), 2)
    for key in "abac":
        counters.add(key)
    assert counters.flush() == 3
    assert batches == [{"a": 2, "b": 1}, {"c": 1}]


def test_nothing_to_write(solution):
    counters = solution.Counters(lambda batch: 1 / 0, 2)
    counters.add("a", 0)
    assert counters.flush() == 0
