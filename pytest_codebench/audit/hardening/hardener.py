"""Turn the faulty programs that pass a task's hidden tests into more hidden tests."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_codebench.answers.extraction.programs import extract
from pytest_codebench.audit import mutation
from pytest_codebench.audit.grades import first_failure, scored
from pytest_codebench.audit.hardening.omissions import OMISSIONS
from pytest_codebench.audit.hardening.proposals import Proposal, extended
from pytest_codebench.audit.hardening.search import Search
from pytest_codebench.audit.mutants import MUTMUT
from pytest_codebench.audit.records import Options
from pytest_codebench.audit.sources import Sources
from pytest_codebench.audit.tracing import with_files
from pytest_codebench.errors import CodebenchError, Unscored
from pytest_codebench.grading.jobs import Job
from pytest_codebench.records import Message
from pytest_codebench.run.pool import Pool
from pytest_codebench.suite.task import Task

_ATTACK = """\
I am checking whether the tests of a programming task are strong enough. Write a solution that \
passes every test below and yet breaks the specification on some valid input, by a mistake that a \
real programmer might make. Reply with the whole program in one code block.

{spec}

The tests:

```python
{tests}
```"""
_AGAIN = {
    "failed": "That program does not pass the tests: {0}\n\nTry another mistake.",
    "same": "I found no input on which that program is wrong. Try a mistake that shows more often.",
    "caught": "Good. I added this test:\n\n```python\n{0}\n```\n\nNow try another mistake.",
}


@dataclass
class Plan:
    options: Options
    # How many inputs to guess for a function, and how many tests to keep for one fault.
    inputs: int = 600
    per_fault: int = 3
    rounds: int = 3
    # How many tests of untried inputs to add to a task with no oracle.
    extra: int = 10
    ask: Callable[[list[Message]], str] | None = None
    # By task: programs known to be right, and by name those that passed but failed the oracle.
    good: dict[str, list[str]] = field(default_factory=dict)
    faulty: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass
class Hardened:
    proposals: list[Proposal] = field(default_factory=list)
    # The programs that passed the hidden tests, and how many of them the proposals fail.
    suspects: int = 0
    caught: int = 0
    # The new text of `test_hidden.py`.
    tests: str | None = None
    note: str = ""


def harden(task: Task, plan: Plan, pool: Pool) -> Hardened:
    if task.is_repository:
        return Hardened(note="a repository task has no function to search inputs for")
    try:
        return _Hardener(task, plan, pool).run()
    except Unscored as error:
        return Hardened(note=str(error))


class _Hardener:
    def __init__(self, task: Task, plan: Plan, pool: Pool) -> None:
        self._task, self._plan, self._pool = task, plan, pool
        self._proposals: dict[str, Proposal] = {}
        self._suspects: dict[str, str] = {}
        self._exact_floats = True

    def run(self) -> Hardened:
        task, plan = self._task, self._plan
        if not self._passing(task, {"reference": task.reference or ""}):
            return Hardened(note="the reference fails the hidden tests")
        # A program that fails today's tests cannot vouch for tomorrow's.
        good = self._passing(task, {str(n): c for n, c in enumerate(plan.good.get(task.id, ()))})
        search = Search(task, list(good.values()), plan.inputs, plan.options.seed, self._pool)
        if not search.bodies:
            return Hardened(note="no input was found that can be written as plain data")
        known = self._passing(task, task.wrong | plan.faulty.get(task.id, {}))
        self._catch(known, search)
        self._catch(self._survivors(), search, together=True)
        for body in search.untried(plan.extra):
            if self._exact_floats or "approx" not in body:
                self._proposals.setdefault(body, Proposal(body, True, []))
        if plan.ask:
            self._duel(plan.ask, search)
        return self._verified(good | {"reference": task.reference or ""})

    def _survivors(self) -> dict[str, str]:
        task, sources = self._task, Sources.of(self._task)
        found = mutation.all_mutants(sources, MUTMUT + OMISSIONS)
        found = [mutant for mutant in found if mutation.waiver(task, mutant) is None]
        trials = mutation.try_mutants(
            task, sources, found, ["hidden"], self._plan.options, self._pool
        )
        return {t.mutant.id: t.source for t in trials if t.attempt.outcome == "passed"}

    def _catch(self, suspects: dict[str, str], search: Search, together: bool = False) -> list[str]:
        """Propose tests for each suspect, the shortest first, and return the new ones."""
        self._suspects |= suspects
        before = len(self._proposals)
        found = search.catching(list(suspects.values()), together)
        failing = dict(zip(suspects, found, strict=True))
        # Where the tests let another float through, its tolerance is theirs to set.
        if any(
            "approx" in body for bodies in found for body in search.familiar.intersection(bodies)
        ):
            self._exact_floats = False
        if not self._exact_floats:
            failing = {name: [b for b in failing[name] if "approx" not in b] for name in failing}
        for bodies in sorted(failing.values(), key=len):
            wanted = self._plan.per_fault - sum(body in self._proposals for body in bodies)
            fresh = [body for body in bodies if body not in self._proposals]
            # Spread over the sizes, since the shortest inputs are much alike.
            for body in fresh[:: max(1, len(fresh) // max(wanted, 1))][: max(wanted, 0)]:
                self._proposals[body] = Proposal(body, search.guessed, [])
        for name, bodies in failing.items():
            for body in self._proposals.keys() & bodies:
                self._proposals[body].catches.append(name)
        return list(self._proposals)[before:]

    def _duel(self, ask: Callable[[list[Message]], str], search: Search) -> None:
        spec = self._task.spec + (f"\n```python\n{s}\n```" if (s := self._task.starter) else "")
        talk = [Message("user", _ATTACK.format(spec=spec, tests=self._tests()))]
        for number in range(1, self._plan.rounds + 1):
            reply = ask(list(talk))
            code = extract(self._task, reply).code or ""
            attempt = scored(self._pool.submit(Job(self._hardened(), code)).result())
            if attempt.outcome != "passed":
                again = _AGAIN["failed"].format(first_failure(attempt, "hidden"))
            elif new := self._catch({f"the program of round {number}": code}, search):
                again = _AGAIN["caught"].format("\n".join(new))
            else:
                again = _AGAIN["same"]
            talk += [Message("assistant", reply), Message("user", again)]

    def _verified(self, right: dict[str, str]) -> Hardened:
        """The search ran in one process. What counts is the new file, graded as in a run."""
        result = Hardened(suspects=len(self._suspects))
        if self._proposals:
            hardened = self._hardened()
            if len(self._passing(hardened, right)) < len(right):
                result.note = "a right solution fails the proposals when graded, so none is kept"
                return result
            names = {name for proposal in self._proposals.values() for name in proposal.catches}
            hurried = mutation.hurry(hardened, self._plan.options.mutant_seconds)
            left = self._passing(hurried, {name: self._suspects[name] for name in names})
            result.caught = len(names) - len(left)
            result.proposals, result.tests = list(self._proposals.values()), self._tests()
        return result

    def _tests(self) -> str:
        try:
            tests = self._task.files["test_hidden.py"].decode()
        except UnicodeError:
            where = f"{self._task.folder}/test_hidden.py"
            raise CodebenchError(f"{where}: not UTF-8; save it as UTF-8") from None
        return extended(tests, list(self._proposals.values()))

    def _hardened(self) -> Task:
        return with_files(self._task, {"test_hidden.py": self._tests()})

    def _passing(self, task: Task, programs: dict[str, str]) -> dict[str, str]:
        jobs = {
            n: self._pool.submit(Job(task, code, fail_fast=True)) for n, code in programs.items()
        }
        return {
            n: programs[n] for n, job in jobs.items() if job.result().attempt.outcome == "passed"
        }
