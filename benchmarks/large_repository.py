"""Time the attempts at a task whose code base has 6,500 files, and size the loaded task.

The code base is made up, and its tests take no time, so the figures are the grader's own.
"""

import random
import statistics
import time
import tracemalloc
from pathlib import Path

import imported

from pytest_codebench import Grader
from pytest_codebench.suite.discovery import load_task

FOLDERS, FILES_A_FOLDER, LINES_A_FILE = 650, 10, 200
ATTEMPTS = 9
PATCH = "--- a/shop/price.py\n+++ b/shop/price.py\n@@ -1 +1 @@\n-PRICE = 1\n+PRICE = 2  # {}\n"


def write_task(folder: Path, isolation: str) -> None:
    draw = random.Random(0)
    files = {
        "spec.md": "Double the price.",
        "task.toml": f"isolation = '{isolation}'",
        "reference.patch": PATCH.format("the reference"),
        "test_hidden.py": "from shop.price import PRICE\ndef test_it(): assert PRICE == 2",
        "repo/pytest.ini": "[pytest]\ntestpaths = tests",
        "repo/shop/__init__.py": "",
        "repo/shop/price.py": "PRICE = 1\n",
        "repo/tests/test_price.py": "from shop.price import PRICE\ndef test_it(): assert PRICE",
    }
    for part in range(FOLDERS):
        for module in range(FILES_A_FOLDER):
            lines = [f"value_{line} = {draw.random()}\n" for line in range(LINES_A_FILE)]
            files[f"repo/shop/part_{part}/module_{module}.py"] = "".join(lines)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def megabytes_held(folder: Path) -> float:
    tracemalloc.start()
    task = load_task(folder)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert task.reference
    return held / 2**20


def seconds_an_attempt(folder: Path) -> list[float]:
    seconds = []
    with Grader("hidden", workers=1, split_only=False) as grader:
        for number in range(1 + ATTEMPTS):
            began = time.perf_counter()
            attempt = grader.grade(folder, patch=PATCH.format(number))
            seconds.append(time.perf_counter() - began)
            assert attempt.checks["repo"] and attempt.outcome == "passed"
    return seconds


def main() -> None:
    work = imported.parser(__doc__).parse_args().work
    for isolation in "split", "shared":
        folder = work / "large-repository" / isolation
        if not folder.exists():
            write_task(folder, isolation)
        first, *later = seconds_an_attempt(folder)
        print(
            f"{isolation}: the first attempt takes {first:.1f} s, and a later one "
            f"{statistics.median(later):.2f} s; the task holds {megabytes_held(folder):.1f} MB"
        )


if __name__ == "__main__":
    main()
