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
