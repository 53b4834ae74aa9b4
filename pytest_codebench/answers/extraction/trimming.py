"""Take from a reply what is not addressed to the user: reasoning, and a tokenizer's own tokens.

A program may hold the same markers as data, as one that strips `</think>` from a text does. So a
marker counts only where it is not quoted: outside strings, comments and Markdown's inline code.
"""

import re
from collections.abc import Iterator

from pytest_codebench.answers.extraction.lines import with_quoting
from pytest_codebench.decoding import plain_line_ends, without_mark

# DeepSeek writes its bars at full width, and its spaces as low blocks.
_BAR = "[|\uff5c]"
_NAME = "[\\w\u2581]{1,40}+"
_THOUGHT = r"(?:\w{1,20}[:_])?(?:think|thinking|thoughts?|reasoning|scratchpad|analysis)"
# The header of one message in gpt-oss's Harmony format. Only the `final` channel is for the user.
_CHANNEL = r"(?:<\|(?:end|call)\|>\s{0,4})?(?:<\|start\|>)?(?:assistant)?<\|channel\|>"
_OPENS_REASONING = (
    rf"<{_THOUGHT}>|<\|(?:begin_of_|start_)?{_THOUGHT}\|>|\u25c1think\u25b7|(?-i:\[THINK\])"
    rf"|<\|channel>(?:thought)?|{_CHANNEL}(?:analysis|commentary)"
    # Harmony, when the server has stripped its tokens and left the channels' names.
    r"|(?-i:\A\s{0,4}(?:assistant)?analysis(?=[A-Z][a-z']*+,? [^=\s])|assistantanalysis)"
)
_CLOSES_REASONING = (
    rf"</{_THOUGHT}>|<\|(?:end_of_|end_|/){_THOUGHT}\|>|\u25c1/think\u25b7|(?-i:\[/THINK\])"
    rf"|<channel\|>|{_CHANNEL}final(?:[^<\n]{{0,20}}<\|constrain\|>\w*+)? ?(?:<\|message\|>)?"
    r"|(?-i:assistantfinal|\Afinal(?=def |class |import |from |```))"
)
_REASONING = re.compile(f"{_CLOSES_REASONING}|(?P<opens>{_OPENS_REASONING})", re.IGNORECASE)
# Where a model forgets to close its reasoning, the tags round its answer still show where that is.
_TAGGED_ANSWER = re.compile(r"^<answer>", re.MULTILINE)

_ROLE = r"(?:assistant|model)"
_STARTS_TEXT = (
    rf"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<\|turn>) ?{_ROLE}"
    rf"(?:<\|(?:end_header_id|im_sep|message)\|>)?|[<\[]{_BAR}assistant{_BAR}[>\]]"
    rf"|<{_BAR}(?:begin|start)(?:{_NAME})?{_BAR}>|<(?:s|bos|seed:bos)>"
)
_WRAPS_ANSWER = (
    r"</?(?:answer|final_answer|final|solution|response|output|result)>|<\|end_of_box\|>"
    r"|(?-i:\[BEGIN(?: FINAL RESPONSE)?\]|\[/?(?:ANSWER|SOLUTION|CODE)\])"
)
_ENDS_TEXT = (
    rf"<{_BAR}{_NAME}{_BAR}>|\[\|\w{{1,40}}\|\]|</s>|<turn\|>|<(?:seed:)?(?:eos|eot|pad|end_of_turn|file_sep)>"
    r"|(?-i:\[(?:DONE|END|END FINAL RESPONSE|PAD|EOS)\])"
)
# A tokenizer may set one space before the first word after a token.
_TOKEN = re.compile(
    rf"(?:{_STARTS_TEXT}|{_WRAPS_ANSWER}|(?P<ends>{_ENDS_TEXT}))(?: (?=\S))?", re.IGNORECASE
)

_QUOTED = re.compile(
    r'''""".*?"""|"(?:[^"\\]|\\.)*+"|(?<!`)`[^`]++`(?!`)'''
    # An apostrophe within a word opens no string.
    r"""|(?<!\w)[rbf]{0,2}'(?:[^'\\]|\\.)*+'(?!\w)|(?P<comment>(?<!\S)#)"""
)
# Quotes are looked for only on lines up to this length, since a search for them is not linear.
_MOST_QUOTING_CHARS = 2000


def final_text(reply: str) -> str:
    """What the reply says to the user, with line feeds for line ends."""
    text = plain_line_ends(without_mark(reply))
    return _without_tokens(_without_reasoning(text)).rstrip() + "\n"


def _without_reasoning(text: str) -> str:
    """The text outside reasoning. Reasoning that is never closed runs to the end."""
    markers = list(_unquoted(_REASONING, text))
    last_close = max((marker.start() for marker in markers if not marker["opens"]), default=-1)
    kept: list[str] = []
    start = 0
    is_reasoning = False
    has_reasoned = False
    for marker in markers:
        if not marker["opens"]:
            # A first close that has no opening ends reasoning that the chat template opened.
            # A later one is stray, and what stands before it is kept.
            if has_reasoned and not is_reasoning:
                kept.append(text[start : marker.start()])
            is_reasoning = False
        else:
            is_closed_later = marker.start() < last_close
            if is_reasoning or (not is_closed_later and _is_mentioned(marker)):
                continue
            kept.append(text[start : marker.start()])
            is_reasoning = True
        start = marker.end()
        has_reasoned = True

    rest = text[start:]
    kept.append(_tagged_answer(rest) if is_reasoning else rest)
    return "\n".join(part for part in kept if part.strip())


def _tagged_answer(reasoning: str) -> str:
    """The `<answer>` that ends reasoning which was never closed; empty if there is none."""
    opening = _TAGGED_ANSWER.search(reasoning)
    if opening and reasoning.rstrip().endswith("</answer>"):
        return reasoning[opening.start() :]
    return ""


def _without_tokens(text: str) -> str:
    """The text with line breaks for special tokens, cut at the first end token after some text."""
    kept: list[str] = []
    start = 0
    for token in _unquoted(_TOKEN, text):
        if _is_mentioned(token) or _is_list(token):
            continue
        part = text[start : token.start()]
        if part.strip():
            kept.append(part)
        start = token.end()
        if token["ends"] and kept:
            return "\n".join(kept)
    return "\n".join([*kept, text[start:]])


def _is_mentioned(marker: re.Match[str]) -> bool:
    """Whether a marker stands between the words of a sentence, which then speaks of it."""
    before = marker.string[max(0, marker.start() - 2) : marker.start()]
    end = marker.start() + len(marker[0].rstrip())
    after = marker.string[end : end + 12]
    follows_word = re.fullmatch(r"[\w,] ", before) is not None
    sentence_goes_on = re.match(r"[.,:;)]| (?!def |class )[a-z]", after) is not None
    return follows_word and sentence_goes_on


def _is_list(token: re.Match[str]) -> bool:
    """Whether what looks like the marker `[END]` is Python, as in `tokens + [END]` or `a[END]`."""
    if not re.match(r"\[\w+\]", token[0]):
        return False
    starts_line = token.start() == 0 or token.string[token.start() - 1] == "\n"
    ends_text = token.end() >= len(token.string) - 1 and token[0] == "[DONE]"
    return not starts_line and not ends_text


def _unquoted(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches that stand outside strings, comments and inline code."""
    matches = pattern.finditer(text)
    found = next(matches, None)
    if found is None:
        return
    start = 0
    for line, is_in_string in with_quoting(text.split("\n")):
        end = start + len(line) + 1
        quoted = _quoted_columns(line, is_in_string) if found.start() < end else set()
        while found.start() < end:
            if found.start() - start not in quoted:
                yield found
            found = next(matches, None)
            if found is None:
                return
        start = end


def _quoted_columns(line: str, starts_in_string: bool) -> set[int]:
    """The columns of a line at which a marker would be data: in a string, a comment or code."""
    if len(line) > _MOST_QUOTING_CHARS:
        return set()
    start = 0
    if starts_in_string:
        closing = re.search(r"'''|\"\"\"", line)
        start = closing.end() if closing else len(line)
    columns = set(range(start))
    for found in _QUOTED.finditer(line, start):
        if found["comment"]:
            # A real token follows a comment's last word without a space.
            return columns | {n + 1 for n in range(found.end(), len(line)) if line[n] in " (`'\""}
        columns.update(range(*found.span()))
    # A triple-quoted string that goes on to the next line.
    if opening := re.search(r"""(?:^|[=(,])\s*+[rbf]{0,2}('''|\"\"\")(?!.*\1)""", line[start:]):
        columns.update(range(start + opening.end(), len(line)))
    return columns
