"""Search for tests that tell a faulty program from the reference."""

import json
from concurrent.futures import Future

from pytest_codebench.audit.hardening.guesses import guess, plausible, untried_first
from pytest_codebench.audit.hardening.proposals import as_body
from pytest_codebench.audit.sources import Sources
from pytest_codebench.audit.tracing import Case, shipped, watch, with_files
from pytest_codebench.grading.jobs import Graded, Job
from pytest_codebench.run.pool import Pool
from pytest_codebench.suite.task import Task

_BATCH = 25
_TEST = """\
import json
import pathlib

import codebench_replay
import codebench_spy


def test_replay(solution, record_property):
    data = json.loads(pathlib.Path(__file__).with_name("codebench.json").read_text())
    record_property("codebench_replay", json.dumps(codebench_replay.{call}))
"""


class Search:
    """Holds candidate tests, shortest first, which the reference and the known-good all pass."""

    def __init__(self, task: Task, good: list[str], inputs: int, seed: int, pool: Pool) -> None:
        self._task, self._pool = task, pool
        self.guessed = "oracle" not in task.checks
        checks = (
            [c for c in ("hidden", "public") if c in task.checks] if self.guessed else ["oracle"]
        )
        seen = [case for check in checks for case in self._watch(check)]
        cases = self._guesses(seen, inputs, seed) if self.guessed else seen
        shown = "\n".join([task.spec, task.starter or "", task.text("test_public.py") or ""])
        bodies = self._order = dict.fromkeys(filter(None, (as_body(case, shown) for case in cases)))
        # What the present tests call.
        self.familiar = {as_body(case, shown) or "" for case in seen if self.guessed}
        self.bodies = sorted(bodies, key=lambda body: (len(body), body))
        # Under another hash seed too, or a result that depends on a set's order would be kept.
        self._drop_failed([task.reference or ""], hash_seed=1)
        self._drop_failed(good, hash_seed=0)

    def untried(self, count: int) -> list[str]:
        """Tests that need no suspect. With an oracle there are none: it tries its inputs itself."""
        kept = set(self.bodies) - self.familiar if self.guessed else set()
        return [body for body in self._order if body in kept][:count]

    def catching(self, programs: list[str], together: bool) -> list[list[str]]:
        """For each program, the tests that it fails. `together` is much faster, for mutants."""
        found: list[list[int]] = []
        for start in range(0, len(programs), _BATCH):
            batch = programs[start : start + _BATCH]
            found += (together and self._in_one_process(batch)) or self._apart(batch, 0)
        return [[self.bodies[n] for n in each if 0 <= n < len(self.bodies)] for each in found]

    def _drop_failed(self, programs: list[str], hash_seed: int) -> None:
        """A test that could not be tried goes too."""
        dropped = set()
        for failed in self._apart(programs, hash_seed):
            dropped.update(failed)
            if failed[-1:] == [-1]:
                dropped.update(range(max(failed) + 1, len(self.bodies)))
        self.bodies = [body for n, body in enumerate(self.bodies) if n not in dropped]

    def _apart(self, programs: list[str], hash_seed: int) -> list[list[int]]:
        task = self._replaying("failures(solution, data)", self.bodies)
        jobs = [Job(task, code, hash_seed=hash_seed, calibrate=False) for code in programs]
        return [
            json.loads(_note(future) or "[-1]") for future in list(map(self._pool.submit, jobs))
        ]

    def _in_one_process(self, programs: list[str]) -> list[list[int]]:
        """Empty if one of them ends the process."""
        task = self._replaying("failures_of_each(*data)", [programs, self.bodies])
        future = self._pool.submit(Job(task, self._task.reference or "", calibrate=False))
        found: list[list[int]] = json.loads(_note(future) or "[]")
        return found

    def _watch(self, check: str) -> list[Case]:
        return watch(self._task, Sources.of(self._task), check, False, self._pool).cases

    def _guesses(self, seen: list[Case], count: int, seed: int) -> list[Case]:
        reference = self._task.reference or ""
        steps = [
            step for (step,) in guess(reference, seen, count, seed) if step.args and step.kwargs
        ]
        calls = [step[:3] for step in steps]
        task = self._replaying("outcomes(solution, data, codebench_spy.literal)", calls)
        future = self._pool.submit(Job(task, reference, calibrate=False))
        results = zip(steps, json.loads(_note(future) or "[]"), strict=False)
        steps = plausible([step._replace(result=result) for step, result in results], seen)
        known = {step[:3] for case in seen for step in case}
        old = [step for step in steps if step[:3] in known]
        return [(step,) for step in untried_first(steps, seen, seed) + old]

    def _replaying(self, call: str, data: object) -> Task:
        files = {f"codebench_{name}.py": shipped(name) for name in ("spy", "replay")}
        files |= {"test_hidden.py": _TEST.format(call=call), "codebench.json": json.dumps(data)}
        return with_files(self._task, files, slack=5)


def _note(future: Future[Graded]) -> str | None:
    return future.result().notes.get("codebench_replay")
