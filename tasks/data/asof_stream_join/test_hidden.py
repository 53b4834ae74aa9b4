import pytest


class Source:
    def __init__(self, rows):
        self.rows, self.reads = iter(rows), 0

    def __iter__(self):
        return self

    def __next__(self):
        self.reads += 1
        return next(self.rows)


QUOTES = [
    (-2, "a", 1),
    (0, "a", 2),
    (0, "a", 0),
    (0, None, 9),
    (1, 0, 5),
    (3, "a", None),
    (5, "a", 7),
]


@pytest.mark.parametrize(
    ("tolerance", "values"),
    [
        (None, [None, 1, 0, None, 0, 5, None, 7]),
        (0, [None, None, 0, None, None, None, None, None]),
        (1, [None, 1, 0, None, None, 5, None, None]),
    ],
)
def test_values(solution, tolerance, values):
    events = [
        (time, key, "e")
        for time, key in [
            (-3, "a"),
            (-1, "a"),
            (0, "a"),
            (0, None),
            (2, "a"),
            (2, 0),
            (3, "a"),
            (9, "a"),
        ]
    ]
    assert list(solution.asof_join(events, QUOTES, tolerance=tolerance)) == [
        (*event, value) for event, value in zip(events, values, strict=True)
    ]


def test_reads_only_what_is_needed(solution):
    events = Source(
        [(0, None, 0), (1, "a", 0), (2, "a", 0), (8, None, 0), (8, "a", 0), (9, "a", 0)]
    )
    quotes = Source([(1, "a", 1), (3, "b", 2), (4, "a", 3)])
    results = solution.asof_join(events, quotes)
    assert (events.reads, quotes.reads) == (0, 0)
    assert [(events.reads, quotes.reads) for _ in results] == [
        (1, 0),
        (2, 2),
        (3, 2),
        (4, 2),
        (5, 4),
        (6, 4),
    ]


@pytest.mark.parametrize(
    ("events", "quotes", "row"),
    [
        ([(0, None, 0), (-1, None, 0)], [], (-1, None, 0)),
        ([(-5, "a", 0), (9, "a", 0)], [(0, "a", 1), (-1, None, 1)], (-1, None, 1)),
    ],
)
def test_out_of_order(solution, events, quotes, row):
    results = solution.asof_join(events, quotes)
    assert next(results) == (*events[0], None)
    with pytest.raises(ValueError) as caught:
        next(results)
    assert caught.value.args == (row,)
