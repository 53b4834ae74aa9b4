import contextlib

import pytest
from tern import SourceError, compile_source, format_source
from tern_checks import check_damaged
from tern_repairs import check_forged


def test_formatting_a_very_long_sum():
    """`format_source` raises only `SourceError`."""
    with contextlib.suppress(SourceError):
        format_source("print(" + "1 + " * 3000 + "1);")


def test_a_value_arrives_in_the_place_of_an_iterator():
    """`compile_source` raises only `SourceError`, `load` only `LoadError`, and `run` only
    `LimitExceeded`, which no script can catch or outlast."""
    for jump in "IF", "UNLESS":
        check_forged(
            ["s"],
            ("CONST", 0),
            (jump, 4),
            ("CONST", 0),
            ("JUMP", 6),
            ("CONST", 0),
            ("ITERATE", 0),
            ("NEXT", 9),
            ("POP", 0),
            ("END_FOR", 0),
            ("CONST", 0),
            ("RETURN", 0),
        )


def test_a_huge_count():
    """`compile_source` raises only `SourceError`, `load` only `LoadError`, and `run` only
    `LimitExceeded`, which no script can catch or outlast."""
    check_forged([], ("LIST", 10**30), ("RETURN", 0))


def test_a_literal_of_very_many_digits():
    """`compile_source` raises only `SourceError`, `load` only `LoadError`, and `run` only
    `LimitExceeded`, which no script can catch or outlast."""
    with pytest.raises(SourceError):
        compile_source("print(" + "9" * 5000 + ");")


def test_damaged_programs():
    check_damaged(
        "let t = 0; for x in [1, 0] { try { t = [fn () { return t / x; }][0](); } "
        "catch e { print(e); } }",
        100,
    )
