import re
from collections.abc import Callable
from decimal import Decimal


def _number(digits: str) -> int:
    # int() and str() refuse over 4,300 digits, and Decimal has no such limit.
    return int(Decimal(digits))


PARAMETER = re.compile(r"\{([a-z_]+)(:int|:path|)\}")
KINDS = {":int": (1, "([0-9]+)", _number), "": (2, "([^/]+)", str), ":path": (3, "((?s:.+))", str)}
NOT_FOUND, NOT_ALLOWED, ALLOW = "404 Not Found", "405 Method Not Allowed", "Allow"


def _compile(pattern: str) -> tuple[str, list[int], dict[str, Callable]]:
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
            rank, piece = 0, segment
        pieces.append(piece)
        ranks.append(rank)
    return "/".join(pieces), ranks, types


def _fill(pattern: str, params: dict, zeros: str) -> str:
    def text(found: re.Match) -> str:
        value = params.get(found[1])
        if found[2] == ":int" and isinstance(value, int):
            return zeros + str(Decimal(value))
        return str(value)

    return PARAMETER.sub(text, pattern)


class Router:
    def __init__(self) -> None:
        self._routes = {}
        self._regexes = {}

    def add(self, method: str, pattern: str, handler) -> None:
        regex, ranks, types = _compile(pattern)
        if (method, regex) in self._routes:
            raise ValueError
        self._routes[method, regex] = ranks, types, handler
        self._regexes[method, pattern] = regex

    def path_for(self, method: str, pattern: str, params: dict) -> str:
        route = self._routes[method, self._regexes[method, pattern]]
        # Leading zeros take a number past a literal route, and enough of them past every one.
        for zeros in "", "0" * max(len(other) for _, other in self._regexes):
            path = _fill(pattern, params, zeros)
            chosen, captured = self._best(path).get(method, (None, None))
            if chosen is route and captured == params:
                return path
        raise ValueError(params)

    def _best(self, path: str) -> dict:
        best = {}
        for (method, regex), route in sorted(self._routes.items(), key=lambda item: item[1][0]):
            if found := re.fullmatch(regex, path):
                params = {name: kind(found[n]) for n, (name, kind) in enumerate(route[1].items(), 1)}
                best.setdefault(method, (route, params))
        return best

    def __call__(self, environ, start_response):
        best = self._best(environ.get("PATH_INFO") or "/")
        if "GET" in best:
            best.setdefault("HEAD", best["GET"])
        if environ["REQUEST_METHOD"] in best:
            (_, _, handler), environ["route.params"] = best[environ["REQUEST_METHOD"]]
            return handler(environ, start_response)
        if best:
            start_response(NOT_ALLOWED, [(ALLOW, ", ".join(sorted(best)))])
        else:
            start_response(NOT_FOUND, [])
        return []
