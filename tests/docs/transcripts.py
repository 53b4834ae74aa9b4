"""Compares the output that a page shows with the output that its example really gives."""

import re

# What differs from run to run, or from machine to machine, and what stands in for it.
_VARYING = [
    (r"\d{4}-\d\d-\d\d[T _]\d\d[:-]?\d\d[:-]?\d\d\S*|\d{8}[T-]\d{6}\S*", "DATE"),
    (r" \(\d+:\d\d:\d\d\)", ""),
    (r"\b\d+:\d\d(:\d\d)?\b", "TIME"),
    (r"\b\d+(\.\d+)? ?(ms|s|min)\b", "TIME"),
    (r"(?<![\w.)\]])(file://)?/(tmp|home|private|root|usr|var|work)/[^\s'\",:)]*", "PATH"),
    (r"\b0x[0-9a-f]{6,}", "ADDRESS"),
    (r"\b\d+\.\d+\.\d+\b", "VERSION"),
    # A rule is as long as the text in it leaves room for.
    (r"([=_─━-])\1+", r"\1"),
    (r"\s+", " "),
]
_DEBUGGER_PROMPT = "(Pdb) "


def typed_input(shown: list[str]) -> str:
    """What a transcript shows to be typed at the debugger's prompt."""
    typed = [line for line in shown if line.startswith(_DEBUGGER_PROMPT)]
    return "".join(line.removeprefix(_DEBUGGER_PROMPT) + "\n" for line in typed)


def first_false_line(shown: list[str], output: str) -> str | None:
    """The first of the lines `shown` that is not at its place in `output`, or None.

    The lines must follow one another in the output, from any point in it. A line `...` stands for
    any lines, and `...` within a line for any text. Empty lines do not count.
    """
    # Input that comes from a pipe is not echoed, so the answer stands on the prompt's own line.
    real = [_steady(line) for line in output.replace(_DEBUGGER_PROMPT, "").splitlines()]
    real = [line for line in real if line]

    # The indexes in `real` at which the next line may stand.
    starts = range(len(real))
    for line in shown:
        if not line.strip() or line.startswith(_DEBUGGER_PROMPT):
            continue
        if line.strip() == "...":
            starts = range(min(starts, default=len(real)), len(real))
            continue
        pattern = re.compile(".*".join(map(re.escape, _steady(line).split("..."))))
        starts = [at + 1 for at in starts if at < len(real) and pattern.fullmatch(real[at])]
        if not starts:
            return line
    return None


def _steady(line):
    for pattern, replacement in _VARYING:
        line = re.sub(pattern, replacement, line)
    return line.strip()
