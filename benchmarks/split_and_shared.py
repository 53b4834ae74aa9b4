"""Grade mutants of CodeAssay's references in both modes. Exits 1 if any gets two verdicts."""

import random
import sys
from pathlib import Path

import imported
from msgspec.structs import replace

from pytest_codebench.audit.mutants import mutants
from pytest_codebench.grading.jobs import Job, Settings
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.config import Limits
from pytest_codebench.suite.discovery import load_tasks

# Ten times the reference's time still applies. Endless mutants would otherwise take a minute each.
LIMITS = Limits(cpu_seconds=0.5, idle_seconds=1, memory_mb=512, processes=512)


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--mutants", type=int, default=1000, help="at most so many a task")
    given = parser.parse_args()
    suite = imported.import_suite("codeassay", given.clone, given.work / "codeassay")
    pairs = []
    with Engine(Settings()) as engine:
        for task in load_tasks([suite]):
            modes = [
                replace(task, config=replace(task.config, isolation=mode, limits=LIMITS))
                for mode in ("auto", "shared")
            ]
            made = mutants("reference.py", task.reference, None)
            for mutant in random.Random(0).sample(made, min(len(made), given.mutants)):
                jobs = [Job(mode, mutant.source(), fail_fast=True) for mode in modes]
                pairs.append((task.id, mutant.id, *map(engine.submit, jobs)))
        compared = failing = differing = 0
        for task_id, mutant_id, *futures in pairs:
            split, shared = (future.result() for future in futures)
            if split.calibration.isolation == "split":
                compared += 1
                failing += shared.attempt.outcome == "failed"
                if split.attempt.outcome != shared.attempt.outcome:
                    differing += 1
                    print(
                        task_id, mutant_id, split.attempt.reason, "against", shared.attempt.reason
                    )
    print(f"{compared - differing} of {compared} mutants get one verdict; {failing} of them fail")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
