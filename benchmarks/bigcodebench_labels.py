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

LEAST_AGREEMENT = 0.98


def is_chosen(task: dict, packages: list[str]) -> bool:
    """With packages named, the tasks that need only the standard library are left out."""
    if not packages:
        return not task["requires"]
    return bool(task["requires"]) and set(task["requires"]) <= set(packages)


def compare(name: str, attempts: list[dict], results: Path) -> float:
    """Print where a model's labels differ. Returns the share of the scored ones that agree."""
    with gzip.open(results) as file:
        published = {task: rows[0]["status"] for task, rows in json.load(file)["eval"].items()}
    differing = [
        attempt
        for attempt in attempts
        if attempt["outcome"] != imported.outcome(published[attempt["task"]] == "pass")
    ]
    unscored = sum(attempt["outcome"] == "unscored" for attempt in attempts)
    agreeing = len(attempts) - len(differing)
    scored = len(attempts) - unscored
    share = agreeing / scored

    print(f"{name}: {agreeing} of {scored} labels agree ({share:.1%}); {unscored} unscored")
    for attempt in differing:
        task, why = attempt["task"], imported.why(attempt)
        print(f"  {task}: {attempt['outcome']}, published {published[task]}: {why}")
    return share


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--packages", nargs="+", default=[], help="grade the tasks that need these")
    given = parser.parse_args()

    source = given.data / "tasks/BigCodeBench-2024-06.jsonl.gz"
    suite = imported.import_suite("bigcodebench", source, given.work / "bigcodebench")
    folders = [task["folder"] for task in imported.listed(suite) if is_chosen(task, given.packages)]
    samples = (given.data.absolute() / "bigcodebench").glob("*.jsonl.gz")
    files = {path.name.removesuffix(".jsonl.gz"): path for path in sorted(samples)}
    models = [f"{name}={path}" for name, path in files.items()]
    report = imported.grade(given.work, "bigcodebench-labels", folders, models, "hidden")

    shares = []
    for name, path in files.items():
        attempts = [attempt for attempt in report["attempts"] if attempt["model"] == name]
        shares.append(compare(name, attempts, path.with_name(f"{name}_eval_results.json.gz")))
    return 1 if min(shares) < LEAST_AGREEMENT else 0


if __name__ == "__main__":
    sys.exit(main())
