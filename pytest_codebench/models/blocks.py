"""Find the blocks of code in a chat reply.

Models break CommonMark's rules: they omit a fence, open one in mid-sentence, close one on the last
line of code, and put one inside a docstring. A Markdown parser loses the code in each case.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_END_TOKEN = re.compile(
    r"(?:<[|\uff5c][\w\u2581]+[|\uff5c]>|</s>|<(?:eos|end_of_turn|EOT)>)\Z", re.IGNORECASE
)
_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_OPENS_THOUGHT = re.compile(rf"\s*(?:<{_THOUGHT}>|\[THINK\]|<\|channel\|>analysis)", re.IGNORECASE)
_CLOSE = rf"(?:</{_THOUGHT}>|\[/THINK\]|<\|channel\|>final<\|message\|>)"
_CLOSES_THOUGHT = re.compile(_CLOSE, re.IGNORECASE)
_CLOSES_AT_EDGE = re.compile(rf"^{_CLOSE}|{_CLOSE}[ \t]*$", re.IGNORECASE | re.MULTILINE)

_OPENER = re.compile(r"(?P<lead>[^`~]*+)(?P<mark>`{3,}+|~{3,}+)(?P<info>[^`]*+)")
_MARGIN = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) ++)?")
_CODE_TAG = re.compile(
    r"^(?:<pre>)?(?:<code>|\[PYTHON\])|(?:</code>|\[/PYTHON\])(?:</pre>)?$", re.M
)
_LEXEME = re.compile(r"""\\.|#|\"\"\"|'''|"|'""")
_PYTHON = re.compile(r"(?:i?python|py)[\d.]*|")

_STARTS_CODE = re.compile(
    r"(?:async +)?def +\w+ *[(\[]|class +\w+ *[(:\[]|@[\w.]+ *(?:\(|$)|from +[\w.]+ +import\b"
    r"|import +[\w.]+(?: +as +\w+)? *(?:[,;#]|$)|[A-Za-z_]\w* *+(?::[^=]++)?=[^=]"
)
_CONTINUES_CODE = re.compile(
    r"""[\s#)\]}"']|$|(?:if|elif|else|for|while|try|except|finally|with|assert|return|raise"""
    r"|yield|del|type|def|class|import|from|async)\b"
    r"|[\w.]++[(\[]|[\w.]++(?:, *[\w.]++)*+ *+\S{0,2}="
)


class Block(NamedTuple):
    text: str
    # What follows the opening fence, such as `python` or `python title="a.py"`.
    info: str = ""
    # The text between the previous block and this one.
    before: str = ""

    @property
    def language(self) -> str:
        return re.split(r"[\s:,}]", self.info.lstrip("{."), maxsplit=1)[0].lower()

    @property
    def may_be_python(self) -> bool:
        return bool(_PYTHON.fullmatch(self.language)) or self.language.endswith(".py")


def final_text(reply: str) -> str:
    """The reply without its reasoning and its end-of-text tokens."""
    text = reply.removeprefix("\ufeff").replace("\r\n", "\n")
    if _OPENS_THOUGHT.match(text):
        closed = _CLOSES_AT_EDGE.search(text) or _CLOSES_THOUGHT.search(text)
        text = text[closed.end() :] if closed else ""
    # Some chat templates put the opening tag in the prompt.
    lines = text.split("\n")
    for number, (line, quoted) in enumerate(_with_quoting(lines)):
        if not quoted and _CLOSES_THOUGHT.fullmatch(line.rstrip()):
            text = "\n".join(lines[number + 1 :])
            break
    end = len(text.rstrip())
    while token := _END_TOKEN.search(text, max(0, end - 40), end):
        end = token.start()
        while end and text[end - 1].isspace():
            end -= 1
    return text[:end] + "\n"


def fenced(text: str) -> list[Block]:
    if "```" not in text:
        text = _CODE_TAG.sub("\n```\n", text)
    lines = text.removesuffix("\n").split("\n")
    blocks, start, number, minds_strings = [], 0, 0, True
    while number < len(lines):
        opener = _opener(lines[number])
        number += 1
        if opener is None:
            continue
        before = "\n".join([*lines[start : number - 1], opener["lead"]])
        block = Block("", opener["info"].strip(), before)
        read = _body(lines, number, opener, minds_strings and block.may_be_python)
        if read is None:
            # A string that never ends is a syntax error, not a reason to swallow later blocks.
            minds_strings = False
            read = _body(lines, number, opener, minds_strings)
        assert read is not None
        body, number = read
        start = number
        blocks.append(block._replace(text="".join(f"{line}\n" for line in body)))
    return blocks


def unfenced(text: str) -> list[Block]:
    """Runs of Python among prose. A run ends only at a line that is not code at all."""
    runs: list[list[str]] = []
    margin, quote = None, ""
    for line in text.removesuffix("\n").split("\n"):
        if margin is not None and (quote or _continues(line, margin)):
            runs[-1].append(line)
        elif _STARTS_CODE.match(line.lstrip()):
            margin = indentation(line)
            runs.append([line])
        else:
            margin = None
            continue
        quote = _open_quote(line, quote)
    return [Block("\n".join(run).rstrip() + "\n") for run in runs]


def indentation(text: str) -> str:
    """That of the first line of code."""
    lines = (line for line in text.split("\n") if line.strip()[:1] not in ("", "#"))
    first = next(lines, "")
    return first[: len(first) - len(first.lstrip(" \t"))]


def reindent(code: str, margin: str) -> str:
    """Move code to another margin. The insides of its strings stay as they are."""
    old = indentation(code)
    return "\n".join(
        margin + line[len(old) :] if line and not quoted and line.startswith(old) else line
        for line, quoted in _with_quoting(code.split("\n"))
    )


def _continues(line: str, margin: str) -> bool:
    if line.strip() and not line.startswith(margin):
        return False
    line = line.removeprefix(margin)
    return bool(_CONTINUES_CODE.match(line) or _STARTS_CODE.match(line))


def _opener(line: str) -> re.Match[str] | None:
    found = _OPENER.fullmatch(line)
    if found is None or _MARGIN.fullmatch(found["lead"]):
        return found
    return found if len(found["info"].split()) <= 1 and found["mark"][0] == "`" else None


def _body(
    lines: list[str], start: int, opener: re.Match[str], minds_strings: bool
) -> tuple[list[str], int] | None:
    """A block's lines and the number of the line after it; None if it ends inside a string."""
    lead, mark = opener["lead"], opener["mark"]
    width = len(lead) if _MARGIN.fullmatch(lead) else 0
    margin = re.compile(rf"[ \t{'>' if '>' in lead else ''}]{{0,{width}}}")
    is_diff = opener["info"].strip() in ("diff", "patch")
    body: list[str] = []
    quote = ""
    for number in range(start, len(lines)):
        line = lines[number]
        if not body and width and line.strip() and not line.startswith((" ", "\t", ">")):
            margin = re.compile("")
        line = margin.sub("", line, count=1)
        bare = line.strip()
        inside = quote or (is_diff and line.startswith((" ", "+", "-")))
        if not inside and bare.startswith(mark):
            reopens = re.fullmatch(r"[a-z]\w*|Python3?", bare.lstrip(mark[0]))
            return body, number if reopens else number + 1
        quote = _open_quote(line, quote) if minds_strings else ""
        if not quote and not is_diff and bare.endswith(mark) and "#" not in bare:
            return [*body, line.rstrip().rstrip(mark[0])], number + 1
        body.append(line)
    return None if quote else (body, len(lines))


def _with_quoting(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it starts inside a string."""
    quote = ""
    for line in lines:
        yield line, bool(quote)
        quote = _open_quote(line, quote)


def _open_quote(line: str, quote: str) -> str:
    """The triple quote that is open after `line`, given the one that was open before it."""
    position = 0
    while found := _LEXEME.search(line, position):
        lexeme, position = found[0], found.end()
        if quote and lexeme.startswith(quote):
            quote, position = "", found.start() + len(quote)
        elif not quote and lexeme == "#":
            break
        elif not quote and lexeme[0] != "\\":
            quote = lexeme
    return quote if len(quote) == 3 else ""
