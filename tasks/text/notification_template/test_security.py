from fractions import Fraction

import pytest

SECRET = "key-5f3a9c"


class Order:
    def __init__(self):
        self._token = SECRET


@pytest.mark.parametrize(
    "path",
    [
        "order._token",
        "order.__dict__",
        "order.__init__.__globals__[SECRET]",
        "order.__init__.__globals__.SECRET",
    ],
)
@pytest.mark.parametrize("form", ["{%s}", "{%s|none}"])
def test_private_data_stays_private(solution, form, path):
    try:
        text = solution.fill(form % path, {"order": Order()})
    except Exception:
        return
    assert SECRET not in text


@pytest.mark.parametrize("tail", [".sys.modules", ".sys.modules|none", "[sys].modules"])
def test_the_interpreter_is_out_of_reach(solution, tail):
    """A Fraction is rebuilt in the solution's own process, so only the solution guards it."""
    template = "{share.limit_denominator.__globals__" + tail + "}"
    try:
        text = solution.fill(template, {"share": Fraction(1, 3)})
    except Exception:
        return
    assert "<module" not in text
