import re
from itertools import product
from urllib.parse import quote, quote_plus

from hypothesis import given, settings
from hypothesis import strategies as st

# No backslashes or control characters, since the spec leaves open how they are made harmless.
SITES = ["https://shop.test", "http://a-1.example"]
SEGMENTS = ["a", "B", "", ".", ".", "..", "..", "...", ".a", "%2e", ".%2E", "%2e%2e", "a%2eb"]
SEGMENTS += [
    "logout",
    "continue",
    "Logout",
    "logout-all",
    "continued",
    "é",
    "e\u0301😀",
    " ",
    "a\xa0",
]
SEGMENTS += ["a%2Fb", "%c3%a9", "%", "%252e", "a+b;c=d&utm_e", "a:@[]{}|^`<>\"'", "https:"]
ITEMS = ["", "a=1", "a=1", "b", "=", "utm_", "utm_a=1", "UTM_a=1", "utm=1", "a=utm_b", "%75tm_a=1"]
ITEMS += ["a=1;utm_b=2", "?", "?utm_a", "c=/../é +%2f", " ", "next=/logout", "u=https://shop.test"]
FRAGMENTS = ["", "", "#", "#a", "##", "#?utm_a&&", "#/../é ", "#0"]
OTHER_FIELDS = ["a=1", "", "Next=/no", "xnext=/no", "next2=/no", "a=1;next=/no", "a=%FF", "flag"]


def call(app, query, method="GET"):
    seen = []
    environ = {"REQUEST_METHOD": method, "PATH_INFO": "/continue", "QUERY_STRING": query}
    body = b"".join(
        app(environ, lambda status, headers, exc_info=None: seen.append((status, headers)))
    )
    [(status, headers)] = seen
    pairs = sorted((name.lower(), value) for name, value in headers)
    return status, [pair for pair in pairs if pair[0] in ("location", "cache-control")], body


def may_name_another_host(path):
    """Whether the path starts with two slashes at any point while it is resolved."""
    kept = []
    for segment in re.sub("%2[eE]", ".", path).split("/")[1:]:
        if kept == [""]:
            return True
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return False


def target(rng, site):
    path = "".join("/" + segment for segment in rng.choices(SEGMENTS, k=rng.randint(0, 5)))
    if may_name_another_host(path):
        path = "/a/b/c/d/e" + path
    foreign = [site + ".test", site + ":81", site[:-1], site.replace(".", "x"), " ", "a", *SITES]
    start = rng.choice(["", "", "", site, site.upper(), rng.choice(foreign)])
    query = rng.choice(["", "?" + "&".join(rng.choices(ITEMS, k=rng.randint(0, 4)))])
    return start + path + query + rng.choice(FRAGMENTS)


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    site = rng.choice(SITES)
    ours, theirs = reference.continue_app(site), solution.continue_app(site)
    for _ in range(45):
        fields = rng.choices([*OTHER_FIELDS, "next=/earlier"], k=rng.randint(0, 2))
        value = rng.choice([quote, quote_plus])(target(rng, site), rng.choice(["", "/?=;:"]))
        fields += [rng.choice(["next=", "next=", "%6Eext="]) + value]
        fields += rng.choices([*OTHER_FIELDS, "next"], k=rng.randint(0, 1))
        case = "&".join(fields), rng.choice(["GET", "GET", "POST", "HEAD"])
        assert call(theirs, *case) == call(ours, *case), (site, case)


def test_short_paths_and_a_long_one(solution, reference):
    ours, theirs = reference.continue_app(SITES[0]), solution.continue_app(SITES[0])
    paths = map("".join, product(["/logout", "/continue", "/.", "/..", "/a", "/"], repeat=3))
    queries = [f"next={path}?q" for path in paths if not may_name_another_host(path)]
    queries.append("a=1&" * 1100 + "next=" + "/a" * 2500 + "/.." * 100 + "?" + "b%26" * 1100)
    for query in queries:
        assert call(theirs, query) == call(ours, query), query


def test_a_very_long_target(solution):
    long = "a" * 34_000
    location = f"/{long}?{long}#{long}"
    _, headers, _ = call(solution.continue_app(SITES[0]), "next=" + quote(location))
    same = dict(headers)["location"] == location
    assert same


def test_escaped_dots_stay_outside_dot_segments(solution):
    app = solution.continue_app(SITES[0])
    forms = ["/{}a/b", "/a{}/b", "/a/{}b", "/a/b{}", "/{}..", "/..{}/a", "/a?/{}/", "/a#/{}/"]
    for form, dots in product(forms, ["%2E", "%2e", ".%2e", "%2E%2e"]):
        location = form.format(dots)
        assert dict(call(app, "next=" + quote(location))[1])["location"] == location
