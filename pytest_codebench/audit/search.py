"""Search for tests that tell a faulty program from the reference."""

import ast
import json
from concurrent.futures import Future

from pytest_codebench.audit.guesses import guess
from pytest_codebench.audit.proposals import as_body
from pytest_codebench.audit.sources import Sources
from pytest_codebench.audit.watching import Case, shipped, watch, with_files
from pytest_codebench.grading.jobs import Graded, Job
from pytest_codebench.grading.pool import Pool
from pytest_codebench.suite.task import Task

_TEST = """\
import json

import codebench_replay
import codebench_spy


def test_replay(solution, record_property):
    record_property("codebench_replay", json.dumps(codebench_replay.{call}))
"""


class Search:
    """Holds candidate tests, shortest first, which the reference and the known-good all pass."""

    def __init__(self, task: Task, good: list[str], inputs: int, seed: int, pool: Pool) -> None:
        self._task, self._pool = task, pool
        self.guessed = "oracle" not in task.checks
        cases = self._guesses(inputs, seed) if self.guessed else self._watch("oracle")
        shown = "\n".join([task.spec, task.starter or "", task.text("test_public.py") or ""])
        bodies = {body for case in cases if (body := as_body(case, shown))}
        self.bodies = sorted(bodies, key=lambda body: (len(body), body))
        # Under another hash seed too, or a result that depends on a set's order would be kept.
        judges = [(task.reference or "", 1), *((code, 0) for code in good)]
        if self.bodies:
            failed = {n for each in self._failing(judges, unsure=True) for n in each}
            self.bodies = [body for n, body in enumerate(self.bodies) if n not in failed]

    def catching(self, programs: list[str]) -> list[list[str]]:
        """For each program, the tests that it fails."""
        if not self.bodies:
            return [[] for _ in programs]
        failing = self._failing([(code, 0) for code in programs], unsure=False)
        return [[self.bodies[n] for n in each] for each in failing]

    def _failing(self, programs: list[tuple[str, int]], unsure: bool) -> list[list[int]]:
        """With `unsure`, a test that could not be tried counts as failed."""
        task = self._replaying(f"failures(solution, {self.bodies!r})")
        jobs = [Job(task, code, hash_seed=seed, calibrate=False) for code, seed in programs]
        found = []
        for future in list(map(self._pool.submit, jobs)):
            failed = json.loads(_note(future) or "[-1]")
            if failed[-1:] == [-1]:
                failed.pop()
                failed += range(max(failed, default=-1) + 1, len(self.bodies)) if unsure else ()
            found.append([n for n in failed if 0 <= n < len(self.bodies)])
        return found

    def _watch(self, check: str) -> list[Case]:
        return watch(self._task, Sources.of(self._task), check, False, self._pool).cases

    def _guesses(self, count: int, seed: int) -> list[Case]:
        reference = self._task.reference or ""
        seen = [
            case for c in ("hidden", "public") if c in self._task.checks for case in self._watch(c)
        ]
        steps = [
            step for (step,) in guess(reference, seen, count, seed) if step.args and step.kwargs
        ]
        call = f"outcomes(solution, {[list(step[:3]) for step in steps]!r}, codebench_spy.literal)"
        future = self._pool.submit(Job(self._replaying(call), reference, calibrate=False))
        # A kind of result that no test has seen, such as None, is a sign of an invalid input.
        kinds = {(s.name, _kind(s.result)) for case in seen for s in case if s.result}
        results = zip(steps, json.loads(_note(future) or "[]"), strict=False)
        return [(s._replace(result=r),) for s, r in results if r and (s.name, _kind(r)) in kinds]

    def _replaying(self, call: str) -> Task:
        helpers = {f"codebench_{name}.py": shipped(name) for name in ("spy", "replay")}
        return with_files(self._task, helpers | {"test_hidden.py": _TEST.format(call=call)}, 3)


def _note(future: Future[Graded]) -> str | None:
    return future.result().notes.get("codebench_replay")


def _kind(text: str) -> type:
    kind = type(ast.literal_eval(text))
    return float if kind is int else kind
