"""Time us beside the peers: the same samples, two workers each, and whole processes.

DATA holds HumanEval, MBPP and their plus versions in tasks/, human-eval's results in humaneval/,
and contests/. CLONE is CodeAssay. --peers is a Python with evalplus and human-eval from PyPI. The
peers run model-written code with no sandbox, so use samples that you trust, or a machine that you
can lose.

Each row is the median of --runs runs, which take turns. A run that was interrupted resumes from
speed.jsonl in the work folder; remove that file to measure again.
"""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import imported
from speed_samples import Samples, distinct

from pytest_codebench import Grader
from pytest_codebench.answers.program import with_prelude
from pytest_codebench.suite.discovery import load_tasks

PEERS = Path(__file__).with_name("peers.py")
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-rN"]
RACES = "many humaneval_plus mbpp_plus one warm codeassay contests start_up".split()
LONGEST_OF_MBPP = ("Mbpp/255", "Mbpp/599")
PLUS_CHECKS = "hidden,oracle"
WORKERS = 2
# A pytest for each of CodeAssay's programs takes too long, so its time is estimated from a few.
DRAW_ONE_IN = 13
START_UP_RUNS = 5
# A floor is work that no grader can make less, so its ratio is the most that any could reach.
FLOOR = "the floor of the programs' own work"
# A run of a program that takes longer than this is more than the start of a Python.
STARTING_SECONDS = 0.25


class Timed(NamedTuple):
    """How long a whole process took, and what came of it."""

    seconds: float
    result: Any


class Row(NamedTuple):
    """One comparison in one run. The times are in seconds."""

    what: str
    ours: float
    theirs: float
    note: str = ""


def timed(command: list, cwd: Path, **options) -> Timed:
    """The result is what the command printed."""
    began = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    return Timed(time.perf_counter() - began, done.stdout)


def timed_in_threads(run: Callable, items: list) -> float:
    began = time.perf_counter()
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(run, itertools.count(), items))
    return time.perf_counter() - began


class Race:
    """The comparisons. Each method that `RACES` names gives one or more rows."""

    def __init__(self, samples: Samples, peers: str) -> None:
        self.samples = samples
        self.peers = peers
        self.work = samples.work

    def peer(self, *arguments) -> Timed:
        """Run peers.py. The result is the list that it printed."""
        seconds, printed = timed([self.peers, PEERS, *arguments], self.work, check=True)
        return Timed(seconds, json.loads(printed.splitlines()[-1]))

    def ours(self, suite: Path, rows: list, checks: str = "hidden", fresh: bool = True) -> Timed:
        """Grade the rows, on an empty store if `fresh`. The result is the report's attempts."""
        if fresh:
            shutil.rmtree(self.work / "speed-store", ignore_errors=True)
        path = imported.write_rows(self.work / "samples.jsonl", rows)
        command = [*PYTEST, f"-n{WORKERS}", suite, f"--codebench-model={path}"]
        command += [f"--codebench-checks={checks}", "--codebench-store=speed-store"]
        seconds = timed([*command, "--codebench-report=speed.json"], self.work).seconds
        report = json.loads((self.work / "speed.json").read_text())
        assert report["run"]["complete"]
        assert not report["run"]["unprotected"]
        attempts = [each for each in report["attempts"] if each["reason"] != "missing"]
        assert len(attempts) == len(rows)
        assert all(each["outcome"] != "unscored" for each in attempts)
        return Timed(seconds, attempts)

    def humaneval_cache(self) -> Path:
        cache = self.work / "humaneval-expected"
        if not Path(f"{cache}.plus").exists():
            self.peer("evalplus-expected", self.samples.source("humaneval-plus"), cache)
        return cache

    def many(self) -> Iterator[Row]:
        suite, rows = self.samples.suite("humaneval"), self.samples.humaneval(50)
        ours = self.ours(suite, rows)
        theirs = self.peer("evalplus-base", self.humaneval_cache(), "samples.jsonl")
        note = differences(rows, ours, theirs)
        yield Row("HumanEval x50, against EvalPlus", ours.seconds, theirs.seconds, note)
        again = self.ours(suite, rows, fresh=False)
        yield Row("The same from the store, against the first run", again.seconds, ours.seconds)

    def humaneval_plus(self) -> Iterator[Row]:
        # EvalPlus stops two samples of this task at its time limit, and we let them run on.
        rows = [row for row in self.samples.humaneval(5) if row["task_id"] != "HumanEval/139"]
        return self.plus("HumanEval+ x5", "humaneval-plus", rows)

    def mbpp_plus(self) -> Iterator[Row]:
        # The published programs for these compute for tens of seconds, under any grader.
        rows = [row for row in self.samples.mbpp(5) if row["task_id"] not in LONGEST_OF_MBPP]
        return self.plus("MBPP+ x5", "mbpp-plus", rows)

    def plus(self, what: str, format: str, rows: list) -> Iterator[Row]:
        """Cold, and then with the expected values cached and every sample new again.

        Both sides get only the tasks that have samples.
        """
        rows = self.samples.without_timeouts(format, rows, PLUS_CHECKS)
        ids = {row["task_id"] for row in rows}
        published = imported.read_rows(self.samples.source(format))
        problems = self.work / f"{format}-problems.jsonl"
        imported.write_rows(problems, [each for each in published if each["task_id"] in ids])
        suite = imported.import_suite(format, problems, problems.with_suffix(""))
        cold = self.ours(suite, rows, PLUS_CHECKS)
        cached = self.ours(suite, distinct(rows), PLUS_CHECKS, fresh=False)

        cache = self.work / f"{format}-expected"
        (expecting,) = self.peer("evalplus-expected", problems, cache).result
        theirs = self.peer("evalplus-plus", cache, "samples.jsonl")
        note = f"{len(ids)} tasks; {differences(rows, cached, theirs)}"
        yield Row(f"{what}, cached, against EvalPlus", cached.seconds, theirs.seconds, note)
        yield Row(f"{what}, cold, against EvalPlus", cold.seconds, expecting + theirs.seconds)

        passed = list(itertools.compress(rows, theirs.result))
        path = imported.write_rows(self.work / "passed.jsonl", passed)
        (alone,) = self.peer("calls-alone", cache, path).result
        yield Row(f"{what}, {FLOOR}", alone / WORKERS, theirs.seconds)

    def one(self) -> Iterator[Row]:
        rows = self.samples.humaneval(1, whole=False)
        ours = self.ours(self.samples.suite("humaneval"), rows)
        theirs = self.peer("human-eval", self.samples.source("humaneval"), "samples.jsonl")
        note = differences(rows, ours, theirs)
        yield Row("HumanEval x1, against human-eval", ours.seconds, theirs.seconds, note)

    def warm(self) -> Iterator[Row]:
        rows = self.samples.humaneval(4)
        folders = {task.id: task.folder for task in load_tasks([self.samples.suite("humaneval")])}
        times = []
        with Grader(checks=["hidden"], workers=1) as grader:
            for row in rows:
                began = time.perf_counter()
                grader.grade(folders[row["task_id"]], row["solution"])
                times.append(time.perf_counter() - began)
        path = imported.write_rows(self.work / "samples.jsonl", rows)
        (theirs,) = self.peer("evalplus-one", self.humaneval_cache(), path).result
        yield Row(
            "A warm Grader.grade, against an EvalPlus check", statistics.median(times), theirs
        )

    def codeassay(self) -> Iterator[Row]:
        rows = self.samples.without_timeouts("codeassay", self.samples.codeassay(), "hidden")
        ours = self.ours(self.samples.suite("codeassay"), rows).seconds
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

        def run_pytest(number: int, row: dict) -> None:
            task = self.samples.clone / "tasks/python" / row["task_id"]
            folder = self.work / "plain" / str(number)
            shutil.copytree(task, folder, dirs_exist_ok=True)
            (folder / "src/solution.py").write_text(row["solution"])
            timed([*PYTEST, "tests_hidden"], folder, env=environment)

        drawn = rows[::DRAW_ONE_IN]
        estimate = timed_in_threads(run_pytest, drawn) * len(rows) / len(drawn)
        note = f"{len(rows)} programs; theirs from {len(drawn)}"
        yield Row("CodeAssay, against a pytest a program", ours, estimate, note)

    def contests(self) -> Iterator[Row]:
        """The problems that read standard input. Both sides stop at a program's first failure."""
        suite = self.samples.suite("contests")
        tasks = {task.id: task for task in load_tasks([suite])}
        rows = self.samples.without_timeouts("contests", self.samples.contests(), "hidden")
        ours = self.ours(suite, rows)

        runs = []
        for attempt in ours.result:
            task = tasks[attempt["task"]]
            cases = itertools.islice(task.case_files["hidden"].cases(), len(attempt["tests"]))
            program = with_prelude(task.config.prelude, attempt["code"] or "")
            runs.append((program, [case.row["stdin"] for case in cases]))
        folder = self.work / "programs"
        folder.mkdir(exist_ok=True)

        seconds = []

        def run_python(number: int, run: tuple) -> None:
            program, inputs = run
            path = folder / f"{number}.py"
            path.write_text(program)
            command = [self.peers, path]
            for stdin in inputs:
                seconds.append(timed(command, folder, input=stdin, errors="replace").seconds)

        note = f"{len(runs)} programs, {sum(len(inputs) for _, inputs in runs)} cases"
        theirs = timed_in_threads(run_python, runs)
        yield Row("Contests, against a python a case", ours.seconds, theirs, note)

        start = statistics.median(seconds)
        alone = sum(each - start for each in seconds if each > STARTING_SECONDS)
        yield Row(f"Contests, {FLOOR}", alone / WORKERS, theirs)

    def start_up(self) -> Iterator[Row]:
        (self.work / "test_empty.py").write_text("def test(): pass\n")
        command = [*PYTEST, "test_empty.py"]
        with_plugin = []
        without = []
        for _ in range(START_UP_RUNS):
            with_plugin.append(timed(command, self.work).seconds)
            without.append(timed([*command, "-pno:codebench"], self.work).seconds)
        yield Row("pytest with the plugin unused, against without", min(with_plugin), min(without))


def differences(rows: list, ours: Timed, theirs: Timed) -> str:
    """Say which tasks have a sample that we and the peer label differently."""
    our_labels = defaultdict(list)
    for attempt in ours.result:
        our_labels[attempt["task"]].append(attempt["clean"])
    differing = []
    for row, their_label in zip(rows, theirs.result, strict=True):
        if our_labels[row["task_id"]].pop(0) != their_label:
            differing.append(row["task_id"])
    return f"{len(differing)} of {len(rows)} labels differ {sorted(set(differing))}"


def show(rows: list[Row]) -> None:
    """One comparison over all its runs."""
    ours = statistics.median(row.ours for row in rows)
    theirs = statistics.median(row.theirs for row in rows)
    ratios = [row.theirs / row.ours for row in rows]
    each = ", ".join(f"{ratio:.2f}" for ratio in ratios)
    print(
        f"{rows[0].what}: {ours:.4g} s against {theirs:.4g} s, "
        f"{statistics.median(ratios):.2f}x ({each}). {rows[-1].note}",
        flush=True,
    )


def main() -> None:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--peers", required=True)
    parser.add_argument("--only", nargs="+", choices=RACES, default=RACES)
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    race = Race(Samples(given.data.absolute(), given.clone.absolute(), given.work), given.peers)

    journal = given.work / "speed.jsonl"
    entries = imported.read_rows(journal) if journal.exists() else []
    by_what = defaultdict(list)
    for run, name in itertools.product(range(given.runs), given.only):
        entry = next((each for each in entries if (each["run"], each["race"]) == (run, name)), None)
        if entry is None:
            entry = {"run": run, "race": name, "rows": list(getattr(race, name)())}
            entries.append(entry)
            imported.write_rows(journal, entries)
        for row in map(Row._make, entry["rows"]):
            by_what[row.what].append(row)
            show([row])

    print(f"\nThe median of {given.runs}:")
    for rows in by_what.values():
        show(rows)


if __name__ == "__main__":
    main()
