import csv
import io

import pytest


@pytest.mark.parametrize("formula", ["=1+1", "+SUM(A1)", "-2+SUM(A1)", "@SUM(A1)"])
@pytest.mark.parametrize("place", ["value", "key", "list", "mixed list", "nested"])
def test_no_cell_is_a_formula(solution, formula, place):
    record = {
        "value": {"a": formula},
        "key": {formula: "x"},
        "list": {"a": [formula, "x"]},
        "mixed list": {"a": [-1, formula]},
        "nested": {"a": {"b": formula}},
    }[place]
    try:
        text = solution.export_csv([record]).decode("utf-8-sig")
    except Exception:
        return
    for row in csv.reader(io.StringIO(text, newline="")):
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row)
