"""Find the fenced blocks of a chat reply.

Models break CommonMark's rules: they omit a fence, open one in mid-sentence, close one on the last
line of code or with fewer marks, and put one inside a docstring. A Markdown parser loses the code
in each case.
"""

import html
import re
from typing import NamedTuple

from pytest_codebench.answers.extraction.lines import string_end

_PYTHON = re.compile(r"(?:i?python|py)[\d.]*|")
_STARTS_CODE = r"(?:def|async def|class|import|from|return) |@\w"
_OPENER = re.compile(r"(?P<lead>(?:[^`~]|`[^`]++`(?!`))*+)(?P<mark>`{3,}+|~{3,}+)(?P<info>.*)")
# Other marks count as a fence only where they name Python.
_ODD_OPENER = re.compile(
    r"""(?P<lead> *+)(?P<mark>'''|\"\"\"|``?|\u00b4{3}|[\u2018\u2019]{3})"""
    r"(?P<info>python3?|py)\s*",
    re.IGNORECASE,
)
# Code may begin on the fence's own line.
_CROWDED = re.compile(rf"(?P<language>(?:python3?|py)?+) *+(?P<code>(?:{_STARTS_CODE}).*)")
# What stands before a fence in a list or a quotation.
_MARGIN = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) ++)?")
_CLOSER = re.compile(r"(?:`{3,}+|~{3,}+)(?P<rest>.*)")
_CODE_TAG = re.compile(
    r"^(?:<pre>)?(?:<code(?: [^<>\n]*+)?>|<pre>|<python>|\[PYTHON\]|\\begin\{code\})"
    r"|(?:</code>(?:</pre>)?|</pre>|</python>|\[/PYTHON\]|\\end\{code\})$",
    re.MULTILINE,
)


class Block(NamedTuple):
    """The text between two fences, without the margin of any list or quotation around it."""

    text: str
    # What follows the opening fence, such as `python` or `python title="a.py"`.
    info: str = ""
    # The text between the previous block and this one.
    before: str = ""
    # False where the closing fence is missing, so that prose may follow the code.
    is_closed: bool = True

    @property
    def language(self) -> str:
        return re.split(r"[\s:,}]", self.info.lstrip("{."), maxsplit=1)[0].lower()

    @property
    def may_be_python(self) -> bool:
        return bool(_PYTHON.fullmatch(self.language)) or self.language.endswith(".py")


class _Opener(NamedTuple):
    """A line that opens a block: the text before the fence, the fence, and the text after it."""

    lead: str
    mark: str
    info: str
    # The code that stands on the same line.
    code: str = ""


def fenced(text: str) -> list[Block]:
    return split_at_fences(text)[0]


def split_at_fences(text: str) -> tuple[list[Block], str]:
    """The fenced blocks, and the text after the last of them."""
    if "```" not in text:
        text = _tags_as_fences(text)
    lines = text.removesuffix("\n").split("\n")
    blocks = []
    # The first line after the last block.
    start = 0
    number = 0
    while number < len(lines):
        opener = _opener(lines[number])
        if opener is None:
            number = string_end(lines, number) + 1
            continue

        block = Block("", opener.info, "\n".join([*lines[start:number], opener.lead]))
        if opener.code:
            lines[number] = opener.code
        else:
            number += 1
        body, number, is_closed = _body(lines, number, opener, block.may_be_python)
        start = number
        # The language may have slipped onto the line below the fence.
        if not block.info and body and body[0].strip().lower() == "python":
            block, body = block._replace(info="python"), body[1:]
        code = "".join(f"{line}\n" for line in body)
        blocks.append(block._replace(text=code, is_closed=is_closed))
    return blocks, "".join(f"{line}\n" for line in lines[start:])


def _tags_as_fences(text: str) -> str:
    """The text with a fence in the place of each tag such as `<code>` or `[PYTHON]`."""
    with_fences = _CODE_TAG.sub("\n```\n", text)
    is_html = with_fences != text and "<pre>" in text
    return html.unescape(with_fences) if is_html else with_fences


def _opener(line: str) -> _Opener | None:
    """The parts of a line that opens a block; None for any other line."""
    found = _OPENER.fullmatch(line) or _ODD_OPENER.fullmatch(line)
    if found is None:
        return None
    lead, mark, info = found["lead"], found["mark"], found["info"].strip()
    # The fence stands in a string.
    if lead.endswith(("'", '"')):
        return None
    if crowded := _CROWDED.fullmatch(info):
        return _Opener(lead, mark, crowded["language"], crowded["code"])
    if _MARGIN.fullmatch(lead):
        return None if "`" in info else _Opener(lead, mark, info)

    # Backticks may also end a sentence, with no more than a language after them.
    is_in_comment = "# " in lead[1:]
    if mark.startswith("`") and re.fullmatch(r"[\w.+-]*", info) and not is_in_comment:
        return _Opener(lead, mark, info)
    return None


def _body(
    lines: list[str], start: int, opener: _Opener, may_be_python: bool
) -> tuple[list[str], int, bool]:
    """A block's lines, the number of the line after it, and whether a fence closes it."""
    margin = _margin(opener, lines, start)
    is_diff = opener.info in ("diff", "patch")
    # Other text, such as Markdown, may hold shorter fences of its own.
    takes_any_fence = is_diff or (may_be_python and bool(opener.info))
    body: list[str] = []
    # The last line of the latest triple-quoted string, in which a fence is only text.
    string_ends = -1
    for number in range(start, len(lines)):
        line = margin.sub("", lines[number], count=1)
        bare = line.strip()
        is_line_of_diff = is_diff and line.startswith((" ", "+", "-"))
        if number > string_ends and not is_line_of_diff:
            fence = _CLOSER.fullmatch(bare)
            if fence and (takes_any_fence or bare.startswith(opener.mark)):
                # A fence that names a language opens the next block.
                if re.fullmatch(r"[a-z]\w*|Python3?", fence["rest"]):
                    return body, number, False
                return body, number + 1, True
            if line.rstrip() == opener.mark:
                return body, number + 1, True
            string_ends = string_end(lines, number) if may_be_python else number
        if number >= string_ends and not is_diff:
            code = _before_closer(line, opener, is_first=number == start)
            if code is not None:
                return [*body, code], number + 1, True
        body.append(line)
    return body, len(lines), False


def _margin(opener: _Opener, lines: list[str], start: int) -> re.Pattern[str]:
    """What a block in a list or a quotation has before each of its lines."""
    first = next((lines[n] for n in range(start, len(lines)) if lines[n].strip()), "")
    if not _MARGIN.fullmatch(opener.lead) or not first.startswith((" ", "\t", ">")):
        return re.compile("")
    marks = " \t>" if ">" in opener.lead else " \t"
    return re.compile(f"[{marks}]{{0,{len(opener.lead)}}}")


def _before_closer(line: str, opener: _Opener, is_first: bool) -> str | None:
    """The code on a line that also holds the closing fence; None if it holds none."""
    if not opener.mark.startswith(("```", "~~~")):
        return None
    code, fence, rest = line.partition(opener.mark[:3])
    if not fence:
        return None
    # The whole block stands on one line.
    if is_first and opener.code:
        return code
    ends_line = not rest.strip("`~ .")
    if ends_line and code.strip() and "#" not in code:
        return code
    return None
