"""Grade published HumanEval samples, and compare each label with the one published beside it.

DATA holds tasks/HumanEval.jsonl.gz, and human-eval's humaneval/NAME.jsonl_results.jsonl files.
"""

import sys
from collections import Counter
from pathlib import Path

import imported

# It uses `list[int]`, which the publisher's Python did not have.
CORRECTED = {("gpt-3.5-turbo", "HumanEval/34", 0): True}


def read_samples(path: Path) -> list[dict]:
    """Where a row holds a whole API response, its text takes the response's place."""
    rows = imported.read_rows(path)
    for row in rows:
        if isinstance(row["completion"], dict):
            row["completion"] = row["completion"]["choices"][0]["text"]
    return rows


def published_labels(model: str, results: Path) -> dict[tuple[str, str, int], bool]:
    """By model, task and sample number, whether the sample passed."""
    labels = {}
    seen = Counter()
    for row in imported.read_rows(results):
        task = row["task_id"]
        labels[model, task, seen[task]] = row["passed"]
        seen[task] += 1
    return labels


def show_rates(report: dict) -> None:
    passed = Counter(each["model"] for each in report["attempts"] if each["outcome"] == "passed")
    for model, metrics in report["stats"]["models"].items():
        shown = [name for name in metrics if name in ("pass@1", "pass@3")]
        rates = {name: round(metrics[name]["value"], 4) for name in shown}
        print(f"{model}: {passed[model]} pass, {rates}")


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    given = parser.parse_args()
    source = given.data / "tasks/HumanEval.jsonl.gz"
    suite = imported.import_suite("humaneval", source, given.work / "humaneval")

    models = ["reference"]
    wanted = {}
    for results in sorted(given.data.glob("humaneval/*_results.jsonl")):
        name = results.name.partition(".jsonl")[0]
        samples = read_samples(results.with_name(f"{name}.jsonl"))
        imported.write_rows(given.work / f"{name}.jsonl", samples)
        models.append(f"{name}={name}.jsonl")
        wanted |= published_labels(name, results)
    report = imported.grade(given.work, "humaneval-labels", [suite], models, "hidden")
    wanted |= CORRECTED | {("reference", task, 0): True for task in report["tasks"]}

    differing = 0
    for attempt in report["attempts"]:
        model, task, sample = attempt["model"], attempt["task"], attempt["sample"]
        if attempt["outcome"] != imported.outcome(wanted[model, task, sample]):
            differing += 1
            print(f"{model} {task}[{sample}]: {attempt['outcome']}: {imported.why(attempt)}")

    show_rates(report)
    split = sum(task["isolation"] == "split" for task in report["tasks"].values())
    print(f"{len(wanted) - differing} of {len(wanted)} labels agree; {split} tasks run split")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
