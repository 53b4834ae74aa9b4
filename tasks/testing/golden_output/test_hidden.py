import pytest


def test_a_match(solution):
    golden = "Compiling [..]\n...\n[N] passed in [N].[N]s\n"
    assert solution.first_mismatch(golden, "Compiling app\na\nb\n12 passed in 0.31s\n") is None


def test_a_mismatch(solution):
    assert solution.first_mismatch("a\nb\nc", "a\nx\nc") == 2
    assert solution.first_mismatch("a", "a\nb") == 2


@pytest.mark.parametrize(
    ("golden", "line", "fits"),
    [
        ("a[..]", "a", True),
        ("[..]a", "aba", True),
        ("[..]a", "ab", False),
        ("a[..]a", "a", False),
        ("a[..]", "ba", False),
        ("[..]a[..]b[..]a[..]", "xaxbxabx", True),
        ("[..]a[..]b[..]c", "bac", False),
        ("[..]a[..]b[..]c", "ac", False),
        ("[..]ab[..]b", "ab", False),
        ("a[..][..]b", "a\r\x0c\u2028b", True),
        ("[N]", "007", True),
        ("x[N]", "x", False),
        ("[N]", "١", False),
        ("[N]", "1a", False),
        ("[N]0", "10", False),
        ("1[N]", "12", False),
        ("[N][N]", "12", False),
        ("[..]1[N]", "112", False),
        ("[N][..]2", "12", False),
        ("[N][..]2", "1 2", True),
        ("[..][N]s[..]", "1m 22s", True),
        ("[[N]", "[N]", True),
        ("[[N]", "[1", False),
        ("[[[N]]", "[1]", True),
        ("[[..]", "[..]", True),
        ("[[..]", "[x", False),
        ("[n] [.] (a+)\\d$", "[n] [.] (a+)\\d$", True),
        ("a.c", "abc", False),
        (" ...", " abc", False),
        ("a", " a", False),
        ("a", "a\xa0", False),
        ("a", "aX", False),
        ("a", "a\x1b[2K", False),
    ],
)
def test_one_line(solution, golden, line, fits):
    assert solution.first_mismatch(golden, line) == (None if fits else 1)


@pytest.mark.parametrize(
    ("golden", "output", "answer"),
    [
        ("", "", None),
        ("", "a", 1),
        ("[..]", "", 1),
        ("...", "", None),
        ("...\n...", "a", None),
        ("a\n...", "a", None),
        ("...\na\nb", "a\nc\na\nb", None),
        ("...\na", "a\nb\na", None),
        ("...\na", "a\nb", 3),
        ("a\n...\na", "a", 3),
        ("...\na\nb\nc", "a\nx\na\nb\nx", 4),
        ("...\na\n...\nb\na", "a\nb\na", None),
        ("a[..]b", "a\nb", 1),
        ("a\n\nb", "a\nb", 2),
        ("a", "\na", 1),
        ("a\n[..]", "a\n\n", 2),
        ("a\n\n\n", "a\nb", 2),
        ("a\nb", "a\rb", 1),
        ("... \r\n\x1b[1ma\t\r\n \r\n", "x\n\x1b[1;31ma \x1b[m\r\n\x1b[0m\n", None),
    ],
)
def test_several_lines(solution, golden, output, answer):
    assert solution.first_mismatch(golden, output) == answer


def test_a_long_file(solution):
    output = "\n".join(f"step {n}" for n in range(400))
    assert solution.first_mismatch("step [N]\n" * 400, output) is None
