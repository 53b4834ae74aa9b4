import pytest
from background_calls import background


def test_order_of_entry(solution):
    batches = []
    counters = solution.Counters(lambda batch: batches.append(list(batch.items())), 2)
    for key, delta in [("a", 1), ("b", 2), ("c", -3), ("a", -1), ("d", 0), ("a", 5), ("b", 1)]:
        counters.add(key, delta)
    assert [counters.unwritten(key) for key in "abcd"] == [5, 3, -3, 0]
    assert (counters.flush(), counters.flush(), counters.unwritten("a")) == (3, 0, 0)
    assert batches == [[("b", 3), ("c", -3)], [("a", 5)]]


def test_other_threads_during_a_write(solution):
    seen = []

    def meanwhile():
        counters.add("b", 10)
        return counters.unwritten("a"), counters.unwritten("b"), counters.flush()

    def write(batch):
        seen.append(dict(batch))
        if len(seen) < 4:
            seen.append(background(meanwhile).result(5))

    counters = solution.Counters(write, 1)
    counters.add("a")
    counters.add("b")
    assert (counters.flush(), counters.flush()) == (2, 1)
    assert seen == [{"a": 1}, (1, 11, None), {"b": 1}, (0, 21, None), {"b": 20}]


def test_flush_from_inside_write(solution):
    seen = []
    counters = solution.Counters(lambda batch: seen.append(counters.flush()), 1)
    counters.add("a")
    assert (background(counters.flush).result(5), seen) == (1, [None])


@pytest.mark.parametrize("kind", [OSError, KeyboardInterrupt])
def test_failure_puts_the_rest_back(solution, kind):
    batches = []

    def write(batch):
        batches.append(list(batch.items()))
        batch.clear()
        if len(batches) == 2:
            for key, delta in [("z", 7), ("e", 2), ("a", 4), ("c", -1)]:
                counters.add(key, delta)
            raise kind

    counters = solution.Counters(write, 2)
    for key in "abcde":
        counters.add(key)
    with pytest.raises(kind):
        counters.flush()
    assert [counters.unwritten(key) for key in "abcdez"] == [4, 0, 0, 1, 3, 7]
    assert counters.flush() == 4
    assert batches[2:] == [[("d", 1), ("e", 3)], [("z", 7), ("a", 4)]]
