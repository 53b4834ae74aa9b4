"""Grade a task's mutants, and count what each check kills."""

import random
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import unified_diff
from fnmatch import fnmatchcase

from libcst import ParserSyntaxError
from msgspec.structs import replace

from pytest_codebench.audit.grades import catchers, scored
from pytest_codebench.audit.mutants import MUTMUT, Mutant, Operator, compiles, mutants
from pytest_codebench.audit.records import Mutation, Options, Score, Survivor
from pytest_codebench.audit.sources import Sources
from pytest_codebench.errors import CodebenchError
from pytest_codebench.grading.jobs import Job
from pytest_codebench.records import Attempt
from pytest_codebench.run.pool import Pool
from pytest_codebench.suite.task import Task


@dataclass
class Trial:
    mutant: Mutant
    source: str
    attempt: Attempt


def all_mutants(sources: Sources, operators: tuple[Operator, ...] = MUTMUT) -> list[Mutant]:
    found = []
    for path, source in sources.files.items():
        try:
            found += mutants(path, source, sources.added.get(path), operators)
        except (ParserSyntaxError, RecursionError) as error:
            raise CodebenchError(f"{path} cannot be mutated: {error}") from None
    return found


def try_mutants(
    task: Task,
    sources: Sources,
    candidates: list[Mutant],
    checks: Collection[str],
    options: Options,
    pool: Pool,
) -> list[Trial]:
    hurried = hurry(task, options.mutant_seconds)
    running = []
    for mutant, source in _sample(candidates, sources, options):
        job = Job(hurried, sources.answer(mutant.path, source), tuple(checks), fail_fast=True)
        running.append((mutant, source, pool.submit(job)))
    trials = [Trial(mutant, source, scored(job.result())) for mutant, source, job in running]
    return sorted(trials, key=lambda trial: (trial.mutant.path, trial.mutant.line))


def hurry(task: Task, seconds: float) -> Task:
    """Endless loops would take most of an audit. Limits still rise to ten times the reference's."""
    limits = task.config.limits
    limits = replace(
        limits,
        cpu_seconds=min(limits.cpu_seconds, seconds),
        idle_seconds=min(limits.idle_seconds, 4 * seconds),
    )
    return replace(task, config=replace(task.config, limits=limits))


def _sample(
    found: list[Mutant], sources: Sources, options: Options
) -> Iterator[tuple[Mutant, str]]:
    # Drawn by id, so that an edit to one line leaves the rest of the sample alone.
    order = sorted(found, key=lambda mutant: random.Random(f"{options.seed} {mutant.id}").random())
    taken = 0
    for mutant in order:
        if taken == options.mutants:
            return
        source = mutant.source()
        if source != sources.files[mutant.path] and compiles(source):
            taken += 1
            yield mutant, source


def tally(task: Task, sources: Sources, trials: list[Trial], public: bool) -> Mutation:
    result = Mutation(public=Score() if public else None)
    for trial in trials:
        caught = catchers(trial.attempt)
        hidden = trial.attempt.outcome != "passed"
        any_check = hidden or bool({"oracle", "security"} & set(caught))
        # A mutant that some check kills is not equivalent, whatever a waiver says.
        reason = None if caught else waiver(task, trial.mutant)
        operator = result.operators.setdefault(trial.mutant.operator, Score())
        kills = [(result.hidden, hidden), (operator, hidden), (result.all, any_check)]
        for score, killed in [*kills, (result.public, "public" in caught)]:
            if score is not None:
                add(score, Score(int(killed), 1, int(reason is not None)))
        result.timeouts += trial.attempt.reason == "timeout"
        if not hidden:
            result.survivors.append(Survivor(trial.mutant.id, diff(sources, trial), caught, reason))
    return result


def add(total: Score, part: Score) -> None:
    total.killed += part.killed
    total.total += part.total
    total.waived += part.waived


def stale_waivers(task: Task, found: Iterable[Mutant]) -> list[str]:
    names = [mutant.id for mutant in found]
    patterns = [waiver.mutant for waiver in task.config.waivers]
    return [p for p in patterns if not any(fnmatchcase(name, p) for name in names)]


def diff(sources: Sources, trial: Trial) -> str:
    path = trial.mutant.path
    old, new = sources.files[path].split("\n"), trial.source.split("\n")
    return "\n".join(unified_diff(old, new, path, trial.mutant.id, n=1, lineterm=""))


def waiver(task: Task, mutant: Mutant) -> str | None:
    return next((w.reason for w in task.config.waivers if fnmatchcase(mutant.id, w.mutant)), None)
