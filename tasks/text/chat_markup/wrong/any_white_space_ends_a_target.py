import re
from html import escape

TOKEN = re.compile(r"\\([\\`*\[])|`([^`]+)`|\[([^\[\]]+)\]\(([^()\s]+)\)|.")
# To a browser, // and /\ start another host, and control characters may be dropped.
SAFE_TARGET = re.compile(r"(?ai)(?:https?:|mailto:|/(?![/\\]))[^\x00-\x1f]*")


def render(text: str) -> str:
    return "<br>".join(_line(line) for line in text.split("\n"))


def _line(line: str) -> str:
    parts: list[str] = []
    stars = []
    for token in TOKEN.finditer(line):
        literal, code, label, target = token.groups()
        if code:
            parts.append(f"<code>{escape(code)}</code>")
        elif label and SAFE_TARGET.fullmatch(target):
            parts.append(f'<a href="{escape(target)}">{escape(label)}</a>')
        else:
            if token[0] == "*":
                stars.append(len(parts))
            parts.append(escape(literal or token[0]))
    while len(stars) >= 2:
        parts[stars.pop(0)] = "<b>"
        parts[stars.pop(0)] = "</b>"
    return "".join(parts)
