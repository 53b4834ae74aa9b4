from hypothesis import given, settings
from hypothesis import strategies as st

# No other control characters, since the spec leaves open how they are made harmless.
ALPHABETS = [
    "ab",
    "ab日\u0301 ",
    "a  \t\r\n\xa0\u2003\u3000",
    "a|…\\%{é±Ωｱ\u093e\ue000",
    "a日Ａ😀\u1100\u1161\U00020000\U0001d400\u302e",
    "a日 \u0301\u0941\u20dd\u200b\u200d\xad\ufeff\ufe0f\u3099\u0600\U000e0100",
]


def outcome(module, rows, options):
    given = [list(row) for row in rows]
    try:
        result = module.render_table(given, **options)
    except ValueError as error:
        result = error.args
    assert given == rows
    return result


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for alphabet in ALPHABETS * 6:
        columns, longest = rng.randint(1, 5), rng.choice([1, 3, 9])
        rows = [
            [
                "".join(rng.choices(alphabet, k=rng.randint(0, longest)))
                for _ in range(rng.choice([columns, rng.randint(0, columns)]))
            ]
            for _ in range(rng.randint(0, 4))
        ]
        options = {}
        if rng.random() < 0.8:
            tight = max(0, 4 * columns - 5 + rng.randint(0, columns * longest // 2 + 2))
            options["max_width"] = rng.choice([None, 0, tight, tight, tight, tight, tight])
        if rng.random() < 0.6:
            options["right"] = rng.choice([list, tuple, set])(rng.choices(range(columns), k=2))
        expected = outcome(reference, rows, options)
        assert outcome(solution, rows, options) == expected, (rows, options)


def test_large_tables(solution, reference):
    tall = [["a", str(n)] for n in range(1100)] + [["wider", "", "last"]]
    wide = [["x" * 1500, "日" * 300, "a \n" * 40, *"abcdefghijkl"]]
    for rows, width in (tall, None), (wide, None), (wide, 90):
        options = {"max_width": width, "right": [1]}
        same = outcome(solution, rows, options) == outcome(reference, rows, options)
        assert same, options


def test_wide_columns_that_tie(solution, reference):
    rows = [["a" * 300, "e\u0301" * 300, "é" * 300], ["a" + "\u0301" * 20_000]]
    for width in 906, 905, 904, 800, 10**30:
        options = {"max_width": width}
        same = outcome(solution, rows, options) == outcome(reference, rows, options)
        assert same, width


def test_a_cut_comes_after_any_number_of_characters_without_width(solution):
    for mark in "\u0301", "\u20dd", "\u200b":
        for count in 40, 1100:
            run = mark * count
            for kept in f"a{run}b", f"{run}ab", f"日{run}":
                same = solution.render_table([[kept + "cdef"]], max_width=3) == kept + "…\n"
                assert same, (mark, count)
