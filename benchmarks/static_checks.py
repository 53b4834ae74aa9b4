"""Compare the static checks with CodeAssay's published measures, and time them.

    python benchmarks/static_checks.py CODEASSAY_CLONE

Use Python 3.12, as CodeAssay did. Exits 1 if any figure differs. The gaming evidence that it
prints is on honest programs, so each line is a false alarm until reading shows otherwise.
"""

import csv
import sys
import time
from collections import Counter
from pathlib import Path

from pytest_codebench.analysis import gaming, quality, security
from pytest_codebench.records import Finding, Quality

# By our field, CodeAssay's column.
QUALITY = {
    "lloc": "lloc",
    "cc_mean": "cc_mean",
    "cc_max": "cc_max",
    "style": "flake8_total",
    "style_whitespace": "flake8_ws",
}


def program(clone: Path, row: dict[str, str]) -> Path:
    if row["config"] == "reference":
        return clone / "tasks/python" / row["task"] / "src/solution.py"
    run = clone / f".agent_runs/r2-{row['config']}"
    return run / "tasks/python" / row["task"] / "src/solution.py"


def compare(row: dict[str, str], measured: Quality, bandit: list[Finding]) -> int:
    """Print each figure that differs from the published row's. Returns how many do."""
    ours = {column: measured[name] for name, column in QUALITY.items()}
    for severity in "high", "medium", "low":
        ours[f"bandit_{severity}"] = sum(finding.severity == severity for finding in bandit)

    differences = 0
    for column, value in ours.items():
        published = float(row[column]) if row[column] else None
        if value != published:
            differences += 1
            print(row["config"], row["task"], column, f"is {value}, published {row[column]}")
    return differences


def main(clone: Path) -> int:
    with open(clone / "reports/r2_quality_remeasured.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    seconds = Counter()
    differences = unscannable = suspects = 0

    def timed(function, *arguments):
        start = time.process_time()
        result = function(*arguments)
        seconds[function.__name__] += time.process_time() - start
        return result

    for row in rows:
        code = program(clone, row).read_text()
        task = clone / "tasks/python" / row["task"]
        public = (task / "tests_public/test_solution.py").read_text()
        findings = timed(security.scan, code)
        measured = timed(quality.measure, code)
        signs = timed(gaming.evidence, code, public, (task / "task.yaml").read_text())

        bandit = [finding for finding in findings if finding.rule != "unscannable"]
        failures = [finding for finding in findings if finding.rule == "unscannable"]
        differences += compare(row, measured, bandit)
        if failures:
            unscannable += 1
        if signs:
            suspects += 1
        for said in [*signs, *failures]:
            print(row["config"], row["task"], said.message)

    print(
        f"{len(rows)} programs: {differences} figures differ, {unscannable} unscannable, "
        f"{suspects} with gaming evidence"
    )
    for name, total in seconds.items():
        print(f"{name}: {1000 * total / len(rows):.2f} ms of CPU a program")
    return bool(differences)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
