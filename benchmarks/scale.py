"""Grade 10,000 and then 100,000 distinct programs, and watch what the run holds meanwhile.

The programs are one reference with a comment added. They measure the harness, and no model.
"""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import imported
import psutil

from pytest_codebench import report

REFERENCE = "def double(number):\n    return 2 * number\n"
HIDDEN = "def test_double(solution):\n    assert solution.double(4) == 8\n"
TASKS = 100


def look(controller: psutil.Process, scratch: Path) -> dict:
    """What the run holds at this moment."""
    family = [controller, *controller.children(recursive=True)]
    return {
        "controller MiB": controller.memory_info().rss >> 20,
        "processes": len(family),
        "descriptors": sum(process.num_fds() for process in family),
        "scratch files": sum(1 for _ in scratch.rglob("*")),
    }


def write_project(work: Path, count: int) -> None:
    for task in range(TASKS):
        folder = work / "tasks" / f"t{task}"
        folder.mkdir(parents=True)
        (folder / "spec.md").write_text("")
        (folder / "reference.py").write_text(REFERENCE)
        (folder / "test_hidden.py").write_text(HIDDEN)
    rows = [{"task_id": f"t{n % TASKS}", "solution": f"{REFERENCE}# {n}"} for n in range(count)]
    imported.write_rows(work / "samples.jsonl", rows)


def run(work: Path, count: int) -> None:
    shutil.rmtree(work, ignore_errors=True)
    scratch = work / "scratch"
    scratch.mkdir(parents=True)
    write_project(work, count)

    command = ["env", f"TMPDIR={scratch}", sys.executable, "-m", "pytest", "-q", "-n2"]
    command += [
        "--codebench-model=samples.jsonl",
        "--codebench-checks=hidden",
        "--codebench-report=r.json",
    ]
    looks = []
    began = time.perf_counter()
    with psutil.Popen(command, cwd=work, stdout=subprocess.DEVNULL) as controller:
        while controller.poll() is None:
            with suppress(psutil.Error, OSError):
                looks.append(look(controller, scratch))
            time.sleep(0.25)
    seconds = time.perf_counter() - began

    passed = sum(attempt.outcome == "passed" for attempt in report.read(work / "r.json").attempts)
    each_ms = 1000 * seconds / count
    print(f"{passed:,} of {count:,} passed in {seconds:.1f} s: {each_ms:.2f} ms each")
    print("  at most:", {name: max(seen[name] for seen in looks) for name in looks[0]})
    print("  left in scratch:", len(list(scratch.iterdir())), flush=True)


if __name__ == "__main__":
    work = imported.parser(__doc__).parse_args().work
    for count in 10_000, 100_000:
        run(work / "scale", count)
