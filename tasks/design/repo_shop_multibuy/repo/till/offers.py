"""An offer is immutable. Its `discounts(lines)` gives the cents off each line of a quote.

It works on what is left to pay after earlier offers (`net`), and never takes off more than that.
With a `tag`, it covers only the products that have it. Bad arguments raise ValueError.
"""

from dataclasses import dataclass

from .money import allocate, percent


def covered(lines, tag):
    return [line.net if tag is None or tag in line.tags else 0 for line in lines]


@dataclass(frozen=True)
class PercentOff:
    name: str
    rate: int
    tag: str | None = None

    def __post_init__(self):
        if not 0 < self.rate <= 100:
            raise ValueError(self.rate)

    def discounts(self, lines):
        nets = covered(lines, self.tag)
        return allocate(percent(sum(nets), self.rate), nets)


@dataclass(frozen=True)
class AmountOff:
    name: str
    amount: int
    tag: str | None = None

    def __post_init__(self):
        if self.amount < 1:
            raise ValueError(self.amount)

    def discounts(self, lines):
        nets = covered(lines, self.tag)
        return allocate(min(self.amount, sum(nets)), nets)
