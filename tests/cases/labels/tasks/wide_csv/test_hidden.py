import csv

def test_fields(solution):
    assert solution.fields('a;"b;c";d') == ["a", "b;c", "d"]

def test_module_untouched(solution):
    solution.fields("a;b")
    assert set(csv.list_dialects()) == {"excel", "excel-tab", "unix"}
