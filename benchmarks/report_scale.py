"""Time the statistics and each report format on a synthetic run.

python benchmarks/report_scale.py [--models 10] [--tasks 1000] [--samples 10]
"""

import argparse
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from pytest_codebench import records, report, stats
from pytest_codebench.report import terminal


def attempt(rng, model, task, sample):
    passed = rng.random() < 0.7
    return records.Attempt(
        model,
        task,
        sample,
        "passed" if passed else "failed",
        None if passed else "assertion",
        {"public": True, "hidden": passed, "oracle": rng.random() < 0.9 if passed else None},
        findings=[records.Finding("bandit", "B307", "medium")] if rng.random() < 0.05 else [],
        quality=records.Quality(rng.randint(5, 60), 4.0, 6, rng.randint(1, 9), 1),
        code=f"total = total + {rng.random()}\n" * 20,
        tests=[records.TestResult(f"test_hidden.py::test_{i}", "passed") for i in range(5)],
    )


def timed(name, function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{name:10} {time.process_time() - start:6.2f} s CPU, peak so far {megabytes:.0f} MiB")
    return result


def synthetic(models, tasks, samples):
    rng = random.Random(0)
    run = records.Report(
        models={f"m{i}": records.ModelInfo() for i in range(models)},
        tasks={f"t{i}": records.TaskInfo(f"c{i % 10}", cwe=[i % 25]) for i in range(tasks)},
    )
    keys = ((m, t, s) for t in run.tasks for m in run.models for s in range(samples))
    run.attempts = [attempt(rng, *key) for key in keys]
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("models", 10), ("tasks", 1000), ("samples", 10)):
        parser.add_argument(f"--{name}", type=int, default=default)
    run = timed("records", synthetic, *vars(parser.parse_args()).values())
    run.stats = timed("stats", stats.compute, run)
    timed("summary", terminal.summary, run)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("json", "csv", "md", "html"):
            path = Path(folder, f"report.{suffix}")
            timed(suffix, report.write, run, path)
            print(f"{'':10} {path.stat().st_size / 2**20:6.1f} MiB")


if __name__ == "__main__":
    main()
