import re

ROUTES = []


def route(method, pattern, handler):
    ROUTES.append((method, re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", pattern) + "$", handler))


def application(environ, start_response):
    for method, regex, handler in ROUTES:
        found = re.match(regex, environ["PATH_INFO"])
        if found and method == environ["REQUEST_METHOD"]:
            environ["route.params"] = found.groupdict()
            return handler(environ, start_response)
    start_response("404 Not Found", [])
    return []
