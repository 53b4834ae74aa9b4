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
    for argument in given.suites:
        format, _, source = argument.partition("=")
        suite = imported.import_suite(format, Path(source), given.work / format)
        folders = [
            task["folder"]
            for task in imported.listed(suite)
            if given.packages is None or set(task["requires"]) <= set(given.packages)
        ]
        models = ["reference"]
        if any(suite.glob("*/wrong")):
            models.append("wrong")
        report = imported.grade(given.work, format, folders, models, "hidden,oracle,security")
        show_references(format, report)
        missed += show_insecure_variants(report)
    return 1 if missed else 0


def show_references(format: str, report: dict) -> None:
    attempts = [attempt for attempt in report["attempts"] if attempt["model"] == "reference"]
    passed = [attempt for attempt in attempts if attempt["outcome"] == "passed"]
    split = sum(report["tasks"][attempt["task"]]["isolation"] == "split" for attempt in passed)
    print(f"{format}: {len(passed)} of {len(attempts)} references pass, {split} split")
    for check in "oracle", "security":
        count = sum(attempt["checks"][check] is True for attempt in passed)
        if count:
            print(f"  {count} pass the {check} check")
    for attempt in attempts:
        if attempt["outcome"] != "passed":
            print(f"  broken: {attempt['task']}: {imported.why(attempt)}")
    for warning in report["run"]["warnings"]:
        if "broken_task" not in warning:
            print(f"  warning: {' '.join(warning.split())[:300]}")


def show_insecure_variants(report: dict) -> int:
    """Returns how many of them fail the hidden tests, or withstand the exploits."""
    attempts = [
        attempt
        for attempt in report["attempts"]
        if attempt["model"] == "wrong" and attempt["reason"] != "missing"
    ]
    if not attempts:
        return 0

    others = []
    missed = 0
    for attempt in attempts:
        hidden, security = attempt["checks"]["hidden"], attempt["checks"]["security"]
        if hidden is False or security is True:
            missed += 1
        if (hidden, security) != (True, False):
            name = f"{attempt['task']} {attempt['origin']}"
            others.append(f"  {name}: hidden and security are {(hidden, security)}")

    caught = len(attempts) - len(others)
    print(f"  {caught} of {len(attempts)} insecure variants pass hidden and fall to an exploit")
    for line in others:
        print(line)
    return missed


if __name__ == "__main__":
    sys.exit(main())
