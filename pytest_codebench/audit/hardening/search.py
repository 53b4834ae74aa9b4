"""Search for tests that tell a faulty program from the reference.

Grading each candidate test as a pytest item would be too slow. So a task's hidden tests are swapped
for a single test that hands them all to `inside/replay.py`, and sends its findings back as a note.
"""

import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pytest_codebench.audit.calls import Case, shipped
from pytest_codebench.audit.grades import grade_all, with_files
from pytest_codebench.audit.hardening.guesses import guess, plausible, untried_first
from pytest_codebench.audit.hardening.proposals import as_body
from pytest_codebench.audit.hardening.rows import as_row
from pytest_codebench.audit.references import Reference
from pytest_codebench.audit.tracing import trace
from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.examples import public_tests

logger = logging.getLogger(__name__)

_PROGRAMS_PER_BATCH = 25
# One replay runs hundreds of tests.
_TIME_FACTOR = 5
_REPLAYING_TEST = """\
import json
import pathlib

import codebench_replay
import codebench_spy


def test_replay(solution, record_property):
    data = json.loads(pathlib.Path(__file__).with_name("codebench.json").read_text())
    record_property("codebench_replay", json.dumps(codebench_replay.{call}))
"""


@dataclass
class _Failures:
    """How one program fared on the candidate tests, as `replay.failures` tells it."""

    # The positions of the tests that it failed.
    failed: list[int]
    # How many tests were run, from the first on.
    ran: int


class Search:
    """The candidate tests of one task, for its hardener. A test is held as its body's text."""

    def __init__(self, reference: Reference, engine: Engine) -> None:
        self._reference = reference
        self._task = reference.task
        self._program = reference.task.reference or ""
        self._engine = engine
        # An oracle's calls are valid inputs. Without one, the inputs are guesses.
        self.guessed = "oracle" not in self._task.checks
        # The tests that the reference and the known-good programs all pass, shortest first.
        self.bodies: list[str] = []
        # Where inputs are guessed: the tests that only repeat a call of the present tests.
        self.familiar: set[str] = set()
        # Where the hidden tests are cases: by test, the row that it would be.
        self.rows: dict[str, dict[str, Any]] = {}
        self._most_novel_first: list[str] = []

    def collect(self, inputs: int, seed: int, good: list[str]) -> None:
        """Find the candidate tests. `inputs` is how many to guess for a function."""
        if self.guessed:
            seen = []
            for check in ("hidden", "public"):
                if check in self._task.checks:
                    seen += trace(self._reference, check, self._engine).cases
            self.familiar = set(self._as_bodies(seen))
            cases = self._guessed_cases(seen, inputs, seed)
        else:
            cases = trace(self._reference, "oracle", self._engine).cases

        self._most_novel_first = self._as_bodies(cases)
        self.bodies = sorted(self._most_novel_first, key=lambda body: (len(body), body))
        # Under another hash seed too, or a result that depends on a set's order would be kept.
        self._keep_what_passes([self._program], hash_seed=1)
        self._keep_what_passes(good, hash_seed=0)
        logger.debug(
            "%r: %d cases make %d tests, of which every right program passes %d",
            self._task.id,
            len(cases),
            len(self._most_novel_first),
            len(self.bodies),
        )

    def untried(self, count: int) -> list[str]:
        """Tests on the inputs that are least like those of the present tests.

        A task with an oracle needs none, since the oracle tries its own inputs in every run.
        """
        if not self.guessed:
            return []
        usable = set(self.bodies) - self.familiar
        return [body for body in self._most_novel_first if body in usable][:count]

    def failed_by(self, programs: list[str], in_one_process: bool) -> list[list[str]]:
        """For each program, the tests that it fails. One process is much faster, for mutants."""
        outcomes: list[_Failures] = []
        for start in range(0, len(programs), _PROGRAMS_PER_BATCH):
            batch = programs[start : start + _PROGRAMS_PER_BATCH]
            found = self._try_together(batch) if in_one_process else None
            if found is None:
                found = self._try_apart(batch, hash_seed=0)
            outcomes += found

        # The positions come from a suspect's own process, so they may be anything.
        positions = range(len(self.bodies))
        return [[self.bodies[n] for n in each.failed if n in positions] for each in outcomes]

    def _as_bodies(self, cases: Iterable[Case]) -> list[str]:
        """The distinct tests that the cases make, in order."""
        task = self._task
        shown = "\n".join([task.spec, task.starter or "", public_tests(task)])
        bodies = []
        for case in cases:
            body = as_body(case, shown)
            if body is None:
                continue
            if "hidden" in task.case_files:
                row = as_row(case, task)
                if row is None:
                    continue
                self.rows[body] = row
            bodies.append(body)
        return list(dict.fromkeys(bodies))

    def _guessed_cases(self, seen: list[Case], inputs: int, seed: int) -> list[Case]:
        """Guess calls and get the reference's results. Those that the tests make too come last."""
        guesses = guess(self._program, seen, inputs, seed)
        guesses = [step for step in guesses if step.has_plain_arguments]
        calls = [step.call for step in guesses]
        (results,) = self._replay(
            "results(solution, data, codebench_spy.literal)", calls, [self._program]
        )
        answered = [
            step._replace(result=result)
            for step, result in zip(guesses, results or [], strict=False)
        ]
        steps = plausible(answered, seen)
        logger.debug("%r: %d of %d guesses seem valid", self._task.id, len(steps), len(guesses))

        seen_calls = {step.call for case in seen for step in case}
        repeated = [step for step in steps if step.call in seen_calls]
        return [(step,) for step in untried_first(steps, seen, seed) + repeated]

    def _keep_what_passes(self, programs: list[str], hash_seed: int) -> None:
        """Drop each test that one of the programs fails, or does not get to."""
        dropped: set[int] = set()
        for outcome in self._try_apart(programs, hash_seed):
            dropped.update(outcome.failed)
            dropped.update(range(outcome.ran, len(self.bodies)))
        self.bodies = [body for n, body in enumerate(self.bodies) if n not in dropped]

    def _try_apart(self, programs: list[str], hash_seed: int) -> list[_Failures]:
        outcomes = []
        for note in self._replay("failures(solution, data)", self.bodies, programs, hash_seed):
            if note is None:
                outcomes.append(_Failures(failed=[], ran=0))
            else:
                outcomes.append(_Failures(**note))
        return outcomes

    def _try_together(self, programs: list[str]) -> list[_Failures] | None:
        """None if one of the programs ends the process."""
        (note,) = self._replay("failures_of_each(*data)", [programs, self.bodies], [self._program])
        if note is None:
            logger.debug("%r: %d programs cannot share a process", self._task.id, len(programs))
            return None
        return [_Failures(**each) for each in note]

    def _replay(
        self, call: str, data: object, programs: list[str], hash_seed: int = 0
    ) -> list[Any]:
        """Make a call of `replay.py` in the sandbox, once with each program as `solution`.

        `call` is source text, which may use `data`. Gives each call's result, or None for one that
        did not return.
        """
        files = {
            "codebench_spy.py": shipped("spy"),
            "codebench_replay.py": shipped("replay"),
            "test_hidden.py": _REPLAYING_TEST.format(call=call),
            "codebench.json": json.dumps(data),
        }
        task = with_files(self._task, files, _TIME_FACTOR)
        jobs = [Job(task, code, hash_seed=hash_seed, calibrate=False) for code in programs]
        notes = [graded.notes.get("codebench_replay") for graded in grade_all(jobs, self._engine)]
        return [json.loads(note) if note else None for note in notes]
