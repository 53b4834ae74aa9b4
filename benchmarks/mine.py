"""Mine the latest commits of real projects, and grade every task's reference a day later.

    python benchmarks/mine.py WORK CLONE... [--last 100]

Each project's tasks and results go into WORK, and a second start goes on from there. For the second
run the clock is moved by libfaketime, whose library `--faketime` names. It is loaded into the
tests' own processes, so it must lie where the sandbox can read it, as in /usr/lib.
"""

import argparse
import datetime
import json
import time
from collections import Counter
from pathlib import Path
from unittest import mock

from msgspec.structs import replace

from pytest_codebench.environments import building
from pytest_codebench.grading.jobs import Job
from pytest_codebench.mining.history import History
from pytest_codebench.mining.miner import Miner, Options
from pytest_codebench.run.engine import Engine
from pytest_codebench.run.hosts import cores
from pytest_codebench.suite.discovery import load_tasks
from pytest_codebench.suite.layouts import is_test_file

# The causes which show that a commit does not change source and add a test that tells the change.
# A commit with any other cause counts as missed, though it may not be one that could be a task.
NOT_ELIGIBLE = (
    "adds or changes no test",
    "changes only tests",
    "changes no source",
    "has tests that pass before it too",
    "has no parent here, so no code to start from",
    "is a merge within a branch",
    "merges commits that are tasks themselves",
)


def mine(clone: Path, dest: Path, last: int, workers: int) -> list[dict]:
    history = History(str(clone))
    with Engine(workers=workers) as engine:
        results = Miner(history, engine, Options()).mine_all("HEAD", last, dest, workers)
        return [each._asdict() | {"folder": each.folder and str(each.folder)} for each in results]


def grade_a_day_later(dest: Path, faketime: Path, workers: int) -> dict[str, str]:
    """By task, the outcome of its reference."""
    tasks = load_tasks([dest])
    moved = {"LD_PRELOAD": str(faketime), "FAKETIME": "+1d", "NO_FAKE_STAT": "1"}
    for task in tasks:
        task.config = replace(
            task.config, environment=replace(task.config.environment, variables=moved)
        )
    # With this line, the first task is broken unless its tests see the moved clock.
    tomorrow = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days=1)
    check = f"\nassert str(__import__('datetime').date.today()) >= '{tomorrow}'\n"
    first = tasks[0]
    first.files[next(name for name in first.files if is_test_file(name) and "/" in name)] += (
        check.encode()
    )

    build = building.build

    def as_it_was_built(environment, *others):
        return build(replace(environment, variables={}), *others)

    with (
        mock.patch.object(building, "build", as_it_was_built),
        Engine(workers=workers, tasks=tasks) as engine,
    ):
        futures = {task.id: engine.submit(Job(task, task.reference)) for task in tasks}
        return {name: future.result().attempt.outcome for name, future in futures.items()}


def kept(path: Path, make) -> dict:
    """The result in `path`, with the time that it took. It is made if it is not there."""
    if not path.exists():
        began = time.monotonic()
        result = make()
        path.write_text(json.dumps({"result": result, "seconds": time.monotonic() - began}))
    return json.loads(path.read_text())


def measure(clone: Path, options: argparse.Namespace) -> None:
    name = clone.resolve().name
    dest, workers = options.work / name, options.workers
    dest.mkdir(parents=True, exist_ok=True)
    mined = kept(options.work / f"{name}.json", lambda: mine(clone, dest, options.last, workers))
    commits = mined["result"]
    tasks = [each for each in commits if each["folder"]]
    missed = [
        each for each in commits if not each["folder"] and each["why_not"] not in NOT_ELIGIBLE
    ]
    print(f"{name}: {len(commits)} commits in {mined['seconds']:.0f} s")
    print(f"  {len(tasks)} tasks of {len(tasks) + len(missed)} commits that may be eligible")
    print(f"  {sum(bool(each['warnings']) for each in tasks)} with a warning about the spec")
    for each in missed:
        print(f"  missed {each['sha'][:7]}: {each['why_not'][:400]}")
    if options.faketime and tasks:
        path = options.work / f"{name}-later.json"
        later = kept(path, lambda: grade_a_day_later(dest, options.faketime, workers))["result"]
        print(f"  references a day later: {dict(Counter(later.values()))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--last", type=int, default=100)
    parser.add_argument("--faketime", type=Path, help="The path of libfaketime.so.1.")
    parser.add_argument("--workers", type=int, default=cores())
    options = parser.parse_args()
    for clone in options.clones:
        measure(clone, options)


if __name__ == "__main__":
    main()
