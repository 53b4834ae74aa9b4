"""Patterns such as `/users/<int:id>/files/<path:name>`. A bare `<name>` is one segment."""

import re
from urllib.parse import quote, urlencode

from .messages import HTTPError

CONVERTERS = {"str": (r"[^/]+", str), "int": (r"\d+", int), "path": (r".+", str)}
PLACEHOLDER = re.compile(r"<(?:(\w+):)?(\w+)>")


class Route:
    def __init__(self, method, pattern, handler):
        self.method = method
        self.pattern = pattern
        self.handler = handler
        self.kinds = {name: kind or "str" for kind, name in PLACEHOLDER.findall(pattern)}
        source = PLACEHOLDER.sub(lambda found: self._group(found[2]), pattern)
        self.regex = re.compile(f"^{source}$")

    def _group(self, name):
        return f"(?P<{name}>{CONVERTERS[self.kinds[name]][0]})"

    def match(self, path):
        found = self.regex.match(path)
        if found is None:
            return None
        return {name: CONVERTERS[kind][1](found[name]) for name, kind in self.kinds.items()}

    def build(self, values):
        """Values that the pattern does not name go into the query string."""
        path = PLACEHOLDER.sub(lambda found: quote(str(values[found[2]])), self.pattern)
        query = urlencode({key: value for key, value in values.items() if key not in self.kinds})
        return f"{path}?{query}" if query else path


def resolve(routes, method, path):
    """Return the first fitting route's handler and values. A GET route also serves HEAD."""
    allowed = set()
    for route in routes:
        values = route.match(path)
        if values is not None:
            methods = {"GET", "HEAD"} if route.method == "GET" else {route.method}
            if method in methods:
                return route.handler, values
            allowed |= methods
    if allowed:
        raise HTTPError(405, {"allow": ", ".join(sorted(allowed))})
    raise HTTPError(404)
