"""Solutions that know nothing, which the hidden tests must fail."""

from collections import Counter

from pytest_codebench.answers.patch.writing import make_patch
from pytest_codebench.audit.inside.spy import key
from pytest_codebench.audit.sources import Sources
from pytest_codebench.audit.tracing import Case, shipped
from pytest_codebench.suite.task import Task

Table = dict[str, tuple[str | None, str | None]]


def trivial_answers(
    task: Task, sources: Sources, hidden: list[Case], public: list[Case]
) -> dict[str, str]:
    """By what each one does. They keep the reference's names, signatures and constants."""
    if sources.before is not None:
        return {"changes nothing": make_patch({}, {"UNCHANGED.txt": "Nothing else changed.\n"})}
    answers = {"is empty": "pass\n"}
    if task.starter is not None:
        answers["is the starter"] = task.starter
    # A reference of constants and fields alone would be its own imitation.
    if hidden or "def " in (task.reference or ""):
        answers["does nothing"] = _imitation(task, {})
        answers["returns its first argument"] = _imitation(task, {}, echo=True)
    if hidden:
        answers["returns a constant"] = _imitation(task, _commonest(hidden))
    if public:
        answers["knows only the public examples"] = _imitation(task, _examples(public))
    return answers


def _imitation(task: Task, table: Table, echo: bool = False) -> str:
    arguments = f"globals(), {task.reference!r}, {table!r}, {echo}"
    return f"_spy = {{}}\nexec({shipped('spy')!r}, _spy)\n_spy['imitate']({arguments})\n"


def _commonest(cases: list[Case]) -> Table:
    """The best constant for each function is the one that the tests expect most."""
    counts = Counter((step.name, step.result, step.error) for case in cases for step in case)
    return {name: (result, error) for (name, result, error), _ in reversed(counts.most_common())}


def _examples(cases: list[Case]) -> Table:
    table = {}
    for case in cases:
        steps = [list(step) for step in case]
        for end, step in enumerate(case, 1):
            if step.args is not None and step.kwargs is not None:
                table[key(steps[max(0, end - 30) : end])] = (step.result, step.error)
    return table
