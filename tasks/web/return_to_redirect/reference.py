import re
import string
from urllib.parse import parse_qsl, quote, unquote

LOCATION, NO_STORE, SEE_OTHER = "Location", ("Cache-Control", "no-store"), "303 See Other"
# Browsers read a backslash as a slash and drop tabs, so neither may stay unescaped.
UNESCAPED = string.punctuation.replace("\\", "")
# A path that starts with two slashes names another site.
BARRED = re.compile("//|/(logout|continue)(/|$)")
# A browser resolves dot segments even if their dots are escaped.
DOTS = re.compile(r"/(?:\.|%2[eE]){1,2}(?=/|$)")


def _resolve(path: str) -> str:
    path = DOTS.sub(lambda found: unquote(found[0]), path)
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if path.endswith(("/.", "/..")):
        kept.append("")
    return "/" + "/".join(kept)


def _location(origin: str, target: str) -> str:
    found = re.fullmatch(
        rf"(?:(?i:{re.escape(origin)})|(?=/))(/[^?#]*|)(?:\?([^#]*))?(?:#(.*))?",
        quote(target, safe=UNESCAPED),
    )
    if not found:
        return "/"
    path, query, fragment = found.groups("")
    path = _resolve(path)
    if BARRED.match(path):
        return "/"
    query = "&".join(item for item in query.split("&") if item and not item.startswith("utm_"))
    return path + (query and "?" + query) + (fragment and "#" + fragment)


def continue_app(origin: str):
    def app(environ, start_response):
        fields = dict(parse_qsl(environ.get("QUERY_STRING"), keep_blank_values=True))
        start_response(SEE_OTHER, [(LOCATION, _location(origin, fields.get("next", ""))), NO_STORE])
        return []

    return app
