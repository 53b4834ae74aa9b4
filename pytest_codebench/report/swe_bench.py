"""One model's results in the form of the report that SWE-bench's own harness writes."""

from pytest_codebench.records import Attempt, Report

_SCHEMA_VERSION = 2


def official_report(report: Report, model: str, sample: int) -> dict[str, object]:
    """That harness takes one patch for each instance, so this is of one sample."""
    attempts = [each for each in report.attempts if each.model == model and each.sample == sample]
    ids: dict[str, list[str]] = {"resolved": [], "unresolved": [], "empty_patch": [], "error": []}
    for attempt in sorted(attempts, key=lambda attempt: attempt.task):
        if attempt.reason != "missing":
            ids[_group(attempt)].append(attempt.task)
    ids["completed"] = sorted(ids["resolved"] + ids["unresolved"])
    ids["submitted"] = sorted(ids["completed"] + ids["empty_patch"] + ids["error"])

    counts = {f"{group}_instances": len(members) for group, members in ids.items()}
    ids["incomplete"] = sorted(set(report.tasks) - set(ids["submitted"]))
    lists = {f"{group}_ids": members for group, members in ids.items()}
    return {
        "total_instances": len(report.tasks),
        **counts,
        **lists,
        "schema_version": _SCHEMA_VERSION,
    }


def _group(attempt: Attempt) -> str:
    if attempt.outcome == "passed":
        return "resolved"
    if attempt.reason == "no_code":
        return "empty_patch"
    # There, a patch that does not apply is an error too.
    return "error" if attempt.outcome == "unscored" or attempt.reason == "patch" else "unresolved"
