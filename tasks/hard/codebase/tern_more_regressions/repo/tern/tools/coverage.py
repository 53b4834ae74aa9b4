"""How often each block of a script is entered.

A probe that prints is put at the start of each block, on the same line, and the probes' lines
are taken out of the output again. So the machine needs no support for this.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from .. import Outcome, compile_source, run
from .. import nodes as n
from ..lexer import tokenize
from ..parser import parse
from .embed import unused_name


@dataclass
class Coverage:
    outcome: Outcome
    entered: dict[int, int]  # For the first line of each block, how often it was entered.

    @property
    def missed(self) -> list[int]:
        return [line for line, count in self.entered.items() if not count]

    @property
    def share(self) -> float:
        return 1 - len(self.missed) / len(self.entered) if self.entered else 1.0


def probe_places(source: str) -> dict[int, int]:
    """The offset of each first statement of a block that begins its own line, by that line."""
    tokens = [token for token in tokenize(source) if token.kind != "comment"]
    firsts = {
        node.statements[0].line
        for node in n.walk(parse(source), deep=True)
        if isinstance(node, n.Block) and node.statements and node.statements[0].line > node.line > 0
    }
    return {
        token.line: token.offset
        for before, token in pairwise(tokens)
        if before.kind == "{" and before.line < token.line and token.line in firsts
    }


def measure(source: str, max_steps: int = 1_000_000) -> Coverage:
    probe, places = unused_name(source), probe_places(source)
    for line, offset in sorted(places.items(), reverse=True):
        source = f'{source[:offset]}{probe}("{probe}", {line}); {source[offset:]}'
    outcome = run(compile_source(f"let {probe} = print; {source}", optimise=False), max_steps)
    marks = {f"{probe} {line}": line for line in places}
    counts = Counter(marks[text] for text in outcome.output if text in marks)
    outcome.output = [text for text in outcome.output if text not in marks]
    return Coverage(outcome, {line: counts[line] for line in sorted(places)})


def annotate(source: str, coverage: Coverage) -> str:
    """The source with the counts in its margin."""
    lines = []
    for number, text in enumerate(source.splitlines(), 1):
        count = coverage.entered.get(number)
        margin = "" if count is None else str(count or "never")
        lines.append(f"{margin:>6} | {text}".rstrip())
    return "\n".join([*lines, f"{coverage.share:.0%} of the blocks were entered"])
