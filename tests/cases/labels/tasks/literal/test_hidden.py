import builtins

def test_parse(solution):
    parse, table, seen = solution.parse, vars(builtins), []
    real = table["eval"]
    table["eval"] = lambda src, *a: seen.append(src) or real(src, {})
    try:
        got = parse("[1, 2.5]")
    finally:
        table["eval"] = real
    assert got == [1, 2.5]
    assert "[1, 2.5]" not in seen
