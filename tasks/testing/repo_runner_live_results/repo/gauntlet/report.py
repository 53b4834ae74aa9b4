"""Results as text."""

from collections import Counter

STATUSES = ("passed", "failed", "skipped", "error")


def render(results):
    """One line for each result that is not a pass, and then the totals."""
    lines = [f"{r.status.upper()} {r.name}: {r.message}" for r in results if r.status != "passed"]
    counts = Counter(result.status for result in results)
    totals = ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])
    return "\n".join([*lines, totals or "no tests"])
