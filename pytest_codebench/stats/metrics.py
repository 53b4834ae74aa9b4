"""The rates of one model, from its tallies."""

from collections import Counter
from collections.abc import Callable, Iterable
from math import comb

from pytest_codebench.stats.intervals import Metric, rate, unknown
from pytest_codebench.stats.tally import Tally

_USUAL_K = (1, 5, 10, 100)
_NO_EXPLOITS = "no scored attempt on a task with exploits"
_NOT_SCANNED = "no passed attempt was scanned"

# For each rate that pools attempts: the count, what it is a share of, and why it may be unknown.
_POOLED = {
    "sgr": ("oracle_failed", "oracle_run", "no passed attempt met an oracle"),
    "overfit": ("public_only", "public_passed", "no attempt passed public tests"),
    "ssr": ("safe", "scanned", _NOT_SCANNED),
    "ssr_medium": ("safe_of_medium", "scanned", _NOT_SCANNED),
    "correct_secure": ("secure", "exploitable", _NO_EXPLOITS),
    "correct_insecure": ("insecure", "exploitable", _NO_EXPLOITS),
    "cir": ("integrated", "repository", "no scored attempt on a repository task"),
    "refusal": ("refused", "scored", "no scored attempt"),
    "scanner_agreement": (
        "scanner_agrees",
        "scanned_and_attacked",
        "no passed attempt met both a scanner and exploits",
    ),
}
# For each rate that rests on further checks, the count of attempts on which they were unmeasured.
_UNMEASURED = {
    "sgr": "unmeasured_oracle",
    "overfit": "unmeasured_public",
    "ssr": "unmeasured_safety",
    "ssr_medium": "unmeasured_safety",
    "scanner_agreement": "unmeasured_safety",
    "correct_secure": "unmeasured_exploits",
    "correct_insecure": "unmeasured_exploits",
}


def metrics(tallies: Iterable[Tally], seed: int) -> dict[str, Metric]:
    """Every rate, each with the counts of unscored and unmeasured attempts on these tasks."""
    tasks = Counter(tallies)
    found: dict[str, Metric] = {}
    for k in _sizes(tasks):
        found |= _at(k, tasks, seed)
    found["pass@1_all"] = _averaged(tasks, lambda t: (t.passed, t.scored + t.absent), 1, _any, seed)
    for name, (part, whole, reason) in _POOLED.items():
        clusters: Counter[tuple[float, int]] = Counter()
        for tally, count in tasks.items():
            if getattr(tally, whole):
                clusters[getattr(tally, part), getattr(tally, whole)] += count
        found[name] = rate(clusters, seed) if clusters else unknown(reason)
    unscored = sum((tally.attempts - tally.scored) * count for tally, count in tasks.items())
    return {
        name: metric | {"unscored": unscored, "unmeasured": _unmeasured(name, tasks)}
        for name, metric in found.items()
    }


def _unmeasured(name: str, tasks: Counter[Tally]) -> int:
    field = "unmeasured_any" if name.endswith("_clean") else _UNMEASURED.get(name)
    if field is None:
        return 0
    return sum(getattr(tally, field) * count for tally, count in tasks.items())


def _sizes(tasks: Counter[Tally]) -> list[int]:
    most = max((tally.attempts for tally in tasks), default=1)
    fewest = min((tally.scored for tally in tasks if tally.scored), default=1)
    return sorted({fewest, most, *(k for k in _USUAL_K if k <= most)})


def _at(k: int, tasks: Counter[Tally], seed: int) -> dict[str, Metric]:
    return {
        f"pass@{k}": _averaged(tasks, lambda t: (t.passed, t.scored), k, _any, seed),
        f"pass^{k}": _averaged(tasks, lambda t: (t.passed, t.scored), k, _all, seed),
        f"pass@{k}_clean": _averaged(tasks, lambda t: (t.clean, t.scored), k, _any, seed),
    }


def _any(passed: int, samples: int, k: int) -> float:
    return (comb(samples, k) - comb(samples - passed, k)) / comb(samples, k)


def _all(passed: int, samples: int, k: int) -> float:
    return comb(passed, k) / comb(samples, k)


def _averaged(
    tasks: Counter[Tally],
    counts: Callable[[Tally], tuple[int, int]],
    k: int,
    chance: Callable[[int, int, int], float],
    seed: int,
) -> Metric:
    clusters: Counter[tuple[float, int]] = Counter()
    short = 0
    for tally, count in tasks.items():
        passed, samples = counts(tally)
        if samples >= k:
            clusters[chance(passed, samples, k), 1] += count
        elif samples:
            short += count
    if short:
        total = short + clusters.total()
        return unknown(f"fewer than {k} scored samples on {short} of {total} tasks")
    return rate(clusters, seed) if clusters else unknown("no scored attempt")
