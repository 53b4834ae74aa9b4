"""Harden HumanEval blind, then see which real samples the new tests fail.

    python benchmarks/harden_humaneval.py IMPORTED_SUITE EVALPLUS_FOLDER WORK [HARDEN OPTION...]

IMPORTED_SUITE is from `codebench import humaneval` or `humaneval-plus`. It is copied to WORK
without its oracles and added inputs. EVALPLUS_FOLDER holds NAME.jsonl samples, each with EvalPlus's
NAME_eval_results.json. Only samples that pass before hardening are counted.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from pytest_codebench import Grader

# Their published plus labels are wrong or depend on the time limit.
DOUBTFUL = {"HumanEval/21", "HumanEval/139", "HumanEval/147"}


def labelled(folder: Path):
    """The samples that EvalPlus passed on base, each with its plus label."""
    for results in sorted(folder.glob("*_eval_results.json")):
        name = results.name.removesuffix("_eval_results.json")
        labels = json.loads(results.read_text())["eval"]
        for row in map(json.loads, (folder / f"{name}.jsonl").read_text().splitlines()):
            label = labels[row["task_id"]]
            if isinstance(label, list):
                base, plus = (label[0][f"{part}_status"] == "pass" for part in ("base", "plus"))
            else:
                base, plus = (label[part][0][0] == "success" for part in ("base", "plus"))
            if base:
                yield name, row["task_id"], row["solution"], plus


def passes(suite: Path, samples) -> list[bool]:
    with Grader(checks=["hidden"]) as grader:
        return [
            grader.grade(suite / task.replace("/", "_"), code=code).outcome == "passed"
            for _, task, code, _ in samples
        ]


def main(suite: Path, folder: Path, work: Path, options: list[str]) -> None:
    shutil.copytree(suite, work, ignore=shutil.ignore_patterns("test_oracle.py", "added_inputs*"))
    codebench = Path(sys.executable).with_name("codebench")
    subprocess.run(["git", "init", "-q"], cwd=work, check=True)
    with open(work / "harden.log", "w") as log:
        subprocess.run([codebench, "harden", ".", *options], cwd=work, check=True, stdout=log)
    print((work / "harden.log").read_text().splitlines()[-1])

    samples = list(labelled(folder))
    samples = [sample for sample, ok in zip(samples, passes(work, samples), strict=True) if ok]
    subprocess.run(["git", "apply", "harden.patch"], cwd=work, check=True)
    after = list(zip(samples, passes(work, samples), strict=True))
    for skipped in set(), DOUBTFUL:
        print(f"Without {sorted(skipped)}:" if skipped else "By the published labels:")
        for plus, label in (False, "fail plus"), (True, "pass both"):
            group = [(s, ok) for s, ok in after if s[3] == plus and s[1] not in skipped]
            failed = sorted(f"{s[1]} ({s[0]})" for s, ok in group if not ok)
            print(f"  {label}: {len(failed)} of {len(group)} now fail:", ", ".join(failed))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), sys.argv[4:])
