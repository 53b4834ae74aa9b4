"""The smallest table of prefix rules for a split of traffic.

Every rule but the default moves a power of two from one server to another. From the lowest bit up,
the servers with an odd count are paired, and those whose next bits would carry furthest are rounded
up. The tolerance is spent first, on making all counts multiples of as large a power as possible,
and the same order decides who is rounded up then.
"""

from typing import NamedTuple


class Move(NamedTuple):
    length: int
    giver: int
    taker: int


def _by_carry(counts: list[int], servers: list[int]) -> list[int]:
    """Sort servers by their counts, read from the lowest bit up."""
    return sorted(servers, key=lambda server: f"{counts[server]:b}"[::-1])


def _rounded(width: int, shares: tuple[int, ...], tolerance: int) -> tuple[int, list[int]]:
    """The shortest prefix length that the tolerance allows, and counts in blocks of that length."""
    for length in range(width + 1):
        block = 2 ** (width - length)
        least = [-(min(tolerance - share, 0) // block) for share in shares]
        most = [(share + tolerance) // block for share in shares]
        if sum(least) <= 2**length <= sum(most) and all(map(int.__le__, least, most)):
            break
    servers = range(len(shares))
    if sum(count + count % 2 for count in least) > 2**length:
        counts = [min(low + low % 2, high) for low, high in zip(least, most, strict=True)]
    else:
        counts = [max(high - high % 2, low) for low, high in zip(least, most, strict=True)]
    while excess := sum(counts) - 2**length:
        if excess > 0:
            free = [server for server in servers if counts[server] > least[server]]
            counts[_by_carry([count - 1 for count in counts], free)[0]] -= 1
        else:
            free = [server for server in servers if counts[server] < most[server]]
            counts[_by_carry(counts, free)[-1]] += 1
    return length, counts


def _moves(finest: int, counts: list[int]) -> tuple[int, list[Move]]:
    """The default server, and the moves from the largest to the smallest."""
    moves = []
    for length in range(finest, 0, -1):
        odd = _by_carry(counts, [server for server, count in enumerate(counts) if count % 2])
        counts = [count // 2 for count in counts]
        while odd:
            giver = odd.pop()
            moves.append(Move(length, giver, odd.pop(0)))
            counts[giver] += 1
    return counts.index(1), moves[::-1]


def rules(width: int, shares: tuple[int, ...], tolerance: int) -> list[tuple[str, int]]:
    default, moves = _moves(*_rounded(width, shares, tolerance))
    table = [("", default)]
    held: list[list[str]] = [[] for _ in shares]
    held[default].append("")
    for length, giver, taker in moves:
        prefix = held[giver].pop()
        while len(prefix) < length:
            held[giver].append(prefix + "1")
            prefix += "0"
        held[taker].append(prefix)
        table.append((prefix, taker))
    return table
