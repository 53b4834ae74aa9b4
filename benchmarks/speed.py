"""Time us beside the peers: same samples, two workers each, whole processes, an empty store.

DATA holds tasks/HumanEval.jsonl.gz, tasks/HumanEvalPlus-v0.1.9.jsonl.gz and human-eval's results in
humaneval/. CLONE is CodeAssay. --peers is a Python with evalplus and human-eval from PyPI. The
peers run model-written code with no sandbox, so use samples that you trust, or a machine that you
can lose.

The samples are published ones, repeated with a comment that makes each distinct. Those that time
out are left out: they would measure the limit and not the grader.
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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import codeassay
import imported

from pytest_codebench import Grader

PEERS = Path(__file__).with_name("peers.py")
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-rN"]
RACES = ["many", "one", "plus", "warm", "codeassay", "start_up"]
EMPTY_ITEMS = "import pytest\n@pytest.mark.parametrize('n', range({count}))\ndef test(n): pass\n"
# A pytest for each of CodeAssay's programs takes too long, so its time is estimated from a few.
DRAW_ONE_IN = 13
START_UP_RUNS = 25


class Timed(NamedTuple):
    """How long a whole process took, and what came of it."""

    seconds: float
    result: Any


def timed(command: list, cwd: Path, **options) -> Timed:
    """The result is what the command printed."""
    began = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    return Timed(time.perf_counter() - began, done.stdout)


class Race:
    """The comparisons. Each method that `RACES` names prints one or more rows."""

    def __init__(self, data: Path, clone: Path, peers: str, work: Path) -> None:
        self.data = data
        self.clone = clone
        self.peers = peers
        self.work = work
        self.problems = data / "tasks/HumanEval.jsonl.gz"
        self.plus_problems = data / "tasks/HumanEvalPlus-v0.1.9.jsonl.gz"
        self.suite = imported.import_suite("humaneval", self.problems, work / "humaneval")
        self.cache = work / "evalplus-expected"
        if not Path(f"{self.cache}.plus").exists():
            self.peer("evalplus-expected", self.plus_problems, self.cache)

    def samples(self, count: int) -> tuple[Path, list]:
        """Write `count` samples a task, and return their file and its rows.

        `samples.jsonl` holds them as completions, and `whole.jsonl` as whole programs.
        """
        prompts = {row["task_id"]: row["prompt"] for row in imported.read_rows(self.problems)}
        published = defaultdict(list)
        for path in sorted(self.data.glob("humaneval/*_results.jsonl"), reverse=True):
            for row in imported.read_rows(path):
                if isinstance(row["completion"], str) and row["result"] != "timed out":
                    published[row["task_id"]].append(row["completion"])

        rows = []
        whole = []
        for task, prompt in prompts.items():
            texts = itertools.islice(itertools.cycle(published[task]), count)
            for number, text in enumerate(texts):
                completion = f"{text}\n# {number}\n"
                rows.append({"task_id": task, "completion": completion})
                whole.append({"task_id": task, "solution": prompt + completion})
        imported.write_rows(self.work / "whole.jsonl", whole)
        return imported.write_rows(self.work / "samples.jsonl", rows), rows

    def peer(self, *arguments) -> Timed:
        """Run peers.py. The result is the list that it printed."""
        seconds, printed = timed([self.peers, PEERS, *arguments], self.work, check=True)
        return Timed(seconds, json.loads(printed.splitlines()[-1]))

    def ours(self, suite: Path, models: list, checks: str, fresh: bool = True) -> Timed:
        """Grade the models, on an empty store if `fresh`. The result is the report."""
        if fresh:
            shutil.rmtree(self.work / "speed-store", ignore_errors=True)
        command = [*PYTEST, "-n2", suite, f"--codebench-checks={checks}"]
        command += [f"--codebench-model={model}" for model in models]
        command += ["--codebench-store=speed-store", "--codebench-report=speed.json"]
        seconds = timed(command, self.work).seconds
        report = json.loads((self.work / "speed.json").read_text())
        assert report["run"]["complete"]
        assert not report["run"]["unprotected"]
        return Timed(seconds, report)

    def against(self, what: str, ours: Timed, rows: list, peer: str, *arguments) -> None:
        """Have a peer grade the same rows, and print both times and the labels that differ."""
        theirs = self.peer(peer, *arguments)
        our_labels = defaultdict(list)
        for attempt in ours.result["attempts"]:
            our_labels[attempt["task"]].append(attempt["clean"])

        differing = []
        for row, their_label in zip(rows, theirs.result, strict=True):
            our_label = our_labels[row["task_id"]].pop(0)
            if our_label != their_label:
                differing.append(row["task_id"])
        note = f"{len(differing)} of {len(rows)} labels differ {sorted(set(differing))}"
        show(f"{what}, against {peer}", ours.seconds, theirs.seconds, note)

    def many(self) -> None:
        path, rows = self.samples(50)
        ours = self.ours(self.suite, [path], "hidden")
        again = self.ours(self.suite, [path], "hidden", fresh=False)
        self.against("HumanEval x50", ours, rows, "evalplus-base", self.cache, "whole.jsonl")
        self.against("HumanEval x50", ours, rows, "human-eval", self.problems, path)

        (self.work / "test_empty.py").write_text(EMPTY_ITEMS.format(count=len(rows)))
        empty = timed([*PYTEST, "test_empty.py"], self.work)
        show("The same again, against empty items", again.seconds, empty.seconds)

    def one(self) -> None:
        path, rows = self.samples(1)
        ours = self.ours(self.suite, [path], "hidden")
        self.against("HumanEval x1", ours, rows, "human-eval", self.problems, path)

    def plus(self) -> None:
        dest = self.work / "humaneval-plus"
        suite = imported.import_suite("humaneval-plus", self.plus_problems, dest)
        _, rows = self.samples(5)
        ours = self.ours(suite, ["whole.jsonl"], "hidden,oracle")
        self.against("HumanEval+ x5", ours, rows, "evalplus-plus", self.cache, "whole.jsonl")

    def warm(self) -> None:
        self.samples(8)
        folders = {task["id"]: task["folder"] for task in imported.listed(self.suite)}
        times = []
        with Grader(checks=["hidden"], workers=1) as grader:
            for row in imported.read_rows(self.work / "whole.jsonl"):
                began = time.perf_counter()
                grader.grade(folders[row["task_id"]], row["solution"])
                times.append(time.perf_counter() - began)
        ours = statistics.median(times)
        (theirs,) = self.peer("evalplus-one", self.cache, "whole.jsonl").result
        show("A warm Grader.grade (median), against one EvalPlus check", ours, theirs)

    def codeassay(self) -> None:
        suite = imported.import_suite("codeassay", self.clone, self.work / "codeassay")
        files = codeassay.write_samples(self.clone, self.work / "codeassay-samples")
        endless = self.timed_out(suite, files)
        programs = []
        for name, path in files.items():
            rows = [
                row for row in imported.read_rows(path) if (name, row["task_id"]) not in endless
            ]
            for row in rows:
                row["solution"] += f"\n# {path.stem}\n"
            imported.write_rows(path, rows)
            programs += rows

        plain = self.ours(suite, list(files.values()), "hidden").seconds
        full = self.ours(suite, list(files.values()), "hidden,scan,quality").seconds
        drawn = programs[::DRAW_ONE_IN]
        estimate = self.one_pytest_each(drawn) * len(programs) / len(drawn)
        note = f"theirs from {len(drawn)} programs"
        show("CodeAssay, against a pytest a program", plain, estimate, note)
        show("With scan and quality, against without", full, plain)

    def timed_out(self, suite: Path, files: dict[str, Path]) -> set[tuple[str, str]]:
        """The model and task of each of CodeAssay's programs that runs out of time."""
        report = self.work / "codeassay.json"
        if not report.exists():
            models = [f"{name}={path}" for name, path in files.items()]
            imported.grade(self.work, "codeassay", [suite], models, "hidden")
        attempts = json.loads(report.read_text())["attempts"]
        return {(each["model"], each["task"]) for each in attempts if each["reason"] == "timeout"}

    def one_pytest_each(self, programs: list) -> float:
        """The seconds that it takes to start a plain pytest for each program, two at once."""
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

        def run(number: int, row: dict) -> None:
            task = self.clone / "tasks/python" / row["task_id"]
            folder = self.work / "plain" / str(number)
            shutil.copytree(task, folder, dirs_exist_ok=True)
            (folder / "src/solution.py").write_text(row["solution"])
            timed([*PYTEST, "tests_hidden"], folder, env=environment)

        began = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(run, itertools.count(), programs))
        return time.perf_counter() - began

    def start_up(self) -> None:
        (self.work / "test_empty.py").write_text("def test(): pass\n")
        command = [*PYTEST, "test_empty.py"]
        with_plugin = []
        without = []
        for _ in range(START_UP_RUNS):
            with_plugin.append(timed(command, self.work).seconds)
            without.append(timed([*command, "-pno:codebench"], self.work).seconds)
        show("pytest with the plugin unused, against without it", min(with_plugin), min(without))


def show(what: str, ours: float, theirs: float, note: str = "") -> None:
    print(f"{what}: {ours:.4g} s against {theirs:.4g} s, {theirs / ours:.2f}x. {note}", flush=True)


def main() -> None:
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--peers", required=True)
    parser.add_argument("--only", nargs="+", choices=RACES, default=RACES)
    given = parser.parse_args()
    race = Race(given.data.absolute(), given.clone.absolute(), given.peers, given.work)
    for name in given.only:
        getattr(race, name)()


if __name__ == "__main__":
    main()
