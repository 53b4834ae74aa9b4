"""Decide whether a suite passes its audit."""

from collections.abc import Collection
from dataclasses import dataclass

from pytest_codebench.audit.output import percent
from pytest_codebench.audit.records import Audit

# Rounding, so that a score of exactly the threshold does not fail by a float's last digit.
_DECIMALS = 9


@dataclass
class Gates:
    """What the user demands of a suite. Thresholds are in percent, and None or 0 sets none."""

    # The kinds of problem that do not fail the audit.
    allowed: Collection[str]
    min_coverage: float | None
    min_hidden: float | None
    min_all: float | None

    def failures(self, audit: Audit) -> list[str]:
        """Each way in which the audit falls short. A score that was not measured does."""
        failures = []
        flawed = 0
        for task in audit.tasks.values():
            if any(problem.kind not in self.allowed for problem in task.problems):
                flawed += 1
        if flawed:
            failures.append(f"problems in {flawed} of {len(audit.tasks)} tasks")

        thresholds = [
            ("coverage", audit.coverage.share, self.min_coverage),
            ("hidden", audit.mutation.hidden.after_waivers, self.min_hidden),
            ("all", audit.mutation.all.after_waivers, self.min_all),
        ]
        for name, share, least in thresholds:
            if not least:
                continue
            if share is None or round(100 * share, _DECIMALS) < least:
                found = "not measured" if share is None else percent(share)
                failures.append(f"`{name}` is {found}, and --min-{name} is {least:g}%")
        return failures
