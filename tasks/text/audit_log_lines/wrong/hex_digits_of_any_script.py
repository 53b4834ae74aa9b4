import re

BARE = re.compile(r"[A-Za-z0-9_./:@-]+")
ESCAPE = re.compile(r'\\["\\nt]|\\u\{([\dA-Fa-f]{1,6})\}')
STRING = rf'{BARE.pattern}|"(?:[^"\\]|{ESCAPE.pattern})*"'
FIELD = re.compile(rf"(?P<key>{STRING})(?:=(?P<value>{STRING}))?(?:\Z| (?!\Z))")
ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\t": r"\t"}
CHARACTERS = {escape: char for char, escape in ESCAPES.items()}


def format_line(fields: dict[str, str | None], *, limit: int | None = None) -> str:
    line = _join(fields)
    if limit is None or len(line.encode()) <= limit:
        return line
    # Cutting a short value makes it longer, so the size is not monotonic in n.
    growth = {}
    for value in filter(None, fields.values()):
        change = len('"…"'.encode()) - len(_quote(value).encode())
        for n, char in enumerate(value):
            growth[n] = growth.get(n, 0) + change
            change += len(_escape(char).encode())
    room = limit - len(line.encode())
    fitting = [n for n, change in growth.items() if change <= room]
    if not fitting:
        raise ValueError(limit)
    n = max(fitting)
    return _join(
        {key: value and value[:n] + "…" * (n < len(value)) for key, value in fields.items()}
    )


def _join(fields):
    return " ".join(
        _quote(key) if value is None else f"{_quote(key)}={_quote(value)}"
        for key, value in fields.items()
    )


def parse_line(line: str) -> dict[str, str | None]:
    fields, position = {}, 0
    while position < len(line):
        field = FIELD.match(line, position)
        if not field or (key := _unquote(field["key"], line)) in fields:
            raise ValueError(line)
        fields[key] = field["value"] and _unquote(field["value"], line)
        position = field.end()
    return fields


def _quote(text):
    return text if BARE.fullmatch(text) else '"' + "".join(map(_escape, text)) + '"'


def _escape(char):
    return ESCAPES.get(char, char if char.isprintable() else rf"\u{{{ord(char):x}}}")


def _unquote(text, line):
    body = text.removeprefix('"').removesuffix('"')
    try:
        return ESCAPE.sub(lambda found: CHARACTERS.get(found[0]) or chr(int(found[1], 16)), body)
    except ValueError as error:
        raise ValueError(line) from error
