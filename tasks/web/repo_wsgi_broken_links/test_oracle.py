import re
from urllib.parse import quote, unquote_to_bytes, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from porch import App

# No digits, so that no leading zero could change how a path is divided.
LITERALS = [
    "",
    "/",
    "/",
    "/",
    "-",
    ".",
    "a",
    "é",
    " ",
    "%cd",
    "?",
    "#",
    "+",
    "(a|b)",
    "\\d",
    "{a}",
    "<>",
    "$",
]
PIECES = [*"aA1-./ +%?#&;=\\\n\0é\xa0٣\ufffd😀", "%41", "%2F", "Ã«", "e\u0301", "<a>", "{b}"]
KINDS = {"": "[^/]+", "str:": "[^/]+", "int:": "[0-9]+", "path:": "(?s:.+)"}
EXTRAS = ["", " ", 0, None, False, 1.5, b"x", [], ["a", "b"], ("a",), "a&b=c;d+e%41#\né"]


def get(app, path, query="", method="GET"):
    started = []
    environ = {"REQUEST_METHOD": method, "PATH_INFO": path.decode("latin-1"), "QUERY_STRING": query}
    body = b"".join(app(environ, lambda *arguments: started.extend(arguments)))
    return int(started[0][:3]), body.decode()


def echo(request, **values):
    return ascii((request.path, sorted(values.items()), sorted(request.query.items())))


def answer(path, values, query):
    texts = [(key, str(value)) for key, value in query.items()]
    return 200, ascii((path, sorted(values.items()), sorted(texts)))


def matched(start, parts, path):
    """The values that the pattern takes from the path, or None."""
    groups = "".join(f"(?P<{name}>{KINDS[kind]}){re.escape(text)}" for kind, name, text in parts)
    found = re.fullmatch(re.escape(start) + groups, path)
    return found and {
        name: int(found[name]) if kind == "int:" else found[name] for kind, name, _ in parts
    }


def some_value(rng, kind):
    if kind == "int:":
        return rng.choice([0, 1, 7, 12, 10**25, -1])
    return "".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 1, 2, 2, 3, 4])))


def check_link(app, path, values, query, deliverable):
    if not deliverable:
        with pytest.raises(ValueError):
            app.url_for("page", **values, **query)
        return
    url = app.url_for("page", **query, **values)
    assert re.fullmatch(r"[!-~]+", url), url
    parts = urlsplit(url)
    assert get(app, unquote_to_bytes(parts.path), parts.query) == answer(path, values, query), url


@settings(max_examples=6)
@given(rng=st.randoms(use_true_random=True))
def test_links_and_requests(rng):
    for _ in range(8):
        start = "/" + rng.choice(["", "w/", "w" + rng.choice(LITERALS)])
        names = rng.sample(["a", "b", "name", "path"], rng.choice([0, 1, 1, 2, 2, 3]))
        parts = [(rng.choice([*KINDS]), name, rng.choice(LITERALS)) for name in names]
        pattern = start + "".join(f"<{kind}{name}>{text}" for kind, name, text in parts)
        app = App()
        app.add("GET", pattern, echo, name="page")
        for _ in range(5):
            values = {name: some_value(rng, kind) for kind, name, _ in parts}
            keys = rng.sample(["q", "self", "é &=", "str", "int"], rng.randint(0, 2))
            query = {key: rng.choice(EXTRAS) for key in keys}
            path = start + "".join(f"{values[name]}{text}" for _, name, text in parts)
            # A path that starts with two slashes may be refused or escaped.
            if not path.startswith("//"):
                check_link(app, path, values, query, matched(start, parts, path) == values)
            at = rng.randint(1, len(path))
            path = path[:at] + rng.choice(["", "0", *PIECES]) + path[at + rng.randint(0, 1) :]
            found = matched(start, parts, path)
            expected = (404, "Not Found") if found is None else answer(path, found, {})
            assert get(app, path.encode()) == expected, (pattern, path)


def test_every_piece_in_every_place():
    app = App()
    app.add("GET", "/w/<path:a>", echo, name="page")
    for piece in PIECES:
        check_link(app, f"/w/{piece}", {"a": piece}, {f"{piece}q": piece}, deliverable=True)
    for value in EXTRAS:
        check_link(app, "/w/a", {"a": "a"}, {"q": value}, deliverable=True)
    check_link(app, "/w/a", {"a": "a"}, {"q": "\udc80"}, deliverable=False)
    check_link(app, "", {"a": "\udc80"}, {}, deliverable=False)
    for text in LITERALS:
        app = App()
        app.add("GET", f"/w{text}<int:a>{text}", echo, name="page")
        check_link(app, f"/w{text}7{text}", {"a": 7}, {}, deliverable=True)
        assert get(app, quote(f"/w{text}7{text}x").encode())[0] == 404


def test_paths_that_are_not_utf8():
    def note(request, call_next):
        response = call_next(request)
        response.body = f"saw {response.status}".encode()
        return response

    app = App()
    app.use(note)
    app.add("GET", "/<path:a>", echo)
    for path in b"/\xc3", b"/\xc0\xaf", b"/\x80/a", b"/\xef\xbf\xbd\xff", b"/\xf4\x90\x80\x80":
        for method in "GET", "POST":
            assert get(app, path, method=method) == (400, "saw 400"), path
    assert get(app, b"/\xef\xbf\xbd", "q=%FF") == (200, "saw 200")


def test_the_rest_stays_as_it_is():
    app = App()
    app.add("GET", "/", echo)
    app.add("GET", "/<a>", lambda request, a: "first")
    app.add("GET", "/<int:a>", echo, name="page")
    assert get(app, b"", "q=1&q=2") == answer("/", {}, {"q": 2})
    assert (app.url_for("page", a=1), get(app, b"/1")) == ("/1", (200, "first"))
    assert get(app, b"/1", method="PUT")[0] == 405
    for name in "page", "unknown":
        with pytest.raises(KeyError):
            app.url_for(name, q=1)


def test_every_way_to_cut_a_character_short():
    app = App()
    app.add("GET", "/<path:a>", echo)
    cut = [char.encode()[:size] for char in "é€😀" for size in range(1, len(char.encode()))]
    for piece in [*cut, b"\xed\xa0\x80", b"\xed\xa0\xbd\xed\xb8\x80", b"\xe0\x80\xaf"]:
        assert [get(app, b"/" + piece + tail)[0] for tail in (b"", b"a")] == [400, 400], piece


def test_long_values():
    app = App()
    app.add("GET", "/<int:a>/<b>", echo, name="page")
    values = {"a": 10**400 + 1, "b": "é" * 9000}
    query = {f"q{n}": n for n in range(1100)}
    check_link(app, "/{a}/{b}".format(**values), values, query, deliverable=True)


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        ("/<int:a><int:b>", (2024, 1), (2024, 11)),
        ("/<int:a>0<int:b>", (1, 23), (1, 203)),
        ("/<int:a><b>", (1, "x2"), (1, "2x")),
        ("/<a><int:b>", ("x", 1), ("x", 12)),
    ],
)
def test_a_neighbour_may_not_take_the_digits_of_a_number(pattern, good, bad):
    app = App()
    app.add("GET", pattern, echo, "page")
    for (a, b), deliverable in (good, True), (bad, False):
        path = re.sub("<.*?>", "{}", pattern).format(a, b)
        check_link(app, path, {"a": a, "b": b}, {}, deliverable)


@pytest.mark.parametrize("value", ["/", "//", "/a", "//a", "///a//", "////a/b"])
def test_leading_slashes_are_refused_or_all_delivered(value):
    app = App()
    app.add("GET", "/<path:a>", echo, name="page")
    try:
        url = app.url_for("page", a=value)
    except ValueError:
        return
    assert get(app, unquote_to_bytes(url)) == answer("/" + value, {"a": value}, {}), url


def test_query_keys_that_resemble_a_part_of_the_pattern():
    app = App()
    app.add("GET", "/users/<int:user_id>/<tab>", echo, name="page")
    keys = ["id", "user", "users", "USER_ID", "user_ids", "int:user_id", "<tab>", "b", ""]
    values = {"user_id": 1, "tab": "x"}
    check_link(app, "/users/1/x", values, dict.fromkeys(keys, 2), deliverable=True)
