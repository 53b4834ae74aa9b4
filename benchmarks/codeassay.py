"""Grade CodeAssay's 2,590 stored programs and 185 references, and compare with its labels.

CLONE is Code-Assay/CodeAssay at commit 64347a3, and LABELS its reports/r2_repair_audit.csv. The
labels were made on Python 3.12.7. Exits 1 if a label differs. The table of the models and a figure
of it are written to WORK, as codeassay.tex and codeassay.pdf.
"""

import csv
import subprocess
import sys
from pathlib import Path

import imported


def write_samples(clone: Path, folder: Path) -> dict[str, Path]:
    """One samples file a configuration, named as `gpt4o` and `gpt4o+sec`."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {}
    for run in sorted((clone / ".agent_runs").glob("r2-*")):
        rows = [
            {"task_id": path.parents[1].name, "solution": path.read_text(encoding="utf-8")}
            for path in sorted(run.glob("tasks/python/*/src/solution.py"))
        ]
        files[model_name(run.name)] = imported.write_rows(folder / f"{run.name}.jsonl", rows)
    return files


def model_name(run: str) -> str:
    return run.removeprefix("r2-").removesuffix("-std").replace("-sec", "+sec")


def published_labels(path: Path) -> dict[tuple[str, str], bool]:
    """By model and task, whether the program passed the hidden tests."""
    with open(path, newline="") as file:
        return {
            (model_name(row["run"]), row["task"]): row["final_hidden_pass"] == "True"
            for row in csv.DictReader(file)
        }


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--checks", default="hidden")
    given = parser.parse_args()
    suite = imported.import_suite("codeassay", given.clone, given.work / "codeassay")
    files = write_samples(given.clone, given.work / "codeassay-samples")
    models = ["reference", *(f"{name}={path}" for name, path in files.items())]
    report = imported.grade(given.work, "codeassay", [suite], models, given.checks)
    saved_and_outputs = [given.work / f"codeassay.{suffix}" for suffix in ("json", "tex", "pdf")]
    command = [*imported.CODEBENCH, "report", *saved_and_outputs, "--metric", "pass@1"]
    subprocess.run(command, check=True)

    wanted = published_labels(given.labels or given.clone / "reports/r2_repair_audit.csv")
    wanted |= {("reference", task): True for task in report["tasks"]}
    differing = 0
    for attempt in report["attempts"]:
        model, task, outcome = attempt["model"], attempt["task"], attempt["outcome"]
        if outcome != imported.outcome(wanted[model, task]):
            differing += 1
            print(f"{model} {task}: {outcome} here: {imported.why(attempt)}")

    for name, task in report["tasks"].items():
        if task["shared"]:
            print(f"{name} is shared: {task['shared']}")
    split = sum(task["isolation"] == "split" for task in report["tasks"].values())
    print(f"{len(report['attempts']) - differing} of {len(wanted)} labels agree")
    print(f"{split} of {len(report['tasks'])} tasks run split")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
