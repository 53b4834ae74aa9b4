"""Grade published HumanEval samples, and compare each label with the one published beside it.

DATA holds tasks/HumanEval.jsonl.gz, and human-eval's humaneval/NAME.jsonl_results.jsonl files.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import imported

# It uses `list[int]`, which the publisher's Python did not have.
CORRECTED = {("gpt-3.5-turbo", "HumanEval/34", 0): True}


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    given = parser.parse_args()
    source = given.data / "tasks/HumanEval.jsonl.gz"
    suite = imported.import_suite("humaneval", source, given.work / "humaneval")
    models, wanted = ["reference"], {}
    for path in sorted(given.data.glob("humaneval/*_results.jsonl")):
        name, seen, lines = path.name.partition(".jsonl")[0], Counter(), []
        samples = path.with_name(f"{name}.jsonl").read_text().splitlines()
        for row in map(json.loads, samples):
            if isinstance(row["completion"], dict):
                row["completion"] = row["completion"]["choices"][0]["text"]
            lines.append(json.dumps(row) + "\n")
        for row in map(json.loads, path.read_text().splitlines()):
            wanted[name, row["task_id"], seen[row["task_id"]]] = row["passed"]
            seen[row["task_id"]] += 1
        (given.work / f"{name}.jsonl").write_text("".join(lines))
        models.append(f"{name}={name}.jsonl")
    report = imported.grade(given.work, "humaneval-labels", [suite], models, "hidden")
    wanted |= CORRECTED | {("reference", task, 0): True for task in report["tasks"]}
    differing = 0
    for a in report["attempts"]:
        if a["outcome"] != ("passed" if wanted[a["model"], a["task"], a["sample"]] else "failed"):
            differing += 1
            print(f"{a['model']} {a['task']}[{a['sample']}]: {a['outcome']}: {imported.why(a)}")
    passed = Counter(a["model"] for a in report["attempts"] if a["outcome"] == "passed")
    for name, metrics in report["stats"]["models"].items():
        rates = {k: round(m["value"], 4) for k, m in metrics.items() if k in ("pass@1", "pass@3")}
        print(f"{name}: {passed[name]} pass, {rates}")
    split = sum(task["isolation"] == "split" for task in report["tasks"].values())
    print(f"{len(wanted) - differing} of {len(wanted)} labels agree; {split} tasks run split")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
