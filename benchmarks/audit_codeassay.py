"""Time the audit of CodeAssay, and set its hidden mutation score beside the published one.

python benchmarks/audit_codeassay.py IMPORTED_SUITE CODEASSAY_CLONE AUDIT.json
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from scipy.stats import spearmanr


def share(score: dict) -> float:
    return score["killed"] / score["total"]


def show_score(name: str, score: dict) -> None:
    print(f"{name:32} {score['killed']:5} of {score['total']:5}  {share(score):.1%}")


def published_scores(clone: Path) -> dict[str, dict]:
    """By task. A mutant that ran out of time counts as killed, as it does in the audit."""
    rows = json.loads((clone / "reports/mutation_validation_tests_hidden.json").read_text())
    return {
        row["task"]: {"killed": row["killed"] + row["timeout_mutants"], "total": row["total"]}
        for row in rows
    }


def main(suite: str, clone: Path, report: Path) -> None:
    start = time.monotonic()
    command = [Path(sys.executable).with_name("codebench"), "audit", suite, f"--report={report}"]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit("the audit failed")
    print(f"audit: {time.monotonic() - start:.0f} s")

    audit = json.loads(report.read_text())
    published = published_scores(clone)
    killed = sum(score["killed"] for score in published.values())
    total = sum(score["total"] for score in published.values())
    show_score("published, mutmut 2", {"killed": killed, "total": total})
    show_score("this audit", audit["mutation"]["hidden"])
    for name, score in sorted(audit["mutation"]["operators"].items()):
        show_score(f"  {name}", score)

    shares = []
    for name, task in audit["tasks"].items():
        ours = task["mutation"]["hidden"]
        if ours["total"] and published[name]["total"]:
            shares.append((share(ours), share(published[name])))
    print(f"Spearman's correlation over {len(shares)} tasks: {spearmanr(shares).statistic:.2f}")

    for name, task in audit["tasks"].items():
        for problem in task["problems"]:
            print(name, problem["kind"], problem["message"])


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
