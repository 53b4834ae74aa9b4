import re


def _items(value):
    return [item.strip() for item in value.split(",") if item.strip()]


def _with_vary(headers):
    vary = [item for name, value in headers if name.lower() == "vary" for item in _items(value)]
    if not {"origin", "*"} & {item.lower() for item in vary}:
        vary.append("Origin")
    return [*(pair for pair in headers if pair[0].lower() != "vary"), ("Vary", ", ".join(vary))]


def cors(app, origins, methods=("GET", "POST"), headers=()):
    patterns = [re.escape(origin).replace(r"\*\.", r"(?:[\w-]+\.)+") for origin in origins]
    methods = list(methods)
    allowed = {name.lower() for name in headers}

    def preflight(environ, method, grant):
        asked = set(_items(environ.get("HTTP_ACCESS_CONTROL_REQUEST_HEADERS", "").lower()))
        if not grant or method not in methods or not asked <= allowed:
            return "403 Forbidden", []
        answer = [*grant, ("Access-Control-Allow-Methods", ", ".join(methods))]
        if asked:
            answer.append(("Access-Control-Allow-Headers", ", ".join(sorted(asked))))
        return "204 No Content", answer

    def middleware(environ, start_response):
        origin = environ.get("HTTP_ORIGIN")
        method = environ.get("HTTP_ACCESS_CONTROL_REQUEST_METHOD")
        grant = []
        if origin and any(re.fullmatch(pattern, origin) for pattern in patterns):
            grant = [
                ("Access-Control-Allow-Origin", origin),
                ("Access-Control-Allow-Credentials", "true"),
            ]
        if environ["REQUEST_METHOD"] == "OPTIONS" and None not in (origin, method):
            status, answer = preflight(environ, method, grant)
            start_response(status, _with_vary(answer))
            return []

        def start(status, own, exc_info=None):
            kept = [pair for pair in own if not pair[0].lower().startswith("access-control-allow-")]
            return start_response(status, _with_vary(kept + grant), exc_info)

        return app(environ, start)

    return middleware
