"""Plain text as LaTeX source that pdflatex compiles with no package, and its printed width.

pylatexenc is not used because it aims to keep every character, with commands such as `\\cyrm` and
`\\k` that stop a document which has not loaded their font encoding. Here a character
that LaTeX's default fonts lack is spelled out, as `<U+6A21>`, so that two names stay distinct.
"""

import re
import unicodedata
from collections.abc import Iterator

from pytest_codebench.report.terminal import one_line

_COMMANDS = {
    **{character: rf"\{character}" for character in "_%&#${}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # Only the typewriter font has a straight double quote.
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{EN DASH}": r"\textendash{}",
    "\N{EM DASH}": r"\textemdash{}",
    "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": r"\textquoteright{}",
    "\N{LEFT DOUBLE QUOTATION MARK}": r"\textquotedblleft{}",
    "\N{RIGHT DOUBLE QUOTATION MARK}": r"\textquotedblright{}",
    "\N{HORIZONTAL ELLIPSIS}": r"\dots{}",
    "\N{MINUS SIGN}": "$-$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{MIDDLE DOT}": r"$\cdot$",
    "\N{MICRO SIGN}": r"$\mu$",
    "\N{PLUS-MINUS SIGN}": r"$\pm$",
    "\N{RIGHTWARDS ARROW}": r"$\rightarrow$",
    "\N{LESS-THAN OR EQUAL TO}": r"$\leq$",
    "\N{GREATER-THAN OR EQUAL TO}": r"$\geq$",
}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
for _letter in _GREEK.split():
    _case = "SMALL" if _letter.islower() else "CAPITAL"
    # Unicode spells lambda without its b.
    _name = _letter.upper().replace("LAMBDA", "LAMDA")
    _COMMANDS[unicodedata.lookup(f"GREEK {_case} LETTER {_name}")] = f"$\\{_letter}$"

# By combining mark, the command that puts it on a letter.
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "=",
    "\u0306": "u",
    "\u0307": ".",
    "\u0308": '"',
    "\u030a": "r",
    "\u030b": "H",
    "\u030c": "v",
    "\u0323": "d",
    "\u0327": "c",
}
# Two of each of these in a row would be set as a dash or a quotation mark.
_LIGATURE = re.compile(r"([-',])(?=\1)")
_AFTER_MARK = re.compile(r"(?<=[-/_+:>])")


def escaped(text: str) -> str:
    """The text as source for one line. It is ASCII, and holds no command of the text's own."""
    return _LIGATURE.sub(r"\1{}", "".join(map(_source, _characters(text))))


def breakable(text: str, room: float) -> str:
    """As `escaped`, for a paragraph that is `room` ems wide. A wider word gets places to break."""
    words = []
    for word in "".join(_characters(text)).split(" "):
        pieces = [word] if width(word) <= room else _pieces(word, room)
        words.append(r"\allowbreak{}".join(map(escaped, pieces)))
    return " ".join(words)


def _pieces(word: str, room: float) -> list[str]:
    """A word in pieces that each fit the room, cut after a mark such as `/` where it has one."""
    pieces = []
    for part in _AFTER_MARK.split(word):
        pieces.append("")
        for character in part:
            if width(pieces[-1] + character) > room:
                pieces.append("")
            pieces[-1] += character
    return [piece for piece in pieces if piece]


def width(text: str) -> float:
    """The text's printed width in ems, erring on the wide side for Computer Modern."""
    return sum(map(_character_width, _characters(text)))


def _characters(text: str) -> Iterator[str]:
    """The characters that are printed for a text. Each of them has a `_source`."""
    for character in unicodedata.normalize("NFC", one_line(text)):
        if character.isascii() or character in _COMMANDS or _accented(character):
            yield character
        else:
            yield from f"<U+{ord(character):04X}>"


def _source(character: str) -> str:
    return _COMMANDS.get(character) or _accented(character) or character


def _accented(character: str) -> str | None:
    """The source of a Latin letter with one accent, as `\\'{e}`; None for any other character."""
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return None


def _character_width(character: str) -> float:
    if character in "il.,:;'![]|":
        return 0.28
    if character in "fjrst()- _":
        return 0.4
    if character in "0123456789aceogz/*$":
        return 0.5
    if character in "MW" or not character.isascii():
        return 1.03
    if character.isupper() or character in "mw%@&#+=<>":
        return 0.84
    return 0.56
