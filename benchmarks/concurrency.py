"""Time 320 attempts whose replies take 1 s each, with 32 allowed at once. The floor is 10 s.

Every reply is a different program, so that none is spared its grading. Exits 1 at 20 s or more.
"""

import argparse
import itertools
import sys
import tempfile
import time

import scripted

ATTEMPTS = 320
TOO_SLOW_SECONDS = 20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", default="hidden,public,scan,quality")
    given = parser.parse_args()
    numbers = itertools.count()

    def answer(request: dict) -> dict:
        time.sleep(1)
        return {"content": f"```python\n{scripted.PROGRAM}\n\nREPLY = {next(numbers)}\n```"}

    options = [
        f"--codebench-samples={ATTEMPTS}",
        "--codebench-concurrency=32",
        "--codebench-temperature=1",
        f"--codebench-checks={given.checks}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        attempts = scripted.run(folder, scripted.serve(answer), *options)
        seconds = time.monotonic() - started
    passed = sum(attempt["outcome"] == "passed" for attempt in attempts)
    print(f"{passed} of {len(attempts)} attempts passed in {seconds:.1f} s")
    return int(passed != ATTEMPTS or seconds >= TOO_SLOW_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
