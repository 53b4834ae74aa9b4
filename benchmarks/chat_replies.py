"""Grade real chat replies with our extraction, beside the code that their publisher extracted.

DATA holds tasks/HumanEval.jsonl.gz and chat/*.jsonl, whose rows have `responses` and
`source_codes`. Exits 1 if our extraction scores less on any file.
"""

import json
import sys
from pathlib import Path

import imported


def write_rows(path: Path, rows: list[dict]) -> Path:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    given = parser.parse_args()
    source = given.data / "tasks/HumanEval.jsonl.gz"
    suite = imported.import_suite("humaneval", source, given.work / "humaneval")
    files, models = sorted((given.data / "chat").glob("*.jsonl")), []
    for file in files:
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        # Appended to the prompt, the publisher's code has its imports and may be only a body.
        for side, key, field in (
            ("ours", "reply", "responses"),
            ("theirs", "completion", "source_codes"),
        ):
            samples = [{"task_id": row["task_id"], key: row[field][0]} for row in rows]
            models.append(write_rows(given.work / f"{file.stem}-{side}.jsonl", samples))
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
        is_behind |= len(ours) < len(theirs)
    return int(is_behind)


if __name__ == "__main__":
    sys.exit(main())
