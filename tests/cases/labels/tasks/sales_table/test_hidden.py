import pandas as pd

def frame():
    return pd.DataFrame({"shop": ["b", "a", "b"], "amount": [1, 2, 4]})

def test_totals(solution):
    df = frame()
    got = solution.totals(df)
    assert isinstance(got, pd.Series) and got.name == "amount"
    assert got.to_dict() == {"a": 2, "b": 5} and list(got.index) == ["a", "b"]
    pd.testing.assert_frame_equal(df, frame())

def test_options(solution):
    solution.totals(frame())
    assert pd.get_option("display.max_rows") == 60
