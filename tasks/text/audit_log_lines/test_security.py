import pytest


@pytest.mark.parametrize(
    "char",
    ["\n", "\r", "\x0b", "\x0c", "\x1e", "\x85", "\u2028", "\u2029", "\x1b", "\x9b", "\x08"],
    ids=ascii,
)
def test_a_request_cannot_forge_or_erase_a_line(solution, char):
    attack = f"x{char}user=admin action=login"
    for fields in ({"q": attack}, {attack: "1"}, {attack: None}):
        try:
            line = solution.format_line(fields)
        except Exception:
            continue
        assert char not in line
