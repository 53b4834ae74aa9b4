"""The suites and the samples that speed.py times.

The samples are published programs, repeated with a comment that makes each distinct. Those that run
out of time or memory are left out: they would measure the limit and not the grader.
"""

import itertools
import json
import shutil
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import codeassay
import imported

from pytest_codebench.suite.discovery import load_tasks

SOURCES = {
    "humaneval": "tasks/HumanEval.jsonl.gz",
    "humaneval-plus": "tasks/HumanEvalPlus-v0.1.9.jsonl.gz",
    "mbpp-plus": "tasks/MbppPlus-v0.2.0.jsonl.gz",
    "apps": "contests/apps.jsonl.gz",
    "livecodebench": "contests/livecodebench.jsonl.gz",
}


def distinct(rows: list[dict], key: str = "solution") -> list[dict]:
    """The rows, each with a comment of its own at the end of its program."""
    return [row | {key: f"{row[key]}\n# {number}\n"} for number, row in enumerate(rows)]


def cycled(programs: dict[str, list[str]], count: int, key: str = "solution") -> list[dict]:
    """`count` rows for each task, from its programs in turn."""
    rows = [
        {"task_id": task, key: text}
        for task, texts in programs.items()
        for text in itertools.islice(itertools.cycle(texts), count)
    ]
    return distinct(rows, key)


class Samples:
    """Imports each suite into the work folder once, and makes rows of a samples file for it."""

    def __init__(self, data: Path, clone: Path, work: Path) -> None:
        self.data = data
        self.clone = clone
        self.work = work
        self.suite = cache(self._suite)

    def source(self, format: str) -> Path:
        return self.clone if format == "codeassay" else self.data / SOURCES[format]

    def _suite(self, name: str) -> Path:
        """A format's tasks or, for `contests`, those of two formats that read standard input."""
        dest = self.work / name
        if name != "contests":
            return imported.import_suite(name, self.source(name), dest)
        for task in load_tasks([self.suite("apps"), self.suite("livecodebench")]):
            if task.reads_stdin:
                shutil.copytree(task.folder, dest / Path(task.folder).name, dirs_exist_ok=True)
        return dest

    def humaneval(self, count: int, whole: bool = True) -> list[dict]:
        """Models' samples, as whole programs or as completions."""
        problems = imported.read_rows(self.source("humaneval"))
        starts = {row["task_id"]: row["prompt"] if whole else "" for row in problems}
        programs = {task: [] for task in starts}
        for path in sorted(self.data.glob("humaneval/*_results.jsonl"), reverse=True):
            for row in imported.read_rows(path):
                if isinstance(row["completion"], str) and row["result"] != "timed out":
                    programs[row["task_id"]].append(starts[row["task_id"]] + row["completion"])
        return cycled(programs, count, "solution" if whole else "completion")

    def mbpp(self, count: int) -> list[dict]:
        """The data has no model's samples of MBPP, so these are its three editions' solutions."""
        problems = imported.read_rows(self.source("mbpp-plus"))
        programs = {row["task_id"]: [row["canonical_solution"]] for row in problems}
        sanitized = json.loads((self.data / "tasks/sanitized-mbpp.json").read_text())
        for row in *imported.read_rows(self.data / "tasks/mbpp.jsonl"), *sanitized:
            programs.get(f"Mbpp/{row['task_id']}", []).append(row["code"])
        return cycled(programs, count)

    def codeassay(self) -> list[dict]:
        files = codeassay.write_samples(self.clone, self.work / "codeassay-samples")
        return distinct([row for path in files.values() for row in imported.read_rows(path)])

    def contests(self) -> list[dict]:
        ids = {task.id for task in load_tasks([self.suite("contests")])}
        files = sorted(self.data.glob("contests/*_*.jsonl.gz"))
        rows = [row for path in files for row in imported.read_rows(path)]
        return distinct([row for row in rows if row["task_id"] in ids and row["solution"]])

    def without_timeouts(self, name: str, rows: list[dict], checks: str) -> list[dict]:
        """The rows but for those that meet a limit, which a run that is not timed finds."""
        path = self.work / f"{name}-timeouts.json"
        if not path.exists():
            samples = imported.write_rows(self.work / f"{name}-untimed.jsonl", rows)
            report = imported.grade(
                self.work, f"{name}-untimed", [self.suite(name)], [samples], checks
            )
            timeouts = defaultdict(list)
            for attempt in filter(_has_timed_out, report["attempts"]):
                timeouts[attempt["task"]].append(attempt["sample"])
            path.write_text(json.dumps(timeouts))

        timeouts = json.loads(path.read_text())
        kept = []
        seen = Counter()
        for row in rows:
            if seen[row["task_id"]] not in timeouts.get(row["task_id"], ()):
                kept.append(row)
            seen[row["task_id"]] += 1
        return kept


def _has_timed_out(attempt: dict) -> bool:
    """An attempt's reason is its hidden tests', so an oracle's timeout shows only in its output."""
    oracle = attempt["output"].get("oracle", "")
    has_met_limit = "CPU time" in oracle or "MemoryError" in oracle
    return has_met_limit or attempt["reason"] in ("timeout", "memory", "output")
