"""Grade real chat replies with our extraction, beside the code that their publisher extracted.

DATA holds tasks/HumanEval.jsonl.gz and chat/*.jsonl, whose rows have `responses` and
`source_codes`. Exits 1 if our extraction scores less on any file.
"""

import sys
from pathlib import Path

import imported


def write_samples(file: Path, work: Path) -> list[Path]:
    """Two samples files: the raw replies, and the code that their publisher extracted."""
    rows = imported.read_rows(file)
    ours = [{"task_id": row["task_id"], "reply": row["responses"][0]} for row in rows]
    # Appended to the prompt, the publisher's code has its imports and may be only a body.
    theirs = [{"task_id": row["task_id"], "completion": row["source_codes"][0]} for row in rows]
    return [
        imported.write_rows(work / f"{file.stem}-ours.jsonl", ours),
        imported.write_rows(work / f"{file.stem}-theirs.jsonl", theirs),
    ]


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    given = parser.parse_args()
    source = given.data / "tasks/HumanEval.jsonl.gz"
    suite = imported.import_suite("humaneval", source, given.work / "humaneval")
    files = sorted((given.data / "chat").glob("*.jsonl"))
    models = [path for file in files for path in write_samples(file, given.work)]
    report = imported.grade(given.work, "chat", [suite], models, "hidden")

    passed = {name: set() for name in report["models"]}
    for attempt in report["attempts"]:
        if attempt["outcome"] == "passed":
            passed[attempt["model"]].add(attempt["task"])

    is_behind = False
    for file in files:
        ours, theirs = passed[f"{file.stem}-ours"], passed[f"{file.stem}-theirs"]
        print(f"{file.stem}: ours {len(ours)}, the publisher's {len(theirs)}", end="; ")
        print(f"only ours {sorted(ours - theirs)}, only theirs {sorted(theirs - ours)}")
        if len(ours) < len(theirs):
            is_behind = True
    return int(is_behind)


if __name__ == "__main__":
    sys.exit(main())
