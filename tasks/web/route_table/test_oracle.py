import json

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Router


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


def named(label):
    def handler(environ, start_response):
        start_response("200 OK", [])
        return [json.dumps([label, environ["route.params"]]).encode()]

    return handler


def build(routes, make=Router):
    router = make()
    for line in routes:
        router.add(*line.split(" "), named(line))
    return router


def chosen(router, method, path):
    status, headers, body = call(router, method, path)
    return json.loads(body) if status == 200 else [status, headers.get("allow"), body]


routes = st.tuples(
    st.sampled_from(["GET ", "HEAD ", "PUT "]),
    st.sampled_from(["/a", "/1", "/{x}", "/{x:int}"]),
    st.sampled_from(["", "/", "/a", "/{y}", "/{y:int}", "/{y:path}"]),
).map("".join)


@settings(max_examples=40)
@given(
    table=st.lists(routes, unique=True, min_size=3, max_size=7),
    method=st.sampled_from(["GET", "HEAD"]),
)
def test_agrees_in_any_order(reference, table, method):
    ours, theirs = build(table), build(reversed(table), reference.Router)
    for path in "/1", "/a/1", "/1/a", "/a/", "/a/a/a":
        assert chosen(ours, method, path) == chosen(theirs, method, path)
