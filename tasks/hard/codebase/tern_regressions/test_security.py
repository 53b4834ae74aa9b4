from tern_checks import check_damaged
from tern_repairs import check_forged


def test_a_handler_keeps_an_operand():
    """`compile_source` raises only `SourceError`, `load` only `LoadError`, and `run` only
    `LimitExceeded`, which no script can catch or outlast."""
    check_forged(
        ["s"],
        ("CONST", 0),
        ("ITERATE", 0),
        ("CONST", 0),
        ("ADD_INT", 1, [4, 2]),
        ("POP", 0),
        ("NEXT", 8),
        ("POP", 0),
        ("END_FOR", 0),
        ("CONST", 0),
        ("RETURN", 0),
    )


def test_a_handler_has_three_parts():
    """`compile_source` raises only `SourceError`, `load` only `LoadError`, and `run` only
    `LimitExceeded`, which no script can catch or outlast."""
    check_forged(["s"], ("CONST", 0), ("THROW", 0, [2, 0, 0]), ("RETURN", 0))


def test_damaged_programs():
    check_damaged(
        "let t = 0; for x in [1, 0] { try { t = [fn () { return t / x; }][0](); } "
        "catch e { print(e); } }",
        100,
    )
