"""Time the audit of CodeAssay, and set its hidden mutation score beside the published one.

python benchmarks/audit_codeassay.py IMPORTED_SUITE CODEASSAY_CLONE AUDIT.json
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from scipy.stats import spearmanr


def line(name: str, killed: int, total: int) -> None:
    print(f"{name:32} {killed:5} of {total:5}  {killed / total:.1%}")


def main(suite: str, clone: Path, report: Path) -> None:
    start = time.monotonic()
    command = [Path(sys.executable).with_name("codebench"), "audit", suite, f"--report={report}"]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit("the audit failed")
    print(f"audit: {time.monotonic() - start:.0f} s")

    audit = json.loads(report.read_text())
    rows = json.loads((clone / "reports/mutation_validation_tests_hidden.json").read_text())
    theirs = {r["task"]: (r["killed"] + r["timeout_mutants"], r["total"]) for r in rows}
    line("published, mutmut 2", *map(sum, zip(*theirs.values(), strict=True)))
    scores = audit["mutation"]
    line("this audit", scores["hidden"]["killed"], scores["hidden"]["total"])
    for name, score in sorted(scores["operators"].items()):
        line(f"  {name}", score["killed"], score["total"])
    ours = {name: task["mutation"]["hidden"] for name, task in audit["tasks"].items()}
    both = [name for name in ours if ours[name]["total"] and theirs[name][1]]
    shares = [(ours[n]["killed"] / ours[n]["total"], theirs[n][0] / theirs[n][1]) for n in both]
    print(f"Spearman's correlation over {len(both)} tasks: {spearmanr(shares).statistic:.2f}")
    for name, task in audit["tasks"].items():
        for problem in task["problems"]:
            print(name, problem["kind"], problem["message"])


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
