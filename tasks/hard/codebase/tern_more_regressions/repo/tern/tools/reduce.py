"""Cuts a script down to a small one that still shows a fault, for a bug report."""

from collections.abc import Callable, Iterator

from .. import LimitExceeded, SourceError, compile_source, format_source, run
from ..lexer import Token, tokenize

PAIRS = {"(": ")", "[": "]", "{": "}"}
Span = tuple[int, int]


def behaviour(source: str, optimise: bool, max_steps: int = 20_000) -> object:
    outcome = run(compile_source(source, optimise), max_steps)
    return outcome.output, outcome.error, outcome.line


def is_miscompiled(source: str) -> bool:
    try:
        return behaviour(source, True) != behaviour(source, False)
    except LimitExceeded:
        return False


def closers(tokens: list[Token]) -> dict[int, int]:
    """For the position of each opening bracket, that of its partner."""
    found, pending = {}, []
    for position, token in enumerate(tokens):
        if token.kind in PAIRS:
            pending.append(position)
        elif token.kind in PAIRS.values():
            found[pending.pop()] = position
    return found


def statement_spans(tokens: list[Token]) -> Iterator[Span]:
    """Runs of tokens that may be whole statements. The parser has the last word."""
    partners = closers(tokens)
    for start in range(len(tokens)):
        if start and tokens[start - 1].kind not in (";", "{", "}"):
            continue
        position = start
        while position < len(tokens) and tokens[position].kind not in PAIRS.values():
            position = partners.get(position, position) + 1
            if tokens[position - 1].kind in (";", "}"):
                yield start, position
            if tokens[position - 1].kind == ";":
                break


def smaller_versions(source: str) -> Iterator[str]:
    """The source without some part, beginning with the largest parts."""
    tokens = [token for token in tokenize(source)[:-1] if token.kind != "comment"]
    spans = set(statement_spans(tokens))
    spans |= {(start + 1, stop) for start, stop in closers(tokens).items() if stop > start + 1}
    for start, stop in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
        last = tokens[stop - 1]
        yield source[: tokens[start].offset] + source[last.offset + len(last.text) :]


def reduce(source: str, shows_fault: Callable[[str], bool] = is_miscompiled) -> str:
    def still_shows(candidate: str) -> bool:
        try:
            compile_source(candidate, optimise=False)
        except SourceError:
            return False
        return shows_fault(candidate)

    if not still_shows(source):
        raise ValueError("the script does not show the fault")
    while (smaller := next(filter(still_shows, smaller_versions(source)), None)) is not None:
        source = smaller
    tidy = format_source(source)
    return tidy if still_shows(tidy) else source
