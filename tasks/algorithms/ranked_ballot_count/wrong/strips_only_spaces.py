from typing import NamedTuple


class Round(NamedTuple):
    tally: dict[str, int]
    exhausted: int
    eliminated: str | None
    winner: str | None


def count(candidates, ballots) -> list[Round]:
    standing = sorted(candidates)
    cleaned = [(list(_choices(ranking, standing)), copies) for ranking, copies in ballots]
    rounds, tallies = [], []
    while True:
        tally, exhausted = _tally(standing, cleaned)
        for name in standing:
            if 2 * tally[name] > sum(tally.values()) or len(standing) == 1:
                return [*rounds, Round(tally, exhausted, None, name)]
        tallies.append(tally)
        loser = min(reversed(standing), key=lambda name: [past[name] for past in reversed(tallies)])
        rounds.append(Round(tally, exhausted, loser, None))
        standing.remove(loser)


def _choices(ranking, candidates):
    blanks = 0
    for entry in ranking:
        name = entry.strip(" ")
        blanks += not name
        if blanks == 2 or "=" in name:
            return
        if name in candidates:
            blanks = 0
            yield name


def _tally(standing, ballots):
    tally, exhausted = dict.fromkeys(standing, 0), 0
    for choices, copies in ballots:
        for name in choices:
            if name in tally:
                tally[name] += copies
                break
        else:
            exhausted += copies
    return tally, exhausted
