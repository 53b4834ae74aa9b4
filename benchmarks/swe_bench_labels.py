"""Grade SWE-bench's gold patches and published model patches, and compare with official labels.

    python benchmarks/swe_bench_labels.py DATA WORK [--only 'django__*' ...] [--again]

DATA holds `verified.jsonl.gz` and, for each model, `NAME.jsonl.gz` and `NAME_labels.json`. Each
instance's results are added to WORK/labels.jsonl as they come, and a second start goes on from
there. `swe_bench_cost.py` measures time and disk.
"""

import argparse
import gzip
import json
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from pytest_codebench.grading.jobs import Job
from pytest_codebench.importers import import_suite
from pytest_codebench.run.engine import Engine
from pytest_codebench.run.hosts import cores
from pytest_codebench.suite.discovery import load_tasks

COMPILED = ("astropy/astropy", "matplotlib/matplotlib", "scikit-learn/scikit-learn")
NO_CHANGE = "--- /dev/null\n+++ b/NOTE.txt\n@@ -0,0 +1 @@\n+This patch changes no code.\n"


def imported(data: Path, work: Path) -> list:
    """The tasks, imported afresh so that they are the present importer's."""
    shutil.rmtree(work / "suite", ignore_errors=True)
    import_suite("swe-bench", data / "verified.jsonl.gz", work / "suite")
    return load_tasks([work / "suite"])


def labelled_patches(data: Path) -> dict[str, dict[str, tuple[str, str]]]:
    """By instance and model, the patch and its official label. One with no label is left out."""
    found = {}
    for path in sorted(data.glob("*_labels.json")):
        model = path.name.removesuffix("_labels.json")
        listed = json.loads(path.read_text())
        labels = dict.fromkeys(listed["resolved"], "passed")
        labels |= dict.fromkeys(listed["unresolved"], "failed")
        with gzip.open(data / f"{model}.jsonl.gz") as rows:
            for row in map(json.loads, rows):
                if (instance := row["instance_id"]) in labels:
                    found.setdefault(instance, {})[model] = row["model_patch"], labels[instance]
    return found


def grade_instance(engine: Engine, task, patches: dict[str, tuple[str, str]]) -> dict:
    began = time.monotonic()
    gold = engine.submit(Job(task, task.reference)).result()
    result = {
        "id": task.id,
        "repo": task.config.category,
        "gold": summary(gold),
        "left_out": gold.calibration.left_out,
        "controls": [kind for each in gold.calibration.checks.values() for kind in each.controls],
        "patches": {},
    }
    if gold.attempt.outcome == "passed":
        result["no_change"] = summary(engine.submit(Job(task, NO_CHANGE, fail_fast=True)).result())
        for model, (patch, official) in patches.items():
            graded = engine.submit(Job(task, patch or "", fail_fast=True)).result()
            result["patches"][model] = summary(graded) | {"official": official}
    return result | {"seconds": round(time.monotonic() - began, 1)}


def summary(graded) -> dict:
    attempt = graded.attempt
    output = attempt.output.get("hidden", "")
    return {"outcome": attempt.outcome, "reason": attempt.reason, "output": output[:3000]}


def read_results(path: Path) -> dict[str, dict]:
    """An instance that was graded again has its latest line."""
    lines = path.read_text().splitlines() if path.exists() else []
    return {row["id"]: row for row in map(json.loads, lines)}


def report(results: list[dict]) -> None:
    tried = Counter(row["repo"] for row in results)
    scored = [row for row in results if row["gold"]["outcome"] == "passed"]
    passing = Counter(row["repo"] for row in scored)
    for repo, count in sorted(tried.items()):
        print(f"{repo}: the gold patch passes on {passing[repo]} of {count}")
    pure = [row for row in results if row["repo"] not in COMPILED]
    print(f"Pure Python: {sum(row in scored for row in pure)} of {len(pure)}")
    for row in results:
        if row["gold"]["outcome"] != "passed":
            print(f"  {row['id']}: {row['gold']['reason']}: {row['gold']['output'][:400]}")
    free = sum(row["no_change"]["outcome"] != "failed" for row in scored)
    print(f"A patch that changes nothing does not fail on {free} of {len(scored)}")
    with_copy = sum(len(row["controls"]) > 1 for row in scored)
    print(f"Controls: {sum(bool(row['controls']) for row in scored)}; with a copy: {with_copy}")
    left_out = [len(row["left_out"]) for row in scored if row["left_out"]]
    print(f"Listed tests that are left out: {sum(left_out)}, in {len(left_out)} instances")

    patches = [(row["id"], *each) for row in scored for each in row["patches"].items()]
    differing = [each for each in patches if each[2]["outcome"] != each[2]["official"]]
    print(f"Official label: {len(patches) - len(differing)} of {len(patches)} patches")
    for instance, model, ours in differing:
        first_line = ours["output"].partition("\n")[0]
        print(f"  {instance}, {model}: ours {ours['outcome']} ({ours['reason']}) {first_line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="*", default=["*"], help="Patterns of instances' ids.")
    parser.add_argument("--again", action="store_true", help="Grade these even if they are done.")
    parser.add_argument("--workers", type=int, default=cores())
    options = parser.parse_args()

    path = options.work / "labels.jsonl"
    done = {} if options.again else read_results(path)
    patches = labelled_patches(options.data)
    tasks = imported(options.data, options.work)
    chosen = [task for task in tasks if any(fnmatch(task.id, each) for each in options.only)]
    lock = threading.Lock()

    def grade_and_keep(task) -> None:
        result = grade_instance(engine, task, patches.get(task.id, {}))
        with lock, path.open("a") as file:
            file.write(json.dumps(result) + "\n")
            print(task.id, result["gold"]["outcome"], f"{result['seconds']} s", flush=True)

    workers = options.workers
    with Engine(workers=workers, tasks=tasks) as engine, ThreadPoolExecutor(workers) as threads:
        list(threads.map(grade_and_keep, [task for task in chosen if task.id not in done]))
    report(list(read_results(path).values()))


if __name__ == "__main__":
    main()
