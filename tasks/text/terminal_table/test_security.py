import pytest


@pytest.mark.parametrize(
    "attack",
    ["\x1b[2J", "\x1b]0;title\x07", "\x9b2J", "\x9d0;title\x9c", "\x08\x08paid", "\x1bc"],
    ids=ascii,
)
@pytest.mark.parametrize("width", [None, 9])
def test_a_ticket_cannot_drive_the_terminal(solution, attack, width):
    try:
        text = solution.render_table([["1", f"a{attack}b"]], max_width=width)
    except Exception:
        return
    assert not set(text) & set("\x1b\x9b\x9d\x07\x08")
