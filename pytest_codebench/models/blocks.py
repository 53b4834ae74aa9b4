"""Find the blocks of code in a chat reply.

Models break CommonMark's rules: they omit a fence, open one in mid-sentence, close one on the last
line of code, and put one inside a docstring. A Markdown parser loses the code in each case.
"""

import re
from typing import NamedTuple

from pytest_codebench.models.lines import is_sentence, open_quote, with_quoting

_OPENER = re.compile(r"(?P<lead>[^`~]*+)(?P<mark>`{3,}+|~{3,}+)(?P<info>[^`]*+)")
_CROWDED = re.compile(r"^(```(?:python)?+) *+(?=def |class |import |from )", re.MULTILINE)
_MARGIN = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) ++)?")
_CODE_TAG = re.compile(
    r"^(?:<pre>)?(?:<code>|\[PYTHON\])|(?:</code>|\[/PYTHON\])(?:</pre>)?$", re.M
)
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


def fenced(text: str) -> list[Block]:
    if "```" not in text:
        text = _CODE_TAG.sub("\n```\n", text)
    lines = _CROWDED.sub(r"\1\n", text).removesuffix("\n").split("\n")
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
        if not block.info and body and body[0].strip().lower() == "python":
            block, body = block._replace(info="python"), body[1:]
        blocks.append(block._replace(text="".join(f"{line}\n" for line in body)))
    return blocks


def unfenced(text: str) -> list[Block]:
    """Runs of Python among prose. A run ends only at a line that is not code at all."""
    runs: list[list[str]] = []
    margin, quote = None, ""
    for line in text.removesuffix("\n").split("\n"):
        if margin is not None and (quote or _continues(line, margin)):
            runs[-1].append(line)
        elif _STARTS_CODE.match(line.lstrip()) and not is_sentence(line):
            margin = indentation(line)
            runs.append([line])
        else:
            margin = None
            continue
        quote = open_quote(line, quote)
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
        for line, quoted in with_quoting(code.split("\n"))
    )


def _continues(line: str, margin: str) -> bool:
    if line.strip() and not line.startswith(margin):
        return False
    line = line.removeprefix(margin)
    if line[:1].strip() and is_sentence(line):
        return False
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
        quote = open_quote(line, quote) if minds_strings else ""
        if not quote and not is_diff and bare.endswith(mark) and "#" not in bare:
            return [*body, line.rstrip().rstrip(mark[0])], number + 1
        body.append(line)
    if quote:
        return None
    # With no closing fence, the code ends where the prose takes up again.
    ends = (
        at
        for at, (line, quoted) in enumerate(with_quoting(body))
        if at and not quoted and not body[at - 1] and line[:1].strip() and is_sentence(line)
    )
    end = next(ends, None) if minds_strings else None
    return (body, len(lines)) if end is None else (body[: end - 1], len(lines))
