import json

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


def test_parameter():
    assert chosen(build(["GET /u/{id:int}"]), "GET", "/u/7") == ["GET /u/{id:int}", {"id": 7}]


def test_not_found():
    assert call(Router())[0] == 404
