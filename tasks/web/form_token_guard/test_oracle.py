import io
import re
import time
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

FORM = "application/x-www-form-urlencoded"
SECRET = bytes(range(180, 256))
SESSIONS = ["ann", "Ann", "ann=", "ann=1", '"ann"', "%61nn", "a nn", "ann,b", "ann.1", "ann\xe9"]
SESSIONS += [
    "ann\xe8",
    "ann\xc3\xa0",
    "ann\xc3\x85",
    "ann\xc3",
    "0",
    "x" * 300 + "a",
    "x" * 300 + "b",
]
COOKIES = ["flag", 'j={"a": "b, sid=c"}', 'q="', "xsid=1", "sid2=1", "SID=1", "a=sid=1", "=", ""]
FIELDS = [b"a=1", b"", b"\xff=%ff%", b"x_token=1", b"_tokens=1", b"_TOKEN=1", b"a=1;_token=1"]
FIELDS += [b"a=%26_token%3D1", b"a=\r\n\0", b"flag", b"+_token=1"]
TYPES = [FORM, FORM.title(), FORM + ";charset=latin-1", FORM + " ; a=b; charset=nope", FORM + ";"]
OTHER_TYPES = [
    None,
    "",
    "text/plain",
    "text/plain; a=" + FORM,
    FORM + "+json",
    "multipart/form-data",
]


class Stream:
    """A request body that cannot seek."""

    def __init__(self, data):
        self._file = io.BytesIO(data)

    def read(self, size=-1):
        return self._file.read(size)

    def readline(self, size=-1):
        return self._file.readline(size)

    def taken(self):
        return self._file.tell()


class Site:
    def __init__(self, solution, secret=SECRET):
        self.guard = solution.FormGuard(lambda *args: self.app(*args), secret)

    def app(self, environ, start_response):
        self.reached, self.token = True, environ["form.token"]
        start_response("201 Created", [("X-App", "b"), ("X-App", "a")])
        return [environ["wsgi.input"].read(self.size) if self.size else b""]

    def send(self, method, cookie, body=b"", **extra):
        """Whether the request reached the app. `taken` is how much of the stream was read."""
        self.reached, self.size = False, len(body)
        stream, seen = Stream(body + b"&NEXT REQUEST"), []
        environ = {"REQUEST_METHOD": method, "HTTP_COOKIE": cookie, "wsgi.input": stream}
        environ |= {"CONTENT_TYPE": FORM, "CONTENT_LENGTH": str(len(body)), "form.token": "stale"}
        environ = {name: value for name, value in (environ | extra).items() if value is not None}
        answer = b"".join(self.guard(environ, lambda *args: seen.append(args[:2])))
        self.taken = stream.taken()
        assert self.taken <= len(body)
        if self.reached:
            assert (seen, answer) == ([("201 Created", [("X-App", "b"), ("X-App", "a")])], body)
        else:
            assert (seen[-1][0][:4], answer) == ("403 ", b"")
        return self.reached

    def issue(self, session):
        assert self.send("GET", f"sid={session}")
        assert re.fullmatch(r"[A-Za-z0-9_.-]+", self.token)
        return self.token


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_who_gets_through(solution, rng):
    site, session = Site(solution), rng.choice(SESSIONS)
    token = Site(solution).issue(session)
    for _ in range(10):
        cookies = [*rng.choices(COOKIES, k=rng.randint(0, 3)), f"sid={session}"]
        cookies += rng.choices([*COOKIES, "sid=later", "sid="], k=rng.randint(0, 2))
        cookie = rng.choice([";", "; ", ";  "]).join(cookies)
        offers = [token] * 5 + ["", token[: len(token) // 2], token * 2, token + "\xe9"]
        header = rng.choice([None, None, None, rng.choice(offers)])
        first, second = rng.choices(offers, k=2)
        value = rng.choice([first, "".join(f"%{ord(char):02X}" for char in first)])
        fields = [*rng.choices(FIELDS, k=rng.randint(0, 3)), f"_token={value}".encode("latin-1")]
        fields += rng.choice([[], [f"_token={second}".encode()], [rng.randbytes(9)]])
        body, media = b"&".join(fields), rng.choice(TYPES * 4 + OTHER_TYPES)
        method = rng.choice(["POST", "POST", "PUT", "PATCH", "PURGE", "get", "GE", "HEAD"])
        case = method, cookie, body, media, header
        in_body = header is None and media in TYPES
        expected = method == "HEAD" or (first if in_body else header) == token
        extra = {"CONTENT_TYPE": media, "HTTP_X_FORM_TOKEN": header}
        extra["CONTENT_LENGTH"] = rng.choice(["", "00"]) + str(len(body))
        assert site.send(method, cookie, body, **extra) == expected, case
        assert expected or in_body or site.taken == 0, case
        if expected:
            assert site.send("POST", f"sid={session}", HTTP_X_FORM_TOKEN=site.token), case


def test_a_token_suits_one_session_and_one_secret(solution):
    site = Site(solution)
    tokens = {session: site.issue(session) for session in SESSIONS}
    assert len(set(tokens.values())) == len(SESSIONS)
    for session, token in tokens.items():
        assert site.send("PUT", f"sid={session}", HTTP_X_FORM_TOKEN=token)
        assert site.send("PUT", "sid=ann", HTTP_X_FORM_TOKEN=token) == (session == "ann")
    for secret in SECRET[:-1] + b"x", b"x" + SECRET[1:]:
        assert not Site(solution, secret).send("PUT", "sid=ann", HTTP_X_FORM_TOKEN=tokens["ann"])


def test_a_token_never_expires(solution):
    token, later = Site(solution).issue("ann"), time.time() + 10**9
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        assert Site(solution).send("POST", "sid=ann", HTTP_X_FORM_TOKEN=token)


def test_the_stream_is_left_alone_unless_it_has_the_token(solution):
    site = Site(solution)
    token = site.issue("ann")
    body = f"_token={token}".encode()
    for length in f" {len(body)}", f"{len(body)}\n", f"{len(body)}.0", "1_0", "\xb9", "0":
        assert (site.send("POST", "sid=ann", body, CONTENT_LENGTH=length), site.taken) == (False, 0)
    for cookie, header in product([None, "sid=", "sid=; sid=ann"], [None, "", "None"]):
        assert not site.send("POST", cookie, body, HTTP_X_FORM_TOKEN=header)
        assert site.send("OPTIONS", cookie) and site.token is None
    for method, header in ("GET", None), ("POST", token):
        assert site.send(method, "sid=ann", CONTENT_LENGTH="5", HTTP_X_FORM_TOKEN=header)
    assert not site.send("POST", "sid=ann", b"_token&" + body)
    assert not site.send("POST", "sid=ann", b"a=1", QUERY_STRING=body.decode())
    assert not site.send("POST", "sid=ann", body, CONTENT_LENGTH=str(len(body) - 1))


def test_a_token_at_the_end_of_a_long_form(solution):
    site = Site(solution)
    body = b"a=1&" * 2000 + b"b=" + b"x" * 1_100_000 + b"&_token=" + site.issue("ann").encode()
    assert site.send("POST", "sid=ann", body)


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_the_response_is_the_apps(solution, method):
    events, token = [], Site(solution).issue("ann")

    class Body:
        def __init__(self, environ, start_response):
            if environ["PATH_INFO"] == "/broken":
                raise KeyError("from the app")
            start_response("500 Oops", [], (ValueError, ValueError("boom"), None))(b"x")

        def __iter__(self):
            return iter([b"y"])

        def close(self):
            events.append("closed")

    def start_response(status, headers, exc_info=None):
        events.append((status, headers, str(exc_info[1])))
        return lambda chunk: events.append(chunk)

    guard = solution.FormGuard(Body, SECRET)
    environ = {"REQUEST_METHOD": method, "HTTP_COOKIE": "sid=ann", "HTTP_X_FORM_TOKEN": token}
    body = guard(environ | {"PATH_INFO": "/"}, start_response)
    assert b"".join(body) == b"y"
    body.close()
    assert events == [("500 Oops", [], "boom"), b"x", "closed"]
    with pytest.raises(KeyError):
        list(guard(environ | {"PATH_INFO": "/broken"}, start_response))


def test_each_other_cookie_field_and_type(solution):
    site = Site(solution)
    token = site.issue("ann")
    body = f"_token={token}".encode()
    for cookie in COOKIES:
        assert site.send("POST", f"{cookie};  sid=ann;{cookie}", body), cookie
    for field in FIELDS:
        assert site.send("POST", "sid=ann", field + b"&" + body), field
    for media in TYPES + OTHER_TYPES:
        assert site.send("POST", "sid=ann", body, CONTENT_TYPE=media) == (media in TYPES), media
    for method in "get", "GE", "PURGE", "PATCH":
        assert not site.send(method, "sid=ann"), method


def test_very_many_fields_and_cookies(solution):
    site = Site(solution)
    body = b"a=&" * 20_000 + b"_token=" + site.issue("ann").encode()
    assert site.send("POST", "a=1; " * 3000 + "sid=ann", body)


def test_a_length_with_many_leading_zeros(solution):
    site = Site(solution)
    body = f"_token={site.issue('ann')}".encode()
    for zeros in 20, 600:
        assert site.send("POST", "sid=ann", body, CONTENT_LENGTH="0" * zeros + str(len(body)))


def test_a_huge_length_raises_nothing(solution):
    for length in "9" * 30, "9" * 5000:
        extra = {"CONTENT_LENGTH": length, "wsgi.input": Stream(b"a=1")}
        assert not Site(solution).send("POST", "sid=ann", **extra)


def test_long_sessions_are_told_apart(solution):
    site, start = Site(solution), "s" * 4000
    token = site.issue(start + "a")
    assert site.send("POST", f"sid={start}a", HTTP_X_FORM_TOKEN=token)
    assert not site.send("POST", f"sid={start}b", HTTP_X_FORM_TOKEN=token)


def test_other_white_space_is_a_part_of_a_cookies_name(solution):
    site = Site(solution)
    token = site.issue("ann")
    for space in "\xa0", "\x85", "\x1f":
        assert site.send("POST", f"{space}sid=eve; sid=ann", HTTP_X_FORM_TOKEN=token)


def test_the_name_of_a_field_is_decoded_once(solution):
    site = Site(solution)
    token = site.issue("ann")
    for name in "%5Ftoken", "%5ftoken", "_t%6Fken", "%5F%74%6F%6B%65%6E":
        assert site.send("POST", "sid=ann", f"a=1&{name}={token}".encode()), name
        assert not site.send("POST", "sid=ann", f"{name}=x&_token={token}".encode()), name
    for start in "%255Ftoken=", "_token%3D", "_token+=":
        assert not site.send("POST", "sid=ann", (start + token).encode()), start
