"""Read a value that Python printed: the `str` or `repr` of a dict, or of an SDK's object.

Nothing is evaluated. `ast` cannot do this, since much of what the SDKs print is not Python.
"""

import codecs
import re
import warnings
from typing import Any

_STRING = r"""(?:'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")"""
_TOKEN = re.compile(
    r"\s*+(?:"
    # Google's SDK prints text of several lines between triple quotes, and escapes nothing else.
    r'"""(?P<verbatim>(?s:.*?))"""(?=,?\n)'
    rf"|b?(?P<string>{_STRING})"
    # The `openai` package before 1.0 printed a header, and then JSON.
    r"|(?P<header><OpenAIObject [^<>]*+> JSON:)"
    r"|<[\w.]++: '(?P<member>\w++)'>"
    r"|(?P<opaque><[^<>]*+>)"
    r"|(?P<keyword>\w++)="
    r"|(?P<opener>[\[{]|[\w.]*+(?:\[\w++\])?\()"
    r"|(?P<closer>[\]})]|\Z)"
    r"|(?P<word>[-+\w.]++)"
    r"|(?P<mark>[:,]))"
)
_CONSTANTS = {
    "None": None,
    "null": None,
    "True": True,
    "true": True,
    "False": False,
    "false": False,
}


def read_printed(text: str) -> Any:
    """An object comes back as a dict of its fields. Raises `ValueError` if the text is no value."""
    try:
        value, _ = _members(text, 0, "")
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if isinstance(value, list) and len(value) == 1:
        return value[0]
    # Pydantic's `str` prints an object's fields with nothing around them.
    return value


def _members(text: str, position: int, opener: str) -> tuple[Any, int]:
    """What stands between an opening bracket and its closing one, and where that one ends."""
    fields: dict[str, Any] = {}
    items: list[Any] = []
    key = None
    follows_string = False
    while token := _TOKEN.match(text, position):
        position, kind = token.end(), token.lastgroup or ""
        found = token[kind]
        if kind == "closer":
            if bool(found) != bool(opener):
                break
            return fields or items, position
        if kind == "string" and follows_string:
            # `pprint` also prints a long string in pieces, which this reader does not join.
            break
        follows_string = kind == "string"
        if kind == "keyword":
            key = found
        elif found == ":" and kind == "mark" and items:
            key = str(items.pop())
        elif kind not in ("mark", "header"):
            if kind == "opener":
                value, position = _members(text, position, found)
            else:
                value = _scalar(kind, found)
            if key is None:
                items.append(value)
            else:
                fields[key] = value
            key = None
    raise ValueError("not a printed value")


def _scalar(kind: str, found: str) -> Any:
    if kind == "verbatim":
        return found.replace(r"\"\"\"", '"""')
    if kind == "word":
        return _CONSTANTS.get(found, found)
    if kind != "string":
        return found
    if "\\" not in found:
        return found[1:-1]
    with warnings.catch_warnings(action="ignore"):
        text = codecs.decode(found[1:-1].encode("latin-1", "backslashreplace"), "unicode_escape")
    # JSON within the text spells some characters as two surrogates.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
