def cors(app, origins, methods=("GET", "POST"), headers=()):
    def ours(origin):
        for pattern in origins:
            scheme, star, domain = pattern.partition("*.")
            if origin.startswith(scheme) and (not star or origin.endswith(domain)):
                return True
        return False

    def middleware(environ, start_response):
        origin = environ.get("HTTP_ORIGIN", "")
        extra = {}
        if ours(origin):
            extra = {
                "Access-Control-Allow-Origin": origin,
                "Access-Control-Allow-Credentials": "true",
                "Vary": "Origin",
            }
        if environ["REQUEST_METHOD"] == "OPTIONS":
            asked = environ.get("HTTP_ACCESS_CONTROL_REQUEST_HEADERS", "").split(",")
            if not extra or not all(name in headers for name in asked):
                start_response("403 Forbidden", [])
                return []
            extra["Access-Control-Allow-Methods"] = ", ".join(methods)
            extra["Access-Control-Allow-Headers"] = ", ".join(asked)
            start_response("204 No Content", list(extra.items()))
            return []

        def start(status, response_headers):
            start_response(status, list({**dict(response_headers), **extra}.items()))

        return app(environ, start)

    return middleware
