"""Grade many distinct programs, watch what the run holds, then open, merge and compare its report.

    python benchmarks/scale.py [COUNT...]

Each program is about 1 KB, and half of them fail with a message of 0.2 to 3 KB. They measure the
harness, and no model. A million need about 20 GB of disk.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import imported
import psutil

TASKS = 100
REFERENCE = "def double(number):\n    return 2 * number\n"
HIDDEN = "from solution import double\n\ndef test_double():\n    assert double(4) == 8\n"
# Notes the time and the controller's own CPU time at the first attempt, and after each tenth.
CONFTEST = """
import itertools, time

finished = itertools.count(1)

def pytest_codebench_attempt(attempt):
    number = next(finished)
    if number == 1 or number % {tenth} == 0:
        with open("tenths.txt", "a") as file:
            print(number, time.perf_counter(), time.process_time(), file=file)
"""


class Cost(NamedTuple):
    """What one command took. The CPU time and the memory are of its own process."""

    seconds: float
    cpu_seconds: float
    peak_mib: int


def program(number: int) -> str:
    """A distinct program, with a few helpers so that its size and its measures vary."""
    rng = random.Random(number)
    text = f'"""Solution {number}."""\n\n\n'
    for helper in range(rng.randint(4, 9)):
        text += f"def scaled_{helper}(values, least={rng.randrange(1000)}):\n"
        text += '    """Scale the values that are large enough."""\n'
        text += "    return [2 * value for value in values if value >= least]\n\n\n"
    if rng.random() < 0.5:
        return text + REFERENCE
    repeats = int(10 * 15 ** rng.random())
    return text + f"def double(number):\n    raise ValueError('cannot double this; ' * {repeats})\n"


def write_project(work: Path, count: int) -> None:
    for task in range(TASKS):
        folder = work / "tasks" / f"t{task}"
        folder.mkdir(parents=True)
        (folder / "spec.md").write_text("")
        (folder / "reference.py").write_text(REFERENCE)
        (folder / "test_hidden.py").write_text(HIDDEN)
    (work / "conftest.py").write_text(CONFTEST.format(tenth=max(1, count // 10)))
    with (work / "samples.jsonl").open("w") as file:
        for number in range(count):
            row = {"task_id": f"t{number % TASKS}", "solution": program(number)}
            print(json.dumps(row), file=file)


def look(process: psutil.Process, scratch: Path) -> dict:
    """What a command holds at this moment."""
    family = [process, *process.children(recursive=True)]
    return {
        "processes": len(family),
        "descriptors": sum(each.num_fds() for each in family),
        "scratch files": sum(1 for _ in scratch.rglob("*")),
    }


def measure(command: list, work: Path, log: str) -> tuple[Cost, dict]:
    """Run a command, and return its cost and the most that it was seen to hold."""
    scratch = work / "scratch"
    environment = os.environ | {"TMPDIR": str(scratch)}
    most: dict = {}
    began = time.perf_counter()
    with (work / log).open("w") as output:
        process = psutil.Popen(command, cwd=work, env=environment, stdout=output)
    # Without reaping it, so that its CPU time can still be read.
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        with suppress(psutil.Error, OSError):
            for name, value in look(process, scratch).items():
                most[name] = max(value, most.get(name, 0))
        time.sleep(0.25)
    seconds = time.perf_counter() - began
    times = process.cpu_times()
    # The kernel's own high-water mark: that of the process, unless a child's was higher.
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command} failed; see {work / log}")
    return Cost(seconds, times.user + times.system, usage.ru_maxrss >> 10), most


def print_cost(name: str, cost: Cost) -> None:
    times = f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of its own CPU"
    print(f"  {name}: {times}, peak {cost.peak_mib} MiB", flush=True)


def print_tenths(work: Path) -> None:
    marks = [list(map(float, line.split())) for line in (work / "tenths.txt").open()]
    for name, (start, end) in ("first", marks[:2]), ("last", marks[-2:]):
        attempts, seconds, cpu_seconds = (b - a for a, b in zip(start, end, strict=True))
        each_ms, own_ms = 1000 * seconds / attempts, 1000 * cpu_seconds / attempts
        print(f"  {name} tenth: {each_ms:.2f} ms an attempt, {own_ms:.2f} ms of controller CPU")


def split_report(work: Path) -> None:
    """Deal the attempts of `r.json` to `a.json` and `b.json`, as two shards would hold them."""
    with (
        (work / "r.json").open("rb") as whole,
        (work / "a.json").open("wb") as first,
        (work / "b.json").open("wb") as second,
    ):
        for line in whole:
            first.write(line)
            second.write(line)
            if line == b'"attempts": [\n':
                break
        attempts = (line.rstrip(b",\n") for line in whole if line.startswith(b"{"))
        for number, attempt in enumerate(attempts):
            separator = b",\n" if number > 1 else b""
            (second if number % 2 else first).write(separator + attempt)
        first.write(b"\n]}\n")
        second.write(b"\n]}\n")


def run(work: Path, count: int, pytest_options: list[str]) -> None:
    shutil.rmtree(work, ignore_errors=True)
    (work / "scratch").mkdir(parents=True)
    write_project(work, count)

    command = [sys.executable, "-m", "pytest", "-q", "tasks", *pytest_options]
    command += ["--codebench-model=samples.jsonl", "--codebench-report=r.json"]
    cost, most = measure(command, work, "run.log")
    last_line = subprocess.check_output(["tail", "-n1", work / "run.log"], text=True).strip()
    print(f"{count:,} attempts, {1000 * cost.seconds / count:.2f} ms each: {last_line}")
    print_cost("the controller", cost)
    print_tenths(work)
    print("  at most:", most)
    print("  left in scratch:", len(list((work / "scratch").iterdir())))
    print(f"  the report: {(work / 'r.json').stat().st_size >> 20:,} MiB", flush=True)

    split_report(work)
    for words in (
        ["report", "r.json"],
        ["merge", "merged.json", "a.json", "b.json"],
        ["diff", "r.json", "merged.json"],
    ):
        cost, _ = measure([*imported.CODEBENCH, *words], work, f"{words[0]}.log")
        print_cost(f"codebench {words[0]}", cost)
    print(" ", (work / "diff.log").read_text().splitlines()[-1])


if __name__ == "__main__":
    parser = imported.parser(__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--checks", help="as --codebench-checks; by default, all")
    given = parser.parse_args()
    options = [f"--codebench-checks={given.checks}"] if given.checks else []
    for count in given.counts:
        run(given.work / "scale", count, options)
