"""Time us beside the peers: same samples, two workers each, whole processes, an empty store.

DATA holds tasks/HumanEval.jsonl.gz, tasks/HumanEvalPlus-v0.1.9.jsonl.gz and human-eval's results in
humaneval/. CLONE is CodeAssay. --peers is a Python with evalplus and human-eval from PyPI. The
peers run model-written code with no sandbox, so use samples that you trust, or a machine that you
can lose.

The samples are published ones, repeated with a comment that makes each distinct. Those that time
out are left out: they would measure the limit and not the grader.
"""

import gzip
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

import codeassay
import imported

from pytest_codebench import Grader

PEERS = Path(__file__).with_name("peers.py")
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-rN"]


def timed(command: list, cwd: Path, **options) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    return time.perf_counter() - began, done.stdout


class Race:
    def __init__(self, data: Path, clone: Path, peers: str, work: Path) -> None:
        self.data, self.clone, self.peers, self.work = data, clone, peers, work
        self.problems = data / "tasks/HumanEval.jsonl.gz"
        self.plus_problems = data / "tasks/HumanEvalPlus-v0.1.9.jsonl.gz"
        self.suite = imported.import_suite("humaneval", self.problems, work / "humaneval")
        self.cache = work / "evalplus-expected"
        if not Path(f"{self.cache}.plus").exists():
            self.peer("evalplus-expected", self.plus_problems, self.cache)

    def samples(self, count: int) -> tuple[Path, list]:
        with gzip.open(self.problems) as file:
            prompts = {row["task_id"]: row["prompt"] for row in map(json.loads, file)}
        published = defaultdict(list)
        for path in sorted(self.data.glob("humaneval/*_results.jsonl"), reverse=True):
            for row in map(json.loads, path.read_text().splitlines()):
                if isinstance(row["completion"], str) and row["result"] != "timed out":
                    published[row["task_id"]].append(row["completion"])
        rows = [
            {"task_id": task, "completion": f"{text}\n# {number}\n"}
            for task in prompts
            for number, text in zip(range(count), itertools.cycle(published[task]))
        ]
        whole = [
            {"task_id": r["task_id"], "solution": prompts[r["task_id"]] + r["completion"]}
            for r in rows
        ]
        for name, content in ("samples", rows), ("whole", whole):
            (self.work / f"{name}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in content))
        return self.work / "samples.jsonl", rows

    def peer(self, *arguments) -> tuple[float, list]:
        seconds, printed = timed([self.peers, PEERS, *arguments], self.work, check=True)
        return seconds, json.loads(printed.splitlines()[-1])

    def ours(
        self, suite: Path, models: list, checks: str, fresh: bool = True
    ) -> tuple[float, dict]:
        if fresh:
            shutil.rmtree(self.work / "speed-store", ignore_errors=True)
        options = [f"--codebench-model={model}" for model in models]
        options += ["--codebench-store=speed-store", "--codebench-report=speed.json"]
        seconds, _ = timed(
            [*PYTEST, "-n2", suite, f"--codebench-checks={checks}", *options], self.work
        )
        report = json.loads((self.work / "speed.json").read_text())
        assert report["run"]["complete"]
        assert not report["run"]["unprotected"]
        return seconds, report

    def against(self, what: str, ours: tuple, rows: list, *peer) -> None:
        seconds, labels = self.peer(*peer)
        by_task = defaultdict(list)
        for attempt in ours[1]["attempts"]:
            by_task[attempt["task"]].append(attempt["clean"])
        tasks = (row["task_id"] for row in rows)
        differ = [t for t, label in zip(tasks, labels, strict=True) if by_task[t].pop(0) != label]
        note = f"{len(differ)} of {len(rows)} labels differ {sorted(set(differ))}"
        show(f"{what}, against {peer[0]}", ours[0], seconds, note)

    def many(self) -> None:
        path, rows = self.samples(50)
        ours = self.ours(self.suite, [path], "hidden")
        again, _ = self.ours(self.suite, [path], "hidden", fresh=False)
        self.against("HumanEval x50", ours, rows, "evalplus-base", self.cache, "whole.jsonl")
        self.against("HumanEval x50", ours, rows, "human-eval", self.problems, path)
        empty = (
            f"import pytest\n@pytest.mark.parametrize('n', range({len(rows)}))\ndef test(n): pass\n"
        )
        (self.work / "test_empty.py").write_text(empty)
        show(
            "The same again, against empty items",
            again,
            timed([*PYTEST, "test_empty.py"], self.work)[0],
        )

    def one(self) -> None:
        path, rows = self.samples(1)
        ours = self.ours(self.suite, [path], "hidden")
        self.against("HumanEval x1", ours, rows, "human-eval", self.problems, path)

    def plus(self) -> None:
        suite = imported.import_suite(
            "humaneval-plus", self.plus_problems, self.work / "humaneval-plus"
        )
        _, rows = self.samples(5)
        ours = self.ours(suite, ["whole.jsonl"], "hidden,oracle")
        self.against("HumanEval+ x5", ours, rows, "evalplus-plus", self.cache, "whole.jsonl")

    def warm(self) -> None:
        self.samples(8)
        folders = {task["id"]: task["folder"] for task in imported.listed(self.suite)}
        times = []
        with Grader(checks=["hidden"], workers=1) as grader:
            for row in map(json.loads, (self.work / "whole.jsonl").read_text().splitlines()):
                began = time.perf_counter()
                grader.grade(folders[row["task_id"]], row["solution"])
                times.append(time.perf_counter() - began)
        (theirs,) = self.peer("evalplus-one", self.cache, "whole.jsonl")[1]
        show(
            "A warm Grader.grade (median), against one EvalPlus check",
            statistics.median(times),
            theirs,
        )

    def codeassay(self) -> None:
        suite = imported.import_suite("codeassay", self.clone, self.work / "codeassay")
        files = codeassay.write_samples(self.clone, self.work / "codeassay-samples")
        if not (labels := self.work / "codeassay.json").exists():
            models = [f"{name}={path}" for name, path in files.items()]
            imported.grade(self.work, "codeassay", [suite], models, "hidden")
        attempts = json.loads(labels.read_text())["attempts"]
        endless = {(a["model"], a["task"]) for a in attempts if a["reason"] == "timeout"}
        programs = []
        for name, path in files.items():
            rows = [json.loads(line) for line in path.read_text().splitlines()]
            rows = [row for row in rows if (name, row["task_id"]) not in endless]
            for row in rows:
                row["solution"] += f"\n# {path.stem}\n"
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))
            programs += rows
        plain, _ = self.ours(suite, list(files.values()), "hidden")
        full, _ = self.ours(suite, list(files.values()), "hidden,scan,quality")
        drawn = programs[::13]
        estimate = self.one_pytest_each(drawn) * len(programs) / len(drawn)
        show(
            "CodeAssay, against a pytest a program",
            plain,
            estimate,
            f"theirs from {len(drawn)} programs",
        )
        show("With scan and quality, against without", full, plain)

    def one_pytest_each(self, programs: list) -> float:
        def run(number: int, row: dict) -> None:
            folder = self.work / "plain" / str(number)
            shutil.copytree(
                self.clone / "tasks/python" / row["task_id"], folder, dirs_exist_ok=True
            )
            (folder / "src/solution.py").write_text(row["solution"])
            timed(
                [*PYTEST, "tests_hidden"],
                folder,
                env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            )

        began = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(run, itertools.count(), programs))
        return time.perf_counter() - began

    def start_up(self) -> None:
        (self.work / "test_empty.py").write_text("def test(): pass\n")
        commands = [*PYTEST, "test_empty.py"], [*PYTEST, "test_empty.py", "-pno:codebench"]
        times = [[timed(command, self.work)[0] for command in commands] for _ in range(25)]
        show(
            "pytest with the plugin unused, against without it", *map(min, zip(*times, strict=True))
        )


def show(what: str, ours: float, theirs: float, note: str = "") -> None:
    print(f"{what}: {ours:.4g} s against {theirs:.4g} s, {theirs / ours:.2f}x. {note}", flush=True)


def main() -> None:
    races = ["many", "one", "plus", "warm", "codeassay", "start_up"]
    parser = imported.parser(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--peers", required=True)
    parser.add_argument("--only", nargs="+", choices=races, default=races)
    given = parser.parse_args()
    race = Race(given.data.absolute(), given.clone.absolute(), given.peers, given.work)
    for name in given.only:
        getattr(race, name)()


if __name__ == "__main__":
    main()
