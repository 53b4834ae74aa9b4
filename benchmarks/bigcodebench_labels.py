"""Compare our labels with those published for two models on BigCodeBench (complete).

DATA holds tasks/BigCodeBench-2024-06.jsonl.gz, and bigcodebench/NAME.jsonl.gz beside each
bigcodebench/NAME_eval_results.json.gz. The samples are graded as they are, on the tasks that need
only the standard library and what --packages names. A task that is broken here gives no label,
and is listed. Exits 1 if fewer than 98% of a model's labels agree.
"""

import gzip
import json
import sys
from pathlib import Path

import imported


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--packages", nargs="+", default=[], help="grade the tasks that need these")
    given = parser.parse_args()
    source = given.data / "tasks/BigCodeBench-2024-06.jsonl.gz"
    suite = imported.import_suite("bigcodebench", source, given.work / "bigcodebench")
    folders = [
        task["folder"]
        for task in imported.listed(suite)
        if set(task["requires"]) <= set(given.packages)
        and bool(task["requires"]) == bool(given.packages)
    ]
    samples = (given.data.absolute() / "bigcodebench").glob("*.jsonl.gz")
    files = {path.name.removesuffix(".jsonl.gz"): path for path in sorted(samples)}
    models = [f"{name}={path}" for name, path in files.items()]
    report = imported.grade(given.work, "bigcodebench-labels", folders, models, "hidden")
    shares = []
    for name, path in files.items():
        with gzip.open(path.with_name(f"{name}_eval_results.json.gz")) as file:
            theirs = {task: rows[0]["status"] for task, rows in json.load(file)["eval"].items()}
        attempts = [attempt for attempt in report["attempts"] if attempt["model"] == name]
        wanted = {
            task: "passed" if status == "pass" else "failed" for task, status in theirs.items()
        }
        differing = [a for a in attempts if a["outcome"] != wanted[a["task"]]]
        broken = sum(attempt["outcome"] == "unscored" for attempt in attempts)
        agreeing = len(attempts) - len(differing)
        scored = len(attempts) - broken
        shares.append(agreeing / scored)
        print(f"{name}: {agreeing} of {scored} labels agree ({shares[-1]:.1%}); {broken} unscored")
        for a in differing:
            print(
                f"  {a['task']}: {a['outcome']}, published {theirs[a['task']]}: {imported.why(a)}"
            )
    return 1 if min(shares) < 0.98 else 0


if __name__ == "__main__":
    sys.exit(main())
