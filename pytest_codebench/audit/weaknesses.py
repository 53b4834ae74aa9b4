"""What makes a task weak without making it wrong, and which of a suite's tasks are the weakest."""

from collections.abc import Iterator

from pytest_codebench.audit.records import Audit, Mutation, TaskAudit, Weakness
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten

_PLACES_CHARACTERS = 120


def weaknesses_of(task: Task, result: TaskAudit) -> Iterator[Weakness]:
    """Those that follow from a task's figures. Its reference must have passed the hidden tests."""
    hidden = task.file_of("hidden")
    if task.reference is None:
        message = "it has no reference, so nothing shows that its cases can be passed"
        yield Weakness("no_reference", message, "Add a reference.py.")

    if result.mutation is not None:
        yield from _survivors(result.mutation, hidden)
    if result.coverage is not None and result.coverage.missing:
        places = shorten(", ".join(result.coverage.missing), _PLACES_CHARACTERS)
        next_step = f"Add a test to {hidden} that gets there, or remove the code."
        yield Weakness("unreached", f"no hidden test reaches {places}", next_step)

    is_exploited = any("security" in checks for checks in result.wrong.values())
    if "security" in task.checks and not is_exploited:
        yield Weakness(
            "unproven_exploits",
            "the exploits catch no solution in wrong/, so no run shows that they can fail",
            "Add an insecure solution to wrong/ that passes the hidden tests.",
        )
    elif not task.wrong:
        yield Weakness(
            "no_wrong_solution",
            "it has no wrong solution, so nothing shows that its tests catch a likely mistake",
            "Add a plausible but faulty solution to wrong/.",
        )


def _survivors(mutation: Mutation, hidden_file: str) -> Iterator[Weakness]:
    """An insecure program should pass the hidden tests, so those that an exploit kills are fine."""
    faults = []
    for survivor in mutation.survivors:
        if survivor.waived is None and "security" not in survivor.killed_by:
            faults.append(survivor)
    if not faults:
        return

    next_step = f"Add a test to {hidden_file} for each"
    # A mutant that another check kills is wrong, and cannot be waived.
    if not all(survivor.killed_by for survivor in faults):
        next_step += ", or waive in task.toml those that the spec allows"
    total = mutation.hidden.total - mutation.hidden.waived
    message = f"{len(faults)} of {total} mutants pass the hidden tests"
    if any("security" in survivor.killed_by for survivor in mutation.survivors):
        message += " and fall to no exploit"
    yield Weakness("survivors", message, f"{next_step}. --survivors prints them.")


def weakest_first(audit: Audit) -> list[str]:
    """The ids of the tasks that have a problem or a weakness, from the weakest on."""

    def strength(task_id: str) -> tuple[float, ...]:
        task = audit.tasks[task_id]
        killed = task.mutation.hidden.after_waivers if task.mutation else None
        covered = task.coverage.share if task.coverage else None
        # A twin is the least of problems: the task still measures what it says.
        own_problems = sum(problem.kind != "similar" for problem in task.problems)
        return (
            -own_problems,
            not task.problems,
            1.0 if killed is None else killed,
            1.0 if covered is None else covered,
            -len(task.weaknesses),
        )

    flawed = [name for name, task in audit.tasks.items() if task.problems or task.weaknesses]
    return sorted(flawed, key=strength)
