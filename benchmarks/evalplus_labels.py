"""Compare our labels with those published for three sets of samples on HumanEval+ v0.1.9.

DATA holds tasks/HumanEvalPlus-v0.1.9.jsonl.gz, and evalplus/NAME.jsonl beside each
evalplus/NAME_eval_results.json. Exits 1 if a label differs for no known reason.
"""

import json
import sys
from pathlib import Path

import imported

KNOWN = {
    "HumanEval/21": "the published failure is within the tolerance",
    "HumanEval/139": "depends on the time limit",
    "HumanEval/147": "depends on the time limit",
}


def published(path: Path) -> dict[str, tuple[bool, bool]]:
    labels = {}
    for task, result in json.loads(path.read_text())["eval"].items():
        if isinstance(result, list):
            base, plus = (result[0][f"{part}_status"] == "pass" for part in ("base", "plus"))
        else:
            base, plus = (result[part][0][0] == "success" for part in ("base", "plus"))
        labels[task] = base, base and plus
    return labels


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    given = parser.parse_args()
    source = given.data / "tasks/HumanEvalPlus-v0.1.9.jsonl.gz"
    suite = imported.import_suite("humaneval-plus", source, given.work / "humaneval-plus-0.1.9")
    files = sorted((given.data.absolute() / "evalplus").glob("*.jsonl"))
    report = imported.grade(given.work, "evalplus", [suite], files, "hidden,oracle")
    unexplained = 0
    for file in files:
        theirs = published(file.with_name(f"{file.stem}_eval_results.json"))
        attempts = {a["task"]: a for a in report["attempts"] if a["model"] == file.stem}
        ours = {
            t: (a["outcome"] == "passed", bool(a["checks"]["oracle"])) for t, a in attempts.items()
        }
        here, there = ([*map(sum, zip(*side.values(), strict=True))] for side in (ours, theirs))
        print(f"{file.stem}: base and plus {here}, published {there}, of {len(theirs)}")
        for task in (task for task in theirs if ours[task] != theirs[task]):
            known = KNOWN.get(task) if ours[task][0] == theirs[task][0] else None
            unexplained += known is None
            print(f"  {task}: {ours[task]}, published {theirs[task]}:", end=" ")
            print(known or f"UNEXPLAINED {imported.why(attempts[task])}")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())
