"""Writes a task's case files from the answers of a real implementation. Each record.py uses it."""

import json
import random
from pathlib import Path

OUTSIDE = object()  # The answer for an input that the spec rules out.
FILES = [("cases_hidden.jsonl", 1400, 0.4), ("cases_oracle.jsonl", 800, 1)]


def record(script, generate, answer_all, error_share=0.08, scale=1.0):
    """Record beside `script`.

    `generate(rng, deep)` gives the arguments of one call, and `answer_all(calls)` the real answers.
    None is the answer for an error, and at most `error_share` of the rows have it. Tasks with long
    rows lower `scale` to get fewer.
    """
    folder, seen = Path(script).parent, set()
    for name, full_count, deep_share in FILES:
        count = int(full_count * scale)
        rng, rows, errors = random.Random(name), [], 0
        while len(rows) < count:
            calls = [generate(rng, rng.random() < deep_share) for _ in range(100)]
            for args, expected in zip(calls, answer_all(calls), strict=True):
                if expected is OUTSIDE or repr(args) in seen:
                    continue
                if expected is None and errors >= error_share * len(rows):
                    continue
                seen.add(repr(args))
                errors += expected is None
                rows.append(row(args, expected))
        (folder / name).write_text("\n".join(sorted(rows[:count], key=len)) + "\n")


def record_corners(script, calls, answer):
    """Add calls that the generator is unlikely to make to the hidden cases beside `script`."""
    with Path(script).with_name("cases_hidden.jsonl").open("a") as file:
        for args in calls:
            print(row(args, answer(*args)), file=file)


def row(args, expected):
    return json.dumps({"args": args, "expected": expected}, separators=(",", ":"))
