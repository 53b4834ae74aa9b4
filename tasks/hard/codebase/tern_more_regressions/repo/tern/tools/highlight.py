"""Source text in colour, for a terminal or a web page."""

from collections.abc import Iterator

from ..lexer import KEYWORDS, Token, tokenize
from ..library.codecs import ENTITIES
from ..natives import NATIVES

COLOURS = {"keyword": 35, "constant": 36, "string": 32, "comment": 90, "builtin": 34}


def style_of(token: Token) -> str | None:
    if token.kind in ("nil", "true", "false") or token.text[:1].isdigit():
        return "constant"
    if token.kind in KEYWORDS:
        return "keyword"
    if token.kind == "name":
        return "builtin" if token.text in NATIVES else None
    return {"str": "string", "comment": "comment"}.get(token.kind)


def spans(source: str) -> Iterator[tuple[str, str | None]]:
    """The whole source in pieces, each with its style."""
    position = 0
    for token in tokenize(source):
        if style := style_of(token):
            yield source[position : token.offset], None
            yield token.text, style
            position = token.offset + len(token.text)
    yield source[position:], None


def to_terminal(source: str) -> str:
    return "".join(
        f"\x1b[{COLOURS[style]}m{text}\x1b[0m" if style else text for text, style in spans(source)
    )


def to_html(source: str) -> str:
    parts = []
    for text, style in spans(source):
        escaped = "".join(ENTITIES.get(character, character) for character in text)
        parts.append(f'<span class="{style}">{escaped}</span>' if style else escaped)
    return f'<pre class="tern">{"".join(parts)}</pre>'
