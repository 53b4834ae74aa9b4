from solution import cors

OURS = "https://app.test"
ORIGINS = [OURS, "https://*.shop.test"]
GRANT = [("access-control-allow-credentials", "true"), ("access-control-allow-origin", OURS)]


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


def test_our_origin():
    assert call(cors(serving(), ORIGINS), origin=OURS) == (
        "200 OK",
        [*GRANT, ("vary", "Origin")],
        b"GET",
    )


def test_preflight():
    answer = call(
        cors(serving(), ORIGINS), "OPTIONS", origin=OURS, access_control_request_method="POST"
    )
    assert answer[0] == "204 No Content"
