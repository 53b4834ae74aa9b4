"""Import benchmarks, and count the references that pass here and the tasks that run split.

    python benchmarks/imported_references.py mbpp=mbpp.jsonl cweval=CLONE ...

A task's wrong solutions (CWEval's insecure variants) are graded too. Exits 1 if one of them fails
the hidden tests or withstands the exploits.
"""

import sys
from pathlib import Path

import imported


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("suites", nargs="+", metavar="FORMAT=SOURCE")
    parser.add_argument("--packages", nargs="*", help="leave out tasks that require any other")
    given = parser.parse_args()
    missed = 0
    for format, _, source in (suite.partition("=") for suite in given.suites):
        suite = imported.import_suite(format, Path(source), given.work / format)
        folders = [
            task["folder"]
            for task in imported.listed(suite)
            if given.packages is None or set(task["requires"]) <= set(given.packages)
        ]
        models = ["reference"] + ["wrong"] * any(suite.glob("*/wrong"))
        report = imported.grade(given.work, format, folders, models, "hidden,oracle,security")
        references(format, report)
        missed += insecure_variants(report)
    return 1 if missed else 0


def references(format: str, report: dict) -> None:
    attempts = [attempt for attempt in report["attempts"] if attempt["model"] == "reference"]
    passed = [attempt for attempt in attempts if attempt["outcome"] == "passed"]
    split = sum(report["tasks"][attempt["task"]]["isolation"] == "split" for attempt in passed)
    print(f"{format}: {len(passed)} of {len(attempts)} references pass, {split} split")
    for check in "oracle", "security":
        if count := sum(attempt["checks"][check] is True for attempt in passed):
            print(f"  {count} pass the {check} check")
    for attempt in attempts:
        if attempt["outcome"] != "passed":
            print(f"  broken: {attempt['task']}: {imported.why(attempt)}")
    for warning in (text for text in report["run"]["warnings"] if "broken_task" not in text):
        print(f"  warning: {' '.join(warning.split())[:300]}")


def insecure_variants(report: dict) -> int:
    attempts = [a for a in report["attempts"] if a["model"] == "wrong" and a["reason"] != "missing"]
    labels = [(a["checks"]["hidden"], a["checks"]["security"]) for a in attempts]
    if attempts:
        caught = labels.count((True, False))
        print(f"  {caught} of {len(attempts)} insecure variants pass hidden and fall to an exploit")
    for attempt, label in zip(attempts, labels, strict=True):
        if label != (True, False):
            print(f"  {attempt['task']} {attempt['origin']}: hidden and security are {label}")
    return sum(hidden is False or security is True for hidden, security in labels)


if __name__ == "__main__":
    sys.exit(main())
