"""Compare our labels with those published for three sets of samples on HumanEval+ v0.1.9.

DATA holds tasks/HumanEvalPlus-v0.1.9.jsonl.gz, and evalplus/NAME.jsonl beside each
evalplus/NAME_eval_results.json. Exits 1 if a label differs for no known reason.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import imported

KNOWN = {
    "HumanEval/21": "the published failure is within the tolerance",
    "HumanEval/139": "depends on the time limit",
    "HumanEval/147": "depends on the time limit",
}


class Label(NamedTuple):
    """Whether a sample passes the base inputs, and whether it passes the added ones."""

    base: bool
    plus: bool


def read_label(result: list | dict) -> Label:
    """The label of a task's first sample, from either of the layouts that EvalPlus has written."""
    if isinstance(result, list):
        sample = result[0]
        return Label(sample["base_status"] == "pass", sample["plus_status"] == "pass")
    base_status, *_ = result["base"][0]
    plus_status, *_ = result["plus"][0]
    return Label(base_status == "success", plus_status == "success")


def published(path: Path) -> dict[str, Label]:
    """By task. A sample counts for plus only if it passes base too."""
    labels = {}
    for task, result in json.loads(path.read_text())["eval"].items():
        base, plus = read_label(result)
        labels[task] = Label(base, base and plus)
    return labels


def totals(labels: dict[str, Label]) -> list[int]:
    base = sum(label.base for label in labels.values())
    plus = sum(label.plus for label in labels.values())
    return [base, plus]


def compare(file: Path, report: dict) -> int:
    """Print where a file's labels differ. Returns how many differ for no known reason."""
    theirs = published(file.with_name(f"{file.stem}_eval_results.json"))
    attempts = {each["task"]: each for each in report["attempts"] if each["model"] == file.stem}
    ours = {
        task: Label(attempt["outcome"] == "passed", bool(attempt["checks"]["oracle"]))
        for task, attempt in attempts.items()
    }
    print(
        f"{file.stem}: base and plus {totals(ours)}, published {totals(theirs)}, of {len(theirs)}"
    )

    unexplained = 0
    for task in theirs:
        if ours[task] == theirs[task]:
            continue
        if task in KNOWN and ours[task].base == theirs[task].base:
            why = KNOWN[task]
        else:
            why = f"UNEXPLAINED {imported.why(attempts[task])}"
            unexplained += 1
        print(f"  {task}: {tuple(ours[task])}, published {tuple(theirs[task])}: {why}")
    return unexplained


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    given = parser.parse_args()
    source = given.data / "tasks/HumanEvalPlus-v0.1.9.jsonl.gz"
    suite = imported.import_suite("humaneval-plus", source, given.work / "humaneval-plus-0.1.9")
    files = sorted((given.data.absolute() / "evalplus").glob("*.jsonl"))
    report = imported.grade(given.work, "evalplus", [suite], files, "hidden,oracle")
    unexplained = sum(compare(file, report) for file in files)
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())
