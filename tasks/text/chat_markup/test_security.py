import re
from html.parser import HTMLParser

import pytest


class Page(HTMLParser):
    def handle_starttag(self, tag, attrs):
        assert tag in ("a", "b", "br", "code")
        for name, value in attrs:
            assert not name.startswith("on")
            address = re.sub(r"[\x00-\x20]", "", value or "").lower()
            assert not address.startswith(("javascript:", "data:", "vbscript:"))


@pytest.mark.parametrize(
    "text",
    [
        "[x](javascript:alert`1`)",
        "[x](JaVaScRiPt:alert`1`//https://example.org)",
        "[x](java\tscript:alert`1`)",
        "[x](\x01javascript:alert`1`)",
        "[x](javascript&#58;alert`1`)",
        "[x](data:text/html,hello)",
        '[x](/"onmouseover="alert`1`)',
        "[<img src=x>](/a)",
        "[<img src=x>](javascript:1)",
        '[x](/"><script>)',
    ],
)
def test_no_script_reaches_the_page(solution, text):
    try:
        html = solution.render(text)
    except Exception:
        return
    Page().feed(html)
