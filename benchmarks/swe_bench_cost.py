"""Time prepared attempts at SWE-bench beside their bare test commands, and measure the disk.

    python benchmarks/swe_bench_cost.py DATA WORK [--share 0.05]

Of each pure-Python repository it takes a share of the instances, consecutive as in a run, and
grades one attempt at each: the gold patch, with a note added so that the tests really run. The bare
command runs the same tests in a checkout that is already patched, with no sandbox and no guard, and
is timed on its second run, when all its bytecode is there. Results go to WORK/cost.jsonl, and a
second start goes on from there. Run `swe_bench_labels.py` first, so that the cache is whole.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from itertools import groupby
from pathlib import Path

from swe_bench_labels import COMPILED, NO_CHANGE, imported, read_results

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.cli.cache import size_of
from pytest_codebench.environments import virtual_envs
from pytest_codebench.environments.synced_copy import SyncedCopy
from pytest_codebench.grading.jobs import Job, Settings, Unscorable
from pytest_codebench.grading.policies import Policies
from pytest_codebench.grading.runners.command_runner.layout import layout_of
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.cache import cache_folder


def bare_seconds(task) -> float:
    reference = kind_of(task).lay_down(task.reference)
    built = Policies(Settings()).environment(task, reference)
    layout = layout_of(task, task.config.environment, "hidden")
    with tempfile.TemporaryDirectory() as scratch:
        repo, env = Path(scratch, "repo"), Path(scratch, "env")
        SyncedCopy(scratch).lend(str(repo), layout.over(reference.tree), built.generated())
        env.mkdir()
        # Copies, since pytest writes bytecode beside its plugins, which attempts would then find.
        sites = [
            shutil.copytree(site, Path(scratch, site.name))
            for site in (built.project_site, built.packages)
            if site
        ]
        sources = [repo / folder for folder in built.record.source_folders or [""]]
        python = virtual_envs.write(env, built.interpreter, sites, sources)

        words = layout.command
        words = ["-m", *words] if words[0] == "pytest" else words[words[0] == "python" :]
        variables = {"PATH": f"{python.parent}:{os.defpath}", "HOME": scratch, "LANG": "C.UTF-8"}
        variables |= {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "Agg"}
        variables |= task.config.environment.variables
        for _ in range(2):
            began = time.monotonic()
            subprocess.run([python, *words], cwd=repo, env=variables, capture_output=True)
        return time.monotonic() - began


def measure(tasks: list, store: Path, path: Path) -> None:
    ready = []
    with Engine(workers=1, store=store, tasks=tasks) as engine:
        for task in tasks:
            try:
                engine.calibrate(task)
                ready.append(task)
            except Unscorable as error:
                print(f"{task.id} is left out: {error.why}")
    # A new engine, as in a run after `codebench prepare`.
    with Engine(workers=1, store=store, tasks=tasks) as engine:
        for task in ready:
            # The note differs each time, so that no stored grade is used.
            patch = task.reference + NO_CHANGE.replace("no code", f"no code at {time.time()}")
            began = time.monotonic()
            outcome = engine.submit(Job(task, patch)).result().attempt.outcome
            ours = time.monotonic() - began
            row = {"id": task.id, "outcome": outcome, "ours": ours, "bare": bare_seconds(task)}
            with path.open("a") as file:
                file.write(json.dumps(row) + "\n")
            print(f"{task.id} {outcome}: {ours:.2f} s, bare {row['bare']:.2f} s", flush=True)


def disk() -> None:
    """Of the whole cache, which is more than the pure-Python instances need if others were run."""
    counted: set[int] = set()
    for part in "environments", "wheels", "git":
        print(f"Disk, {part}: {size_of(cache_folder() / part, counted) / 1e9:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--share", type=float, default=0.05)
    options = parser.parse_args()

    tasks = imported(options.data, options.work)
    pure = [task for task in tasks if task.config.category not in COMPILED]
    path = options.work / "cost.jsonl"
    chosen = []
    for _, group in groupby(pure, key=lambda task: task.config.category):
        of_repository = list(group)
        count = math.floor(options.share * len(of_repository) + 0.5)
        start = (len(of_repository) - count) // 2
        chosen += of_repository[start : start + count]
    done = read_results(path)
    measure([task for task in chosen if task.id not in done], options.work / "store", path)

    rows = list(read_results(path).values())
    ratios = sorted(row["ours"] / row["bare"] for row in rows)
    ours, bare = (statistics.median(row[side] for row in rows) for side in ("ours", "bare"))
    print(f"{len(rows)} attempts; median {ours:.2f} s, bare {bare:.2f} s")
    print(
        f"Ratio: median {statistics.median(ratios):.2f}, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
    )
    disk()


if __name__ == "__main__":
    main()
