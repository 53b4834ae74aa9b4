import copy

import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

VALUES = [None, 0, 0.0, False, "", 1, "a", "A", [], [1], (1,), {"rate": 1}, 1000, 1000.0]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def runs_of(model):
    runs = []
    for key, value in sorted(model.items()):
        start = runs.pop()[0] if runs and runs[-1][1:] == (key, value) else key
        runs.append((start, key + 1, value))
    return runs


def check_lookup(table, key, model, cell):
    if cell in model:
        assert table[key] == model[cell]
    else:
        with pytest.raises(KeyError) as caught:
            table[key]
        assert caught.value.args == (key,)


@pytest.mark.parametrize(("origin", "width"), [(0, 1), (10**15, 10**13 + 1), (-(2**70), 2**64 + 1)])
@settings(max_examples=5, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_behaves_like_a_dict(solution, origin, width, rng):
    """Each key of the model is a cell that stands for `width` keys of the table."""
    table, model, history = solution.RangeMap(), {}, []
    values = rng.sample(VALUES, 5)
    for _ in range(45):
        start = rng.randint(-10, 10)
        stop = start + rng.choice([-3, 0, 1, 1, 2, 3, 4, 6, 15])
        cells, span = range(start, stop), (origin + start * width, origin + stop * width)
        method = rng.choice(["assign", "assign", "assign", "erase", "shift", "shift"])
        if method == "assign":
            value = copy.copy(rng.choice(values))
            history.append((method, *span, value))
            assert table.assign(*span, value) is None
            model.update(dict.fromkeys(cells, value))
        elif method == "erase":
            history.append((method, *span))
            removed = [model.pop(cell) for cell in cells if cell in model]
            assert table.erase(*span) == len(removed) * width, shown(history)
        else:
            offset = rng.randint(-6, 6)
            history.append((method, *span, offset * width))
            assert table.shift(*span, offset * width) is None
            model.update({cell + offset: model.pop(cell) for cell in cells if cell in model})
        cell = rng.choice([start - 1, start, stop - 1, stop])
        check_lookup(table, origin + cell * width + rng.choice([0, width - 1]), model, cell)
        if rng.random() < 0.6:
            runs = table.runs()
            assert runs == [
                (origin + low * width, origin + high * width, value)
                for low, high, value in runs_of(model)
            ], shown(history)
            runs.clear()


def test_hundreds_of_runs(solution):
    table = solution.RangeMap()
    for key in range(300):
        table.assign(2 * key, 2 * key + 1, key)
    table.shift(0, 600, 1)
    assert table.runs() == [(2 * key + 1, 2 * key + 2, key) for key in range(300)]
    assert table.erase(-(10**400), 10**400) == 300


def test_values_are_kept_and_not_copied(solution):
    table, first, second = solution.RangeMap(), object(), object()
    table.assign(0, 4, first)
    table.assign(4, 6, second)
    table.shift(2, 6, 1)
    assert table.runs() == [(0, 2, first), (3, 5, first), (5, 7, second)]
    assert table[3] is first


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff21", "\U00020000", "\ud800", "\udfff", "?", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_only_equal_values_join(solution):
    table, origin = solution.RangeMap(), 10**400
    for key, value in enumerate([*TWINS, 1, 1.0, True], origin):
        table.assign(key, key + 1, value)
    table.shift(origin, 2 * origin, -origin)
    runs = [(key, key + 1, value) for key, value in enumerate(TWINS)]
    assert table.runs() == [*runs, (len(TWINS), len(TWINS) + 3, 1)]


def test_gaps_between_equal_values_stay(solution):
    table = solution.RangeMap()
    for key in range(260):
        table.assign(2 * key, 2 * key + 1, "a")
    assert table.runs() == [(2 * key, 2 * key + 1, "a") for key in range(260)]
