"""Measure what large inputs cost: samples files, and the extraction of one reply.

python benchmarks/input_limits.py [limits] [files] [replies] [--cap-gb 2] [--repeats 3]

Each case runs in a process of its own, under a cap on its address space.

limits   An input past each stated limit, which must be refused.
files    Legal samples files of two sizes, one ten times the other.
replies  Replies of 200 kB and of 2 MB, the most that a sample may hold.

CPU time and the growth in peak memory are those of the reading or the extraction alone. The exit
status is 1 if a case ran out of memory or time, or was not refused or read as it should be.
"""

import argparse
import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.answers.extraction.reply import extract
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored import read_file
from pytest_codebench.suite.config import TaskConfig
from pytest_codebench.suite.task import Task

MB = 1 << 20
CPU_SECONDS = 120
STARTER = 'def total(numbers):\n    """Add them up."""\n'
BODY = "    return sum(numbers)\n"
ANSWER = f"```python\n{STARTER}{BODY}```\n"
FILES = {"starter.py": STARTER.encode(), "reference.py": (STARTER + BODY).encode()}
TASK = Task("Demo/0", "/demo", TaskConfig(entry_points=["total"]), FILES)


def row(**keys):
    return json.dumps({"task_id": TASK.id, **keys}) + "\n"


def padded(size):
    """A right completion of about this size."""
    return BODY + "# padding\n" * (size // 10)


def chat(text):
    message = {"role": "assistant", "content": text}
    return {"id": "chatcmpl-1", "choices": [{"message": message, "finish_reason": "stop"}]}


def plain(folder, *pieces):
    """An unpacked file of the pieces, each of which is a text or yields texts."""
    with open(folder / "samples.json", "w") as file:
        for piece in pieces:
            file.writelines([piece] if isinstance(piece, str) else piece)
    return folder / "samples.json"


def packed(folder, text, times):
    """A `.gz` file of `text` over and over. Members are joined, as `cat` would join them."""
    (folder / "samples.jsonl.gz").write_bytes(gzip.compress(text.encode()) * times)
    return folder / "samples.jsonl.gz"


def sparse(folder, size):
    """A file of this size that takes no room on the disk."""
    with open(folder / "samples.jsonl", "wb") as file:
        file.truncate(size)
    return folder / "samples.jsonl"


def batch(count):
    """The rows of an OpenAI batch's output, in shuffled order."""
    numbers = random.Random(0).sample(range(count), count)
    response = {"status_code": 200, "body": chat(ANSWER)}
    return (json.dumps({"custom_id": f"Demo_0-{n}", "response": response}) + "\n" for n in numbers)


def long_row(item, size):
    """A row with a key that we ignore, which is a list of `item`."""
    unclosed = row(completion=BODY).removesuffix("}\n")
    items = f"{item}," * (size // (len(item) + 1))
    return unclosed + f', "log": [{items}0]}}'


def repeated(text, times):
    return (text for _ in range(times))


# By name: how to write the file, and `--codebench-samples`.
LIMITS = {
    "20 MB .gz of 2 MB samples": (lambda f: packed(f, row(completion=padded(1900_000)), 5000), 1),
    "20 MB .gz of short rows": (lambda f: packed(f, row(completion="") * 100_000, 2000), 1),
    "a sample of 50 MB": (lambda f: plain(f, row(completion=padded(50 * MB))), 1),
    "a row of 500 MB of text": (lambda f: plain(f, '{"log": "', repeated("x" * MB, 500)), 1),
    "a row of 100 MB of numbers": (lambda f: plain(f, long_row("0", 100 * MB)), 1),
    "a row of 100 MB of objects": (lambda f: plain(f, long_row("{}", 100 * MB)), 1),
    "the same within an array": (lambda f: plain(f, "[", long_row("{}", 100 * MB), "]"), 1),
    "a file of 9 GB": (lambda f: sparse(f, 9 << 30), 1),
    "1,000 models": (lambda f: plain(f, (row(model=f"m{n}", reply="") for n in range(1000))), 1),
    "5 million samples to keep": (lambda f: packed(f, row(completion="") * 100_000, 50), None),
}

# By name: how to write the file at a scale of 1 or 10, and `--codebench-samples`.
LEGAL_FILES = {
    "20,000 / 200,000 rows": (
        lambda f, n: plain(f, repeated(row(completion=BODY), 20_000 * n)),
        None,
    ),
    "the same in one array": (
        lambda f, n: plain(f, "[", repeated(row(completion=BODY)[:-1] + ",", 20_000 * n), "]"),
        None,
    ),
    "the same with no line ends": (
        lambda f, n: plain(f, repeated(row(completion=BODY)[:-1], 20_000 * n)),
        None,
    ),
    "90 / 900 MB in a .gz, all kept": (
        lambda f, n: packed(f, row(completion=padded(MB)), 82 * n),
        None,
    ),
    "90 / 900 MB in a .gz, one kept": (
        lambda f, n: packed(f, row(completion=padded(MB)), 82 * n),
        1,
    ),
    "a row of 6 / 60 MB": (lambda f, n: plain(f, long_row("-0.25", 6 * MB * n)), None),
    "a batch of 10,000 / 100,000": (lambda f, n: plain(f, batch(10_000 * n)), None),
    "the same, one kept": (lambda f, n: plain(f, batch(10_000 * n)), 1),
    "2,000 / 20,000 printed responses": (
        lambda f, n: plain(f, repeated(row(completion=str(chat(ANSWER))), 2000 * n)),
        None,
    ),
    "a pair of 0.2 / 2 MB": (
        lambda f, n: plain(
            f, row(solution=STARTER + lines(200_000 * n), completion=lines(200_000 * n))
        ),
        None,
    ),
}


def lines(size):
    return "".join(f"    x{n:07} = 1\n" for n in range(size // 17))


def drafts(size):
    one = "```python\ndef total(numbers):\n    return 1{:07}\n```\n"
    return "".join(one.format(n) for n in range(size // len(one.format(0))))


# By name: how to write a reply of a given size.
REPLIES = {
    "one line of prose": lambda size: "word " * (size // 5) + "\n" + ANSWER,
    "one line of code": lambda size: f"```python\n{STARTER}    return [{'1,' * (size // 2)}]\n```",
    "the same with no fence": lambda size: f"{STARTER}    return [{'1,' * (size // 2)}]\n",
    "one line of brackets": lambda size: f"```python\n{STARTER}    return {'(' * size}\n```",
    "many lines of prose": lambda size: "Let me think.\n" * (size // 14) + ANSWER,
    "many lines of code": lambda size: f"```python\n{STARTER}{lines(size)}{BODY}```",
    "a long bare body": lambda size: lines(size) + BODY,
    "many blank lines": lambda size: "\n" * size + ANSWER,
    "many empty fences": lambda size: "```\n" * (size // 8 * 2) + ANSWER,
    "many unclosed fences": lambda size: "```python\n" * (size // 10) + ANSWER,
    "many drafts": drafts,
    "many reasoning markers": lambda size: "<think>a</think>" * (size // 16) + ANSWER,
}


def measure(kind, path, count, cap):
    """In the case's own process: do the work, and print what came of it and what it cost."""
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    reply = path.read_text() if kind == "reply" else ""
    before, start = peak_mb(), time.process_time()
    try:
        if kind == "reply":
            result = extract(TASK, reply).reason or "code"
        else:
            models = read_file(path, [TASK], lambda warning: None, count)
            result = f"{len(models[''][TASK.id]):,} kept"
    except CodebenchError as error:
        result = "refused: " + str(error).split(": ", 1)[1]
    print(json.dumps([result, time.process_time() - start, peak_mb() - before]))


def peak_mb():
    """`getrusage` would count the memory of the parent, which has just written the input."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


class Cost(NamedTuple):
    """What came of one case, its CPU time, and the growth in its peak memory."""

    result: str
    seconds: float
    megabytes: float


def run(kind, path, count, options):
    """The cost of the quickest of several runs."""
    cap = int(options.cap_gb * (1 << 30))
    command = [sys.executable, __file__, "--measure", json.dumps([kind, str(path), count, cap])]
    costs = []
    for _ in range(options.repeats):
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            last_line = done.stderr.strip().split("\n")[-1]
            cause = last_line or f"status {done.returncode}"
            return Cost(f"died: {cause}", float("nan"), float("nan"))
        costs.append(Cost(*json.loads(done.stdout)))
    return min(costs, key=lambda cost: cost.seconds)


def show_limits(folder, options):
    """Returns whether every input was refused."""
    print(f"{'Past a limit':34}{'CPU s':>8}{'MB':>7}")
    is_right = True
    for name, (write, count) in LIMITS.items():
        result, seconds, memory = run("file", write(folder), count, options)
        print(f"{name:34}{seconds:8.2f}{memory:7.0f}  {result[:70]}", flush=True)
        if not result.startswith("refused"):
            is_right = False
    return is_right


def show_growth(title, cases):
    """Run each case, a function of the scale, at 1 and at 10. Returns whether all were read."""
    print(f"{title:34}{'CPU s':>16}{'ratio':>7}{'MB':>14}")
    is_right = True
    for name, run_at in cases.items():
        small, large = run_at(1), run_at(10)
        seconds = f"{small.seconds:8.3f}{large.seconds:8.3f}{large.seconds / small.seconds:7.1f}"
        memory = f"{small.megabytes:7.0f}{large.megabytes:7.0f}"
        print(f"{name:34}{seconds}{memory}  {large.result[:50]}", flush=True)
        if any(cost.result.startswith(("died", "refused")) for cost in (small, large)):
            is_right = False
    return is_right


def show_files(folder, options):
    def case(write, count):
        return lambda scale: run("file", write(folder, scale), count, options)

    return show_growth("Files", {name: case(*how) for name, how in LEGAL_FILES.items()})


def show_replies(folder, options):
    def case(write):
        return lambda scale: run("reply", plain(folder, write(200_000 * scale)), None, options)

    return show_growth("Replies of 0.2 / 2 MB", {name: case(w) for name, w in REPLIES.items()})


def main():
    parts = {"limits": show_limits, "files": show_files, "replies": show_replies}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--cap-gb", type=float, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--measure", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        kind, path, count, cap = options.measure
        return measure(kind, Path(path), count, cap)
    if set(options.parts) - set(parts):
        parser.error(f"choose from {', '.join(parts)}")
    with tempfile.TemporaryDirectory() as folder:
        results = [parts[name](Path(folder), options) for name in options.parts or parts]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
