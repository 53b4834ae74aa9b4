"""Grade published APPS and LiveCodeBench programs, and compare each label with the published one.

DATA holds contests/apps.jsonl.gz and contests/livecodebench.jsonl.gz. Beside them are samples in
FORMAT_MODEL.jsonl.gz, and their labels in FORMAT_MODEL_labels.jsonl. A label that is marked
`disputed` is known to be wrong, and is counted apart.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import imported

FORMATS = ("apps", "livecodebench")
LEAST_AGREEMENT = 0.99


def compare(format: str, suite: Path, folder: Path, work: Path) -> Counter:
    """Print each label that differs, and count the programs by how their labels compare."""
    models = []
    labels = {}
    for path in sorted(folder.glob(f"{format}_*_labels.jsonl")):
        name = path.name.removesuffix("_labels.jsonl")
        models.append(f"{name}={folder / name}.jsonl.gz")
        labels |= {(name, row["task_id"], row["sample"]): row for row in imported.read_rows(path)}
    report = imported.grade(work, f"{format}-labels", [suite], models, "hidden")
    attempts = {(each["model"], each["task"], each["sample"]): each for each in report["attempts"]}

    counts = Counter()
    for (model, task, sample), label in labels.items():
        attempt = attempts[model, task, sample]
        is_disputed = "disputed" in label
        is_expected = attempt["outcome"] == imported.outcome(label["passed"] != is_disputed)
        counts["disputed" if is_disputed else "undisputed"] += 1
        if is_expected:
            counts["reversed" if is_disputed else "agree"] += 1
            continue
        if is_disputed and attempt["outcome"] == "passed":
            counts["wrongly passed"] += 1
        remark = " (disputed)" if is_disputed else ""
        print(f"{model} {task}[{sample}]{remark}: {attempt['outcome']}: {imported.why(attempt)}")
    print(
        f"{format}: {counts['agree']} of {counts['undisputed']} undisputed labels agree; "
        f"{counts['reversed']} of {counts['disputed']} disputed ones are reversed"
    )
    return counts


def grade_accepted(suite: Path, source: Path, work: Path) -> None:
    """Grade the programs that the contests accepted, and say by task how many fail here."""
    rows = [
        {"task_id": str(problem["problem_id"]), "solution": solution}
        for problem in imported.read_rows(source)
        for solution in json.loads(problem["solutions"] or "[]")
    ]
    samples = imported.write_rows(work / "accepted.jsonl", rows)
    report = imported.grade(work, "apps-accepted", [suite], [f"accepted={samples}"], "hidden")
    attempts = [each for each in report["attempts"] if each["outcome"] != "unscored"]
    failed = [each for each in attempts if each["outcome"] == "failed"]
    examples = {each["task"]: imported.why(each) for each in failed}
    for task, count in Counter(each["task"] for each in failed).items():
        print(f"{task}: {count} fail, such as: {examples[task]}")
    print(f"{len(attempts) - len(failed)} of {len(attempts)} accepted programs pass")


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--accepted", action="store_true", help="also grade APPS's `solutions`")
    given = parser.parse_args()
    folder = given.data.absolute() / "contests"

    counts = Counter()
    for format in FORMATS:
        source = folder / f"{format}.jsonl.gz"
        suite = imported.import_suite(format, source, given.work / format)
        counts += compare(format, suite, folder, given.work)
        if given.accepted and format == "apps":
            grade_accepted(suite, source, given.work)

    agreement = counts["agree"] / counts["undisputed"]
    print(f"{counts['agree']} of {counts['undisputed']} undisputed labels agree: {agreement:.2%}")
    return int(agreement < LEAST_AGREEMENT or counts["wrongly passed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
