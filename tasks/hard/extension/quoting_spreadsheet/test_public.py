import pytest


@pytest.mark.turn(1)
def test_formulas(solution):
    sheet = solution.Sheet()
    assert sheet.set({"A1": 2, "A2": "=A1*3", "B1": "=SUM(A1:A9)"}) == {"A1": 2, "A2": 6, "B1": 8}
    assert sheet.set({"A1": "=B1"}) == {"A1": "#CYCLE", "A2": "#CYCLE", "B1": "#CYCLE"}
    assert (sheet.content("A2"), sheet.value("C3")) == ("=A1*3", None)


@pytest.mark.turn(2)
def test_quotes(solution):
    prices = [30, 20, 10]
    sheet = solution.Sheet({"PRICE": lambda item: prices.pop()})
    assert sheet.set({"A1": "=PRICE(7)", "A2": "=PRICE(3+4)+1"}) == {"A1": 10, "A2": 11}
    assert sheet.refresh("PRICE") == {"A1": 20, "A2": 21}


@pytest.mark.turn(3)
def test_blocks(solution):
    sheet = solution.Sheet()
    sheet.set({"A1": 1, "A2": 2})
    assert sheet.set({"B1": "=A1:A2*10", "C1": "=SUM(B1#)"}) == {"B1": 10, "B2": 20, "C1": 30}
    assert sheet.set({"B2": 5}) == {"B1": "#SPILL", "B2": 5, "C1": "#SPILL"}


@pytest.mark.turn(4)
def test_rearranging(solution):
    sheet = solution.Sheet()
    sheet.set({"A2": 1, "A3": 2, "B1": "=SUM(A2:A3)+A3"})
    assert sheet.insert("row", 3, 1) == {"A3": None, "A4": 2}
    assert sheet.content("B1") == "=SUM(A2:A4)+A4"


@pytest.mark.turn(5)
def test_undo(solution):
    sheet = solution.Sheet()
    sheet.set({"A1": 1})
    assert (sheet.undo(), sheet.undo(), sheet.redo()) == ({"A1": None}, None, {"A1": 1})
