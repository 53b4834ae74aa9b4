from random import Random

import pytest
from sheet_model import check_history


def check_histories(solution, turn, count):
    for seed in range(count):
        check_history(solution, Random(100 * turn + seed), turn, 45)


@pytest.mark.turn(1)
@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("=3<2<1", 1),
        ("=1+2<2*2", 1),
        ("=20-7-3*4/5", 11),
        ("=(0-7)/2", -4),
        ("=IFERROR(SUM(#REF),4)+IF(0,#REF,1)", 5),
        ("=1/0+AB10", "#DIV"),
        ("=IFERROR(AB10,1)", "#CYCLE"),
    ],
)
def test_syntax(solution, formula, value):
    changed = solution.Sheet().set({"AB10": formula})
    assert changed == {"AB10": value}
    assert type(changed["AB10"]) is type(value)


@pytest.mark.turn(1)
def test_histories_of_formulas(solution):
    check_histories(solution, 1, 4)


@pytest.mark.turn(1)
def test_huge_range_and_long_cycle(solution):
    sheet = solution.Sheet()
    chain = {f"B{row}": f"=B{row + 1}+1" for row in range(2, 1202)}
    sheet.set({"A1": "=SUM(C2:ZZ1000000)", "ZZ1000000": 5, "Z77": "=B2", **chain})
    assert sheet.value("A1") == 1205
    assert sheet.set({"B1202": "=A1"}) == dict.fromkeys([*chain, "A1", "Z77", "B1202"], "#CYCLE")


@pytest.mark.turn(2)
def test_histories_with_quotes(solution):
    check_histories(solution, 2, 8)


@pytest.mark.turn(2)
def test_a_dependency_turns_round(solution):
    calls = []
    sheet = solution.Sheet({"P": lambda number: calls.append(number) or number + 1})
    sheet.set({"A1": 1, "B1": "=IF(A1,P(C1),10)", "C1": "=IF(A1,20,P(B1))", "D1": "=P(B1+C1)"})
    assert sheet.set({"A1": 0}) == {"A1": 0, "B1": 10, "C1": 11, "D1": 22}
    assert calls == [20, 41, 10, 21]


@pytest.mark.turn(2)
def test_a_formula_gets_deeper_and_keeps_its_value(solution):
    calls = []
    sheet = solution.Sheet({"P": lambda number: calls.append(number) or number})
    sheet.set({"A1": 1, "A2": "=A1", "A3": "=A2", "A4": "=A3", "A5": "=A4"})
    sheet.set({"B1": "=1", "B2": "=B1", "B3": "=P(B2+A1)"})
    assert sheet.set({"B1": "=A5"}) == {}
    assert sheet.set({"A1": 5})["B3"] == 10
    assert calls == [2, 10]


@pytest.mark.turn(3)
def test_histories_with_blocks(solution):
    check_histories(solution, 3, 10)


@pytest.mark.turn(3)
def test_sizes_do_not_hold_each_other_up(solution):
    sheet = solution.Sheet()
    sheet.set({"A1": "=IF(1,7,B1#+C1#)", "B1": "=A1#+1", "C1": "=D1:D2", "E1": "=SUM(B1#)"})
    assert sheet.value("E1") == 16
    assert sheet.set({"C1": "=D1"}) == {"A2": None, "B2": None, "C2": None, "E1": 8}


@pytest.mark.turn(3)
def test_refusals_cascade(solution):
    sheet = solution.Sheet()
    sheet.set({"D1": "=X1:X2+1", "C2": "=X1:Y2+2", "B3": "=X1:Y2+3", "A4": "=X1:Y1+4"})
    assert sheet.set({"D2": 0}) == {"D1": "#SPILL", "D2": 0}
    sheet.set({"D2": None})
    assert sheet.set({"D1": None}) == {
        **dict.fromkeys(["D1", "C4"]),
        **dict.fromkeys(["C2", "D2", "C3", "D3"], 2),
        "B3": "#SPILL",
        "A4": 4,
        "B4": 4,
    }


@pytest.mark.turn(4)
def test_histories_with_rearranging(solution):
    check_histories(solution, 4, 7)


@pytest.mark.turn(4)
def test_rearranging_huge_ranges(solution):
    sheet = solution.Sheet()
    sheet.set({"A1": "=SUM(B2:Z900000)+SUM(C2:C3)", "Z900000": 4})
    assert sheet.insert("column", 5, 30) == {"Z900000": None, "BD900000": 4}
    sheet.move("B2:C900000", "BE2")
    assert sheet.content("A1") == "=SUM(D2:BF900000)+SUM(BF2:BF3)"
    sheet.delete("row", 3, 800000)
    assert sheet.content("A1") == "=SUM(D2:BF100000)+SUM(BF2:BF2)"
    assert sheet.move("BD50:BD100000", "A50") == {"A1": 0, "BD100000": None, "A100000": 4}


@pytest.mark.turn(5)
def test_histories_with_undo(solution):
    check_histories(solution, 5, 8)


@pytest.mark.turn(5)
def test_small_edits_of_a_large_sheet(solution):
    """A gate reads the end of one long chain, and a heavy part of the sheet depends on it."""
    sheet = solution.Sheet()
    cells = {"A1": 1, "B1": "=(A1<1000000)+C1", "G1": 0, "G2": "=G1+A1"}
    cells |= {f"C{row}": f"=C{row + 1}" for row in range(1, 1000)}
    cells |= {f"{column}1": "=B1+Z1:Z30" for column in "HIJKLMNOPQRSTUVW"}
    cells |= {f"D{row}": "=SUM(H1:W30)" for row in range(1, 60)}
    cells |= {f"E{row}": f"=B1+E{row + 1}" for row in range(1, 4000)}
    sheet.set(cells)
    edit, undo = sheet.set, sheet.undo
    for number in range(2, 2000):
        assert edit({"A1": number}) == {"A1": number, "G2": number}
    for number in range(100):
        assert edit({"A5": f"=X1:X2+{number}"}) == {"A5": number, "A6": number}
        assert undo() == {"A5": None, "A6": None}
    for number in range(1998, 1000, -1):
        assert undo() == {"A1": number, "G2": number}
