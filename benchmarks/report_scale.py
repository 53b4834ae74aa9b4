"""Time the statistics and each report format on a synthetic run.

python benchmarks/report_scale.py [--models 10] [--tasks 1000] [--samples 10]
"""

import argparse
import itertools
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
    passes_oracle = rng.random() < 0.9 if passed else None
    has_finding = rng.random() < 0.05
    return records.Attempt(
        model=model,
        task=task,
        sample=sample,
        outcome="passed" if passed else "failed",
        reason=None if passed else "assertion",
        checks={"public": True, "hidden": passed, "oracle": passes_oracle},
        findings=[records.Finding("bandit", "B307", "medium")] if has_finding else [],
        quality=records.Quality(
            lloc=rng.randint(5, 60),
            cc_mean=4.0,
            cc_max=6,
            style=rng.randint(1, 9),
            style_whitespace=1,
        ),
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
    for task, model, sample in itertools.product(run.tasks, run.models, range(samples)):
        run.attempts.append(attempt(rng, model, task, sample))
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("models", 10), ("tasks", 1000), ("samples", 10)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    run = timed("records", synthetic, given.models, given.tasks, given.samples)
    run.stats = timed("stats", stats.compute, run)
    timed("summary", terminal.summary, run)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("json", "csv", "md", "html"):
            path = Path(folder, f"report.{suffix}")
            timed(suffix, report.write, run, path)
            print(f"{'':10} {path.stat().st_size / 2**20:6.1f} MiB")


if __name__ == "__main__":
    main()
