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
from typing import NamedTuple

import evalplus_labels
import imported

from pytest_codebench import Grader

# Their published plus labels are wrong or depend on the time limit.
DOUBTFUL = {"HumanEval/21", "HumanEval/139", "HumanEval/147"}


class Sample(NamedTuple):
    """A published program that passes EvalPlus's base inputs."""

    model: str
    task: str
    code: str
    passes_plus: bool


def read_samples(folder: Path) -> list[Sample]:
    samples = []
    for results in sorted(folder.glob("*_eval_results.json")):
        model = results.name.removesuffix("_eval_results.json")
        labels = json.loads(results.read_text())["eval"]
        for row in imported.read_rows(folder / f"{model}.jsonl"):
            label = evalplus_labels.read_label(labels[row["task_id"]])
            if label.base:
                samples.append(Sample(model, row["task_id"], row["solution"], label.plus))
    return samples


def passing(suite: Path, samples: list[Sample]) -> list[Sample]:
    """Those that pass the suite's hidden tests as they stand."""
    passed = []
    with Grader(checks=["hidden"]) as grader:
        for sample in samples:
            folder = suite / sample.task.replace("/", "_")
            if grader.grade(folder, code=sample.code).outcome == "passed":
                passed.append(sample)
    return passed


def show_failures(before: list[Sample], after: list[Sample]) -> None:
    """Print the samples that only the new tests fail, by their published plus label."""
    for passes_plus, title in (False, "fail plus"), (True, "pass both"):
        group = [sample for sample in before if sample.passes_plus == passes_plus]
        failed = sorted(f"{each.task} ({each.model})" for each in group if each not in after)
        print(f"  {title}: {len(failed)} of {len(group)} now fail:", ", ".join(failed))


def main(suite: Path, folder: Path, work: Path, options: list[str]) -> None:
    shutil.copytree(suite, work, ignore=shutil.ignore_patterns("cases_oracle.jsonl"))
    codebench = Path(sys.executable).with_name("codebench")
    subprocess.run(["git", "init", "-q"], cwd=work, check=True)
    with open(work / "harden.log", "w") as log:
        subprocess.run([codebench, "harden", ".", *options], cwd=work, check=True, stdout=log)
    print((work / "harden.log").read_text().splitlines()[-1])

    before = passing(work, read_samples(folder))
    subprocess.run(["git", "apply", "harden.patch"], cwd=work, check=True)
    after = passing(work, before)
    print("By the published labels:")
    show_failures(before, after)
    print(f"Without {sorted(DOUBTFUL)}:")
    show_failures([sample for sample in before if sample.task not in DOUBTFUL], after)


if __name__ == "__main__":
    suite, folder, work, *options = sys.argv[1:]
    main(Path(suite), Path(folder), Path(work), options)
