"""Turn the faulty programs that pass a task's hidden tests into more hidden tests.

A *suspect* is a program that passes the hidden tests and may be wrong: a surviving mutant, one of
the task's wrong solutions, an attempt that failed the oracle, or a model's try at a sly mistake.
"""

import logging
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codebench.answers.extraction.reply import extract
from pytest_codebench.answers.patch.writing import make_patch
from pytest_codebench.audit.grades import (
    Progress,
    first_failure,
    for_each_task,
    grade_answers,
    hurried,
    scored,
    with_files,
)
from pytest_codebench.audit.hardening.omissions import OMISSIONS
from pytest_codebench.audit.hardening.proposals import Proposal, compares_floats, with_proposals
from pytest_codebench.audit.hardening.search import Search
from pytest_codebench.audit.mutants import MUTMUT
from pytest_codebench.audit.mutation import all_mutants, grade_mutants, waiver_reason
from pytest_codebench.audit.records import Options
from pytest_codebench.audit.references import Reference, reference_of
from pytest_codebench.errors import CodebenchError, Unscored
from pytest_codebench.grading.jobs import Job, Settings
from pytest_codebench.models.agents.masking import MASKED
from pytest_codebench.models.stored import read_folder
from pytest_codebench.records import Message, Report
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

_ASK_FOR_A_FAULT = """\
I am checking whether the tests of a programming task are strong enough. Write a solution that \
passes every test below and yet breaks the specification on some valid input, by a mistake that a \
real programmer might make. Reply with the whole program in one code block.

{spec}

The tests:

```python
{tests}
```"""
_IT_FAILED = "That program does not pass the tests: {why}\n\nTry another mistake."
_NO_FAULT_FOUND = (
    "I found no input on which that program is wrong. Try a mistake that shows more often."
)
_IT_WAS_CAUGHT = "Good. I added this test:\n\n```python\n{tests}\n```\n\nNow try another mistake."

Ask = Callable[[list[Message]], str]


@dataclass
class Plan:
    """How to harden a suite, and the programs that are known for its tasks."""

    options: Options = field(default_factory=Options)
    # How many inputs to guess for a function.
    inputs: int = 600
    # How many tests to keep for one suspect.
    per_fault: int = 3
    # How many tests of untried inputs to add to a task with no oracle.
    extra: int = 10
    # A model to ask for faulty programs, and how often for each task.
    ask: Ask | None = None
    rounds: int = 3
    # By task id: programs known to be right; and, by name, those known to be wrong.
    good: dict[str, list[str]] = field(default_factory=dict)
    faulty: dict[str, dict[str, str]] = field(default_factory=dict)

    def add_good_folder(self, folder: Path, tasks: list[Task]) -> None:
        for task_id, samples in read_folder(folder, tasks).items():
            self.good.setdefault(task_id, []).extend(sample.text for sample in samples)

    def add_run(self, run: Report) -> None:
        """Sort the attempts that passed the hidden tests by what the oracle said of them."""
        for attempt in run.attempts:
            # Code in which a secret was masked is not the code that was graded.
            if attempt.outcome != "passed" or not attempt.code or MASKED in attempt.flags:
                continue
            oracle = attempt.checks.get("oracle")
            if oracle is False:
                name = f"{attempt.model}[{attempt.sample}]"
                self.faulty.setdefault(attempt.task, {})[name] = attempt.code
            elif oracle and False not in attempt.checks.values():
                self.good.setdefault(attempt.task, []).append(attempt.code)


@dataclass
class Hardened:
    """What is proposed for one task."""

    task: Task
    proposals: list[Proposal] = field(default_factory=list)
    # The number of suspects, or None if none was looked for, and how many fail the proposals.
    suspects: int | None = None
    caught: int = 0
    # The new text of the file of hidden tests; None if nothing is proposed.
    tests: str | None = None
    # Why nothing is proposed, where something stood in the way.
    note: str = ""


def harden_suite(
    tasks: Sequence[Task],
    plan: Plan,
    *,
    workers: int,
    private: Sequence[str | Path | None],
    progress: Progress,
) -> list[Hardened]:
    """Propose tests for each task, and change none. The sandbox hides the paths in `private`."""
    settings = Settings(seed=plan.options.seed)
    logger.info("hardening %d tasks on %d workers", len(tasks), workers)
    with Engine(settings, workers=workers, tasks=tasks, private=private) as engine:
        return for_each_task(lambda task: _harden(task, plan, engine), tasks, workers, progress)


def _harden(task: Task, plan: Plan, engine: Engine) -> Hardened:
    reference = reference_of(task)
    if reference.why_not_hardened:
        result = Hardened(task, note=reference.why_not_hardened)
    else:
        try:
            result = _Hardener(reference, plan, engine).run()
        except Unscored as error:
            result = Hardened(task, note=str(error))

    if result.note:
        logger.debug("%r: nothing is proposed: %r", task.id, result.note)
    return result


class _Hardener:
    """Builds up the proposals for one task, in a thread of the controller."""

    def __init__(self, reference: Reference, plan: Plan, engine: Engine) -> None:
        self._reference = reference
        self._task = reference.task
        self._plan = plan
        self._engine = engine
        # Proposals by their bodies, and suspects by their names.
        self._proposals: dict[str, Proposal] = {}
        self._suspects: dict[str, str] = {}
        self._may_compare_floats = True

    def run(self) -> Hardened:
        task, plan = self._task, self._plan
        reference = {"reference": task.reference or ""}
        if not self._passing(task, reference):
            return Hardened(task, note="the reference fails the hidden tests")

        # A program that fails the present tests cannot vouch for new ones.
        offered = {str(number): code for number, code in enumerate(plan.good.get(task.id, ()))}
        good = self._passing(task, offered)
        logger.debug("%r: %d of %d good programs pass", task.id, len(good), len(offered))

        search = Search(self._reference, self._engine)
        search.collect(plan.inputs, plan.options.seed, good=list(good.values()))
        if not search.bodies and "hidden" in task.case_files:
            note = "no input was found that makes a row; a float result needs a `tolerance`"
            return Hardened(task, note=note)
        if not search.bodies:
            note = "no call was found that takes and returns only literals (a path is none)"
            return Hardened(task, note=note)

        known_wrong = self._passing(task, task.wrong | plan.faulty.get(task.id, {}))
        self._catch(known_wrong, search)
        self._catch(self._surviving_mutants(), search, in_one_process=True)
        self._add_untried(search)
        if plan.ask:
            self._catch_a_models_programs(plan.ask, search)
        return self._verified(good | reference)

    def _surviving_mutants(self) -> dict[str, str]:
        """By id, the source of each mutant that passes the hidden tests and has no waiver."""
        mutants = all_mutants(self._reference, MUTMUT + OMISSIONS)
        graded = grade_mutants(
            self._reference,
            [mutant for mutant in mutants if waiver_reason(self._task, mutant) is None],
            checks=["hidden"],
            options=self._plan.options,
            engine=self._engine,
        )
        return {each.mutant.id: each.source for each in graded if each.survived}

    def _catch(
        self, suspects: dict[str, str], search: Search, in_one_process: bool = False
    ) -> list[str]:
        """Propose tests that the suspects fail, and give the bodies of those that are new."""
        self._suspects |= suspects
        found = search.failed_by(list(suspects.values()), in_one_process)
        self._check_float_tolerance(found, search)
        failed_by = {
            name: [body for body in bodies if self._may_propose(body)]
            for name, bodies in zip(suspects, found, strict=True)
        }

        # The suspect that fails the fewest tests goes first, since its tests may catch others too.
        new = []
        for bodies in sorted(failed_by.values(), key=len):
            for body in self._choose(bodies):
                self._proposals[body] = Proposal(body, search.guessed, row=search.rows.get(body))
                new.append(body)

        for name, bodies in failed_by.items():
            for body in self._proposals.keys() & bodies:
                self._proposals[body].catches.append(name)
        logger.debug("%r: %d new tests for %d suspects", self._task.id, len(new), len(suspects))
        return new

    def _check_float_tolerance(self, found: list[list[str]], search: Search) -> None:
        """Stop proposing comparisons of floats if the present tests' are looser than ours.

        That shows when a suspect, which passes those tests, fails ours on one of their own calls.
        The tolerance is the task's to set.
        """
        for bodies in found:
            if any(map(compares_floats, search.familiar.intersection(bodies))):
                self._may_compare_floats = False

    def _may_propose(self, body: str) -> bool:
        return self._may_compare_floats or not compares_floats(body)

    def _choose(self, bodies: list[str]) -> list[str]:
        """Of the tests that a suspect fails, enough new ones that `per_fault` are proposed."""
        fresh = [body for body in bodies if body not in self._proposals]
        already_proposed = len(bodies) - len(fresh)
        wanted = self._plan.per_fault - already_proposed
        if wanted <= 0:
            return []
        # They come shortest first. Spread over the sizes, since the shortest are much alike.
        stride = max(1, len(fresh) // wanted)
        return fresh[::stride][:wanted]

    def _add_untried(self, search: Search) -> None:
        """Another program makes other mistakes than the mutants, so try new kinds of input too."""
        before = len(self._proposals)
        for body in search.untried(self._plan.extra):
            if self._may_propose(body):
                proposal = Proposal(body, guessed=True, row=search.rows.get(body))
                self._proposals.setdefault(body, proposal)
        logger.debug("%r: %d tests of untried inputs", self._task.id, len(self._proposals) - before)

    def _catch_a_models_programs(self, ask: Ask, search: Search) -> None:
        """Ask for a faulty program that passes the tests so far, catch it, and ask again."""
        task = self._task
        spec = task.spec
        if task.starter:
            spec += f"\n```python\n{task.starter}\n```"
        request = _ASK_FOR_A_FAULT.format(spec=spec, tests=self._hardened_tests())
        conversation = [Message("user", request)]

        for number in range(1, self._plan.rounds + 1):
            reply = ask(list(conversation))
            code = extract(task, reply).code or ""
            attempt = scored(self._engine.submit(Job(self._hardened_task(), code)).result())
            logger.debug("%r: the model's program of round %d %s", task.id, number, attempt.outcome)

            if attempt.outcome == "passed":
                new = self._catch({f"the program of round {number}": code}, search)
                feedback = _IT_WAS_CAUGHT.format(tests="\n".join(new)) if new else _NO_FAULT_FOUND
            else:
                feedback = _IT_FAILED.format(why=first_failure(attempt, "hidden"))
            conversation += [Message("assistant", reply), Message("user", feedback)]

    def _verified(self, right: dict[str, str]) -> Hardened:
        """Grade the new test file as a run would, since the search ran in one unguarded process."""
        result = Hardened(self._task, suspects=len(self._suspects))
        if not self._proposals:
            logger.debug("%r: no test fails any of %d suspects", self._task.id, result.suspects)
            return result

        hardened = self._hardened_task()
        if len(self._passing(hardened, right)) < len(right):
            result.note = "a right solution fails the proposals when graded, so none is kept"
            return result

        proposals = self._proposals.values()
        targets = {name: self._suspects[name] for each in proposals for name in each.catches}
        escaped = self._passing(hurried(hardened, self._plan.options.mutant_seconds), targets)
        result.caught = len(targets) - len(escaped)
        self._drop_rows_that_catch_only(escaped)
        if self._proposals:
            result.proposals = list(self._proposals.values())
            result.tests = self._hardened_tests()
        logger.debug(
            "%r: %d proposals catch %d of %d suspects",
            self._task.id,
            len(result.proposals),
            result.caught,
            result.suspects,
        )
        return result

    def _drop_rows_that_catch_only(self, escaped: Collection[str]) -> None:
        """The search compares with `==`, and a checker or a tolerance may accept more than that."""
        for body, proposal in list(self._proposals.items()):
            if proposal.row is None or not proposal.catches:
                continue
            proposal.catches = [name for name in proposal.catches if name not in escaped]
            if not proposal.catches:
                del self._proposals[body]

    def _hardened_tests(self) -> str:
        return with_proposals(_hidden_tests(self._task), list(self._proposals.values()))

    def _hardened_task(self) -> Task:
        return with_files(self._task, {self._task.file_of("hidden"): self._hardened_tests()})

    def _passing(self, task: Task, programs: dict[str, str]) -> dict[str, str]:
        """Those of the named programs that pass the task's hidden tests."""
        grades = grade_answers(task, programs, self._engine)
        return {
            name: code
            for name, code in programs.items()
            if grades[name].attempt.outcome == "passed"
        }


def _hidden_tests(task: Task) -> str:
    """The file's text with its own line ends, which a patch must match."""
    name = task.file_of("hidden")
    case_file = task.case_files.get("hidden")
    content = task.files[name] if case_file is None else case_file.read()
    try:
        return content.decode()
    except UnicodeError:
        raise CodebenchError(f"{task.folder}/{name}: not UTF-8; save it as UTF-8") from None


def as_patch(results: Sequence[Hardened]) -> tuple[str, Path]:
    """One patch for results that all have proposals, and the folder in which to apply it."""
    root = _patch_root([result.task for result in results])
    old, new = {}, {}
    for result in results:
        path = Path(result.task.folder, result.task.file_of("hidden"))
        name = path.resolve().relative_to(root).as_posix()
        old[name] = _hidden_tests(result.task)
        new[name] = result.tests or ""
    return make_patch(old, new), root


def _patch_root(tasks: list[Task]) -> Path:
    """The top of the tasks' checkout; else the working folder; else the tasks' common folder."""
    common = Path(os.path.commonpath([os.path.realpath(task.folder) for task in tasks]))
    # Inside a checkout, `git apply` reads paths from its top and skips the others in silence.
    for folder in (common, *common.parents):
        if (folder / ".git").exists():
            return folder
    here = Path.cwd()
    return here if common.is_relative_to(here) else common
