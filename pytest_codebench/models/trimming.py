"""Take from a reply what is not addressed to the user: reasoning, and end-of-text tokens."""

import re

from pytest_codebench.models.lines import with_quoting

_ANY_END = re.compile(
    r"(?:<[|\uff5c][\w\u2581]+[|\uff5c]>|</s>|<(?:eos|end_of_turn|EOT)>)\Z", re.IGNORECASE
)
# On a line with no quote or comment before it, where it cannot be a program's own data.
_END_OF_TEXT = re.compile(r"""[^"'`#<]*+(?=<\|(?:endoftext|end_of_text|im_end|eot_id|end)\|>)""")
_CODE = re.compile(r"\s*(?:def|class|return)\b")
_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_OPENS = re.compile(rf"\s*+(?:<{_THOUGHT}>|\[THINK\]|<\|channel\|>analysis)", re.IGNORECASE)
_CLOSE = rf"(?:</{_THOUGHT}>|\[/THINK\]|<\|channel\|>final<\|message\|>)"
_CLOSES = re.compile(_CLOSE, re.IGNORECASE)
_CLOSES_AT_EDGE = re.compile(rf"^{_CLOSE}|{_CLOSE}[ \t]*$", re.IGNORECASE | re.MULTILINE)


def final_text(reply: str) -> str:
    text = re.sub(r"\r\n?", "\n", reply.removeprefix("\ufeff"))
    if _OPENS.match(text):
        closed = _CLOSES_AT_EDGE.search(text) or _CLOSES.search(text)
        text = text[closed.end() :] if closed else ""
    text = "\n".join(_until_the_end(_without_thoughts(text.split("\n"))))
    end = len(text.rstrip())
    while token := _ANY_END.search(text, max(0, end - 40), end):
        end = token.start()
        while end and text[end - 1].isspace():
            end -= 1
    return text[:end] + "\n"


def _without_thoughts(lines: list[str]) -> list[str]:
    """Further reasoning counts only if its tag starts a line, outside any string."""
    kept: list[str] = []
    is_thinking = False
    for line, quoted in with_quoting(lines):
        is_thinking |= not quoted and line[:1] in "<[" and bool(_OPENS.match(line))
        if is_thinking:
            if closed := _CLOSES.search(line):
                is_thinking = False
                kept.append(line[closed.end() :])
        elif not quoted and (closed := _CLOSES.match(line)):
            # Some chat templates put the opening tag in the prompt.
            kept = [line[closed.end() :]]
        else:
            kept.append(line)
    return kept


def _until_the_end(lines: list[str]) -> list[str]:
    """A model that is not stopped at its end-of-text token goes on to something else."""
    has_code = False
    for number, (line, quoted) in enumerate(with_quoting(lines)):
        has_code = has_code or bool(_CODE.match(line))
        if has_code and not quoted and (before := _END_OF_TEXT.match(line)):
            return [*lines[:number], before[0]]
    return lines
