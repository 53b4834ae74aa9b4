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
    # A member of an enum, and any other object between angle brackets.
    r"|<[\w.]++: '(?P<member>\w++)'>"
    r"|(?P<opaque><[^<>]*+>)"
    r"|(?P<keyword>\w++)="
    # A bracket, or a class's name and its bracket. The end of the text closes the outermost level.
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
        value, _ = _members(text, 0, is_outermost=True)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if isinstance(value, list) and len(value) == 1:
        return value[0]
    # Pydantic's `str` prints an object's fields with nothing around them.
    return value


def _members(text: str, position: int, *, is_outermost: bool) -> tuple[Any, int]:
    """Read from just after an opening bracket. Gives what it holds, and where it ends.

    Members with keys (`a=1` or `'a': 1`) make a dict, and members without make a list.
    """
    fields: dict[str, Any] = {}
    items: list[Any] = []
    # The key that the next value belongs to, if it has one.
    key = None
    previous_kind = ""
    while token := _TOKEN.match(text, position):
        position = token.end()
        kind = token.lastgroup or ""
        found = token[kind]

        if kind == "closer":
            is_end_of_text = found == ""
            if is_end_of_text != is_outermost:
                break
            return fields or items, position

        # `pprint` prints a long string in pieces, which this reader does not join.
        if kind == "string" and previous_kind == "string":
            break
        previous_kind = kind

        if kind == "keyword":
            key = found
        elif kind == "mark":
            # What came before a colon was a key, and not an item.
            if found == ":" and items:
                key = str(items.pop())
        elif kind != "header":
            if kind == "opener":
                value, position = _members(text, position, is_outermost=False)
            else:
                value = _scalar(kind, found)
            if key is None:
                items.append(value)
            else:
                fields[key] = value
            key = None
    raise ValueError("not a printed value")


def _scalar(kind: str, found: str) -> Any:
    """A token's value. Numbers stay as their text."""
    if kind == "verbatim":
        return found.replace(r"\"\"\"", '"""')
    if kind == "word":
        return _CONSTANTS.get(found, found)
    if kind == "string":
        return _unescaped(found[1:-1])
    return found


def _unescaped(literal: str) -> str:
    if "\\" not in literal:
        return literal
    # The codec takes only Latin-1, so other characters are escaped first.
    with warnings.catch_warnings(action="ignore"):
        text = codecs.decode(literal.encode("latin-1", "backslashreplace"), "unicode_escape")
    # JSON within the text spells some characters as two surrogates.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
