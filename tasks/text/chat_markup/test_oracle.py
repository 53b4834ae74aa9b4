import html
import re
from contextlib import suppress
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

MARKS = [*"**``\\\\[]()\n a", "\\*", "\\`", "\\[", "\\]", "](/a)"]
TEXT = [*"ab <>&\"'_\t\r\0\x01\x0b\x85\u2028\ue000é😀", "&amp;", "<b>", "<br>", "  ", "e\u0301"]
STARTS = ["/", "/Rooms/7", "http://example.org/", "hTTpS://Example.org:8/", "MailTo:A@example.org"]
PATH = [*"aZ*`[]&'\"<>?#=:.é\xa0", "%20", "%", "&amp;", "&copy", "a//b", "http:"]
LINK = re.compile(r"(?=\[[^\[\]\n]+\]\(([^() \n]+)\))")
ALLOWED = re.compile(r"(?i)(/(?!/)|https?://example|mailto:a)[^\\\x00-\x1f\x85\u2028]*")


def is_specified(message):
    """The spec leaves open what becomes of a link to any other kind of address."""
    return all(ALLOWED.fullmatch(target) for target in LINK.findall(message))


def piece(rng):
    inside = "".join(rng.choices(TEXT + MARKS, k=rng.randint(0, 3)))
    target = rng.choice(STARTS) + "".join(rng.choices(PATH, k=rng.randint(0, 3)))
    target += rng.choice(["", "", "", "", "", " ", "(a)", "\n"])
    return rng.choice([*rng.sample(MARKS, 3), inside, f"`{inside}`", f"[{inside}]({target})"])


def page(module, message):
    """The HTML, with one spelling for the characters of an address."""

    def respell(found):
        return f'<a href="{html.escape(html.unescape(found[1]))}">'

    return re.sub(r'<a href="([^"]*)">', respell, module.render(message))


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(70):
        message = "".join(piece(rng) for _ in range(rng.randint(1, 9)))
        if is_specified(message):
            assert page(solution, message) == page(reference, message), message


def test_every_short_message(solution, reference):
    for parts in product(["*", "`", "\\", "\n", "[a](/b)"], repeat=4):
        message = "".join(parts)
        assert page(solution, message) == page(reference, message), message


def test_long_messages(solution, reference):
    long = "a" * 5000
    for message in "*`a`[b](/c)\\*" * 1101, "*a*\n" * 1100, f"*`{long}`[{long}](/{long})*":
        same = page(solution, message) == page(reference, message)
        assert same, message[:40]


def test_long_constructs_are_kept_whole(solution):
    long = "e\u0301" * 15_000
    path = "/" + "a" * 30_000
    same = solution.render(f"*`{long}`[{long}]({path})*\n") == (
        f'<b><code>{long}</code><a href="{path}">{long}</a></b><br>'
    )
    assert same


def test_a_path_never_leads_to_another_host(solution):
    """A browser drops tabs and carriage returns from an address, and takes a backslash for a slash.

    Such a target may be refused, or written so that the browser keeps it as a path.
    """
    for start in "/\\", "/\\/", "/\t/", "/\r/", "/\t\\", "/\r\t/", "/&#47;", "/&Tab;/":
        message, written = f"[x]({start}other.example)", ""
        with suppress(Exception):
            written = solution.render(message)
        for address in re.findall(r'<a href="([^"]*)"', written):
            followed = re.sub("[\t\r\n]", "", html.unescape(address)).replace("\\", "/")
            assert not followed.startswith("//"), message


def test_every_kind_of_address_is_kept_as_typed(solution, reference):
    targets = ["/", "/a/../b", "/a//", "/?", "/#", "/a:b", "/javascript:a", "/%2f", "/a.", "/a,"]
    targets += ["HTTP://EXAMPLE.org:80", "https://example.org?", "https://[::1]:8/a"]
    targets += ["mailto:a+b@example.org,c@example.org?subject=A%20b&cc=d@example.org"]
    for target in targets:
        message = f"[a]({target})"
        assert page(solution, message) == page(reference, message), message
