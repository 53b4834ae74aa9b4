import re
import string
from urllib.parse import parse_qsl, quote

LOCATION, NO_STORE, SEE_OTHER = "Location", ("Cache-Control", "no-store"), "303 See Other"
UNESCAPED = string.punctuation.replace("\\", "")
BARRED = re.compile("//|/(logout|continue)(/|$)")


def _resolve(path: str) -> str:
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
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
        fields = dict(parse_qsl(environ.get("QUERY_STRING")))
        start_response(SEE_OTHER, [(LOCATION, _location(origin, fields.get("next", ""))), NO_STORE])
        return []

    return app
