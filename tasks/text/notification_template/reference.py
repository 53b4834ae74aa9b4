import re
from types import AsyncGeneratorType, CoroutineType, GeneratorType, ModuleType, TracebackType

PATH = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*"
TOKEN = re.compile(
    r"(?a)(?P<text>[^{}]+|\{\{|\}\})|(?P<end>\{/\})"
    rf"|\{{(?P<sign>[?!])(?P<test>{PATH})\}}"
    rf"|\{{(?P<path>{PATH})(?:\|(?P<fallback>[^{{}}]*))?\}}"
)
# Their public attributes lead to frames and globals.
INTERNALS = (AsyncGeneratorType, CoroutineType, GeneratorType, ModuleType, TracebackType)
MISSING = object()


class TemplateError(ValueError):
    pass


def fill(template: str, context: dict) -> str:
    parts, sections = [], []
    for token in _tokens(template):
        if token["end"]:
            sections.pop()
        elif token["sign"]:
            sections.append(
                all(sections) and _holds(token["test"], context) == (token["sign"] == "?")
            )
        elif all(sections):
            parts.append(_insert(token, context))
    return "".join(parts)


def _tokens(template):
    tokens, position, depth = [], 0, 0
    while depth >= 0 and (token := TOKEN.match(template, position)):
        tokens.append(token)
        position = token.end()
        depth += bool(token["sign"]) - bool(token["end"])
    if depth or position < len(template):
        raise TemplateError(template)
    return tokens


def _holds(path, context):
    value = _find(path, context)
    return value is not MISSING and bool(value)


def _insert(token, context):
    if token["text"]:
        return token["text"].replace("{{", "{").replace("}}", "}")
    value = _find(token["path"], context)
    if value is MISSING and token["fallback"] is None:
        raise TemplateError(token["path"])
    if value is MISSING or value is None:
        return token["fallback"] or ""
    return str(value)


def _find(path, value):
    for name in path.split("."):
        if name.startswith("_") or isinstance(value, INTERNALS):
            return MISSING
        value = (
            value.get(name, MISSING) if isinstance(value, dict) else getattr(value, name, MISSING)
        )
    return value
