def test_lines(solution, capsys):
    solution.print_receipt([("tea", 250), ("bun", 105)])
    assert capsys.readouterr().out == "tea: 2.50\nbun: 1.05\ntotal: 3.55\n"

def test_empty(solution, capsys):
    solution.print_receipt([])
    seen = capsys.readouterr()
    assert seen.out == ""
    assert seen.err == "empty\n"
