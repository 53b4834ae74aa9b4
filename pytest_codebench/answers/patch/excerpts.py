"""Choose the parts of a file that a prompt shows, where the file is too large to show whole."""

import math
import re
from collections import Counter
from itertools import pairwise

_DEFINITION = re.compile(r"\s{0,4}(?:@|(?:async )?def \w|class \w)")
_WORD = re.compile(r"[A-Za-z_]\w{2,}")
# A longer function, or a file that is not Python, is cut into parts of at most so many lines.
_LONGEST_PART = 80
_GAP = "[... lines {} to {} are not shown ...]\n"
_GAP_CHARS = len(_GAP) + 12
# A part that defines a name which the spec uses outranks any that only shares words with it.
_NAMED_BONUS = 1000


class Excerpt:
    """A file cut into parts, mostly functions and methods."""

    def __init__(self, text: str, hunks: list[range]) -> None:
        """`hunks` are the numbers of the lines that the task's reference changes."""
        self._lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
        self._parts = _parts(self._lines)
        self._needed = [
            part
            for part in self._parts
            if any(part.start < hunk.stop - 1 and hunk.start - 1 < part.stop for hunk in hunks)
        ]

    @property
    def needed_chars(self) -> int:
        """The room that the parts take without which the task cannot be done."""
        return sum(map(self._cost, self._with_class_lines(self._needed))) + _GAP_CHARS * bool(
            self._needed
        )

    def text(self, spec: str, room: int) -> str | None:
        """The needed parts among as many others as fit, so that they do not stand out.

        The others are those that share most with the `spec`. None if no part fits.
        """
        chosen: set[range] = set()
        room -= _GAP_CHARS
        for part in [*self._needed, *self._parts[:1], *self._by_relevance(spec)]:
            new = set(self._with_class_lines([part])) - chosen
            if (cost := sum(map(self._cost, new))) <= room:
                chosen |= new
                room -= cost
        shown = sorted({number for part in chosen for number in part})
        pieces = []
        for previous, number in pairwise([-1, *shown, len(self._lines)]):
            if number > previous + 1:
                pieces.append(_GAP.format(previous + 2, number))
            pieces += self._lines[number : number + 1]
        return "".join(pieces) if shown else None

    def _cost(self, part: range) -> int:
        return sum(map(len, self._lines[part.start : part.stop])) + _GAP_CHARS

    def _with_class_lines(self, parts: list[range]) -> list[range]:
        """With the line that begins the class of each method."""
        found = dict.fromkeys(parts)
        for part in parts:
            for number in range(part.start, -1, -1):
                if self._lines[number][:1] not in " \t\n#)":
                    if number < part.start and self._lines[number].startswith("class "):
                        found[range(number, number + 1)] = None
                    break
        return list(found)

    def _by_relevance(self, spec: str) -> list[range]:
        said = set(_WORD.findall(spec))
        texts = {part: "".join(self._lines[part.start : part.stop]) for part in self._parts}
        shared = {part: said.intersection(_WORD.findall(text)) for part, text in texts.items()}
        spread = Counter(word for words in shared.values() for word in words)

        def score(part: range) -> float:
            defined = re.findall(r"\b(?:def|class) (\w+)", texts[part])
            # A word that few parts have says most.
            rarity = sum(math.log(len(texts) / spread[word]) for word in sorted(shared[part]))
            return rarity + _NAMED_BONUS * (not said.isdisjoint(defined))

        return sorted(self._parts, key=score, reverse=True)


def _parts(lines: list[str]) -> list[range]:
    starts = [0]
    for number in range(1, len(lines)):
        is_decorated = lines[number - 1].lstrip().startswith("@")
        begins = _DEFINITION.match(lines[number]) and not is_decorated
        if begins or number - starts[-1] >= _LONGEST_PART:
            starts.append(number)
    return [range(start, end) for start, end in pairwise([*starts, len(lines)])]
