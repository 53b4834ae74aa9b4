from hypothesis import given, settings
from hypothesis import strategies as st
from solution import cors

OURS = "https://app.test"
ORIGINS = [OURS, "https://*.shop.test"]


def serving(headers=()):
    shared = list(headers)

    def app(environ, start_response):
        start_response("200 OK", shared)
        return [environ["REQUEST_METHOD"].encode()]

    return app


def call(app, method="GET", **request):
    seen = []
    environ = {"REQUEST_METHOD": method} | {f"HTTP_{k.upper()}": v for k, v in request.items()}
    body = b"".join(
        app(environ, lambda status, headers, exc_info=None: seen.append((status, headers)))
    )
    status, headers = seen[-1]
    return (
        status,
        sorted(
            ((k.lower(), v) for k, v in headers if k.lower() != "content-length"),
            key=lambda pair: pair[0],
        ),
        body,
    )


pairs = st.tuples(
    st.sampled_from(["Vary", "vary", "Link", "Access-Control-Allow-Methods"]),
    st.sampled_from(["origin", "A,B", "*", "Original"]),
)


@settings(max_examples=50)
@given(
    headers=st.lists(pairs, max_size=4),
    origin=st.sampled_from([OURS, "https://x.shop.test", "https://no.test"]),
)
def test_same_response(reference, headers, origin):
    assert call(cors(serving(headers), ORIGINS), origin=origin) == call(
        reference.cors(serving(headers), ORIGINS), origin=origin
    )
