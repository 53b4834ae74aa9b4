import re

PARAMETER = re.compile(r"\{([a-z_]+)(:int|:path|)\}")
KINDS = {":int": (1, "([0-9]+)", int), "": (2, "([^/]+)", str), ":path": (3, "((?s:.+))", str)}
NOT_FOUND, NOT_ALLOWED, ALLOW = "404 Not Found", "405 Method Not Allowed", "Allow"


def _compile(pattern: str) -> tuple[str, list[int], dict[str, type]]:
    if not pattern.startswith("/") or ":path}/" in pattern:
        raise ValueError
    pieces, ranks, types = [], [], {}
    for segment in pattern.split("/"):
        found = PARAMETER.fullmatch(segment)
        if found and found[1] not in types:
            rank, piece, types[found[1]] = KINDS[found[2]]
        elif "{" in segment or "}" in segment:
            raise ValueError
        else:
            rank, piece = 0, re.escape(segment)
        pieces.append(piece)
        ranks.append(rank)
    return "/".join(pieces), ranks, types


class Router:
    def __init__(self) -> None:
        self._routes = {}

    def add(self, method: str, pattern: str, handler) -> None:
        regex, ranks, types = _compile(pattern)
        if (method, regex) in self._routes:
            raise ValueError
        self._routes[method, regex] = ranks, types, handler

    def __call__(self, environ, start_response):
        best = {}
        for (method, regex), (_, types, handler) in sorted(
            self._routes.items(), key=lambda route: sum(route[1][0])
        ):
            if found := re.fullmatch(regex, environ.get("PATH_INFO") or "/"):
                params = {name: kind(found[n]) for n, (name, kind) in enumerate(types.items(), 1)}
                best.setdefault(method, (handler, params))
        if "GET" in best:
            best.setdefault("HEAD", best["GET"])
        if environ["REQUEST_METHOD"] in best:
            handler, environ["route.params"] = best[environ["REQUEST_METHOD"]]
            return handler(environ, start_response)
        if best:
            start_response(NOT_ALLOWED, [(ALLOW, ", ".join(sorted(best)))])
        else:
            start_response(NOT_FOUND, [])
        return []
