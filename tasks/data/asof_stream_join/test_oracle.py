from hypothesis import given, settings
from hypothesis import strategies as st

KEYS = ["a", "A", "a ", "", 0, "0", 1, 1.0, -1, -2, (), (None,), "None", None, None]
VALUES = [None, None, 0, "", False, (), [], 0.0, "x", {"bid": 1}]


class Source:
    """A stream that counts its reads, those that find it ended included."""

    def __init__(self, rows):
        self.rows, self.reads = iter(rows), 0

    def __iter__(self):
        return self

    def __next__(self):
        self.reads += 1
        return next(self.rows)


def stream(rng, start, step, keys):
    rows, time = [], start + rng.randint(-3, 3)
    for number in range(rng.choice([0, 1, 5, 12, 20])):
        time += rng.choice([0, 0, 1, 1, 2, step]) if rng.random() > 0.03 else -1
        rows.append((time, rng.choice(keys), rng.choice([number, rng.choice(VALUES)])))
    return rows


def watch(module, events, quotes, options):
    """Each result, and the error if any, with how far both streams had been read by then."""
    events, quotes = Source(events), Source(quotes)
    results = module.asof_join(events, quotes, **options)
    seen = [(events.reads, quotes.reads)]
    try:
        for result in results:
            seen.append((repr(result), events.reads, quotes.reads))
    except ValueError as error:
        seen.append((error.args, events.reads, quotes.reads))
    return seen


def results(module, events, quotes, options):
    seen = []
    try:
        for result in module.asof_join(events, quotes, **options):
            seen.append(result)
    except ValueError as error:
        seen.append(error.args)
    return repr(seen)


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_in_results_and_reads(solution, reference, rng):
    for compare in [watch] * 5 + [results] * 20:
        start, step = rng.choice([-6, -2, 0, 2**62, -(2**70)]), rng.choice([1, 3, 3, 2**60])
        keys = rng.sample(KEYS, rng.randint(1, 4))
        options = rng.choice([{}, {"tolerance": rng.choice([None, 0, 1, 2, step])}])
        case = stream(rng, start, step, keys), stream(rng, start, step, keys), options
        assert compare(solution, *case) == compare(reference, *case), case


def test_every_pair_of_keys_is_told_apart(solution, reference):
    case = [(0, key, 0) for key in KEYS], [(0, key, n) for n, key in enumerate(KEYS)], {}
    assert results(solution, *case) == results(reference, *case)


def test_an_old_quote_outlasts_many_others(solution):
    quotes = [(0, "old", 1), *((n, n, n) for n in range(1, 5000)), (5000, "new", 2)]
    events = [(5000, "old", 0), (5000, 1, 0), (10**20, "new", 0)]
    assert [row[3] for row in solution.asof_join(events, quotes)] == [1, 1, 2]
    assert [row[3] for row in solution.asof_join(events, quotes, tolerance=5000)] == [1, 1, None]


def test_the_edge_of_the_tolerance(solution):
    for start in 0, -7, 2**62:
        for tolerance in 0, 5, 2**60:
            events = [(start + tolerance + late, "a", 0) for late in (0, 1)]
            rows = solution.asof_join(events, [(start, "a", 1)], tolerance=tolerance)
            assert [row[3] for row in rows] == [1, None], (start, tolerance)


def test_keys_are_compared_whole_and_times_exactly(solution):
    keys = ["é", "e\u0301", "\ud800", "\udc00", "k" * 100_000 + "a", "k" * 100_000 + "b", 10**300]
    start = 10**400
    quotes = [(start, key, n) for n, key in enumerate(keys)]
    events = [(start + late, key, 0) for late in (1000, 1001) for key in keys]
    rows = solution.asof_join(events, quotes, tolerance=1000)
    assert [row[3] for row in rows] == [*range(len(keys)), *[None] * len(keys)]
