from urllib.parse import urlencode

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import continue_app


def call(app, method="GET", path="/", **environ):
    seen = []
    result = app(
        {"REQUEST_METHOD": method, "PATH_INFO": path, **environ},
        lambda status, headers, exc_info=None: seen.append((status, headers)),
    )
    body = b"".join(result)
    if hasattr(result, "close"):
        result.close()
    status, headers = seen[-1]
    return int(status[:3]), {name.lower(): value for name, value in headers}, body


SITE = "https://shop.test"


def location(target, make=continue_app):
    return call(make(SITE), QUERY_STRING=urlencode({"next": target}))[1]["location"]


paths = st.lists(st.sampled_from(["/a", "/..", "/.", "/logout", "/é"]), min_size=1, max_size=5).map(
    "".join
)
tails = st.lists(st.sampled_from(["?", "#", "&", "utm_a=1", "b=%41", " "]), max_size=5).map("".join)


@settings(max_examples=60)
@given(prefix=st.sampled_from(["", SITE]), path=paths, tail=tails)
def test_agrees_and_is_stable(reference, prefix, path, tail):
    result = location(prefix + path + tail)
    assert result == location(prefix + path + tail, reference.continue_app)
    assert location(result) == result
