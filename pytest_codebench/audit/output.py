"""Show an audit as terminal lines, JSON or a page, and know the commands' output files."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path

import jinja2
import msgspec

from pytest_codebench.audit.records import Audit, Coverage, Mutation, Score, TaskAudit
from pytest_codebench.errors import CodebenchError
from pytest_codebench.json_text import encode
from pytest_codebench.records import Record
from pytest_codebench.report import outputs
from pytest_codebench.report.outputs import Kind
from pytest_codebench.report.terminal import one_line
from pytest_codebench.text import printable

_HEADER = ["task", "problems", "coverage", "mutants", "public", "hidden", "all", "isolation"]
# How many tasks are marked as the weakest.
_WEAKEST_MARKED = 5

# By suffix, what each command writes, and the start by which an earlier output is known. A command
# overwrites no other file.
AUDITS = {
    ".json": Kind("an audit's JSON report", rb'\{\s*"format": ?\d+,\s*"python":'),
    ".html": Kind("an audit's HTML report", rb"<!doctype html>.*<title>Suite audit</title>"),
}
PROBES = {".json": Kind("a probe's report", rb'\{\s*"format": ?\d+,\s*"model":')}
_PROPOSAL_PATCH = Kind(
    "a patch from `codebench harden`",
    rb'diff --git [^\n]*/(?:test_hidden\.py|cases_hidden\.jsonl)"?\r?\n--- "?a/',
)
PROPOSALS = {".patch": _PROPOSAL_PATCH, ".diff": _PROPOSAL_PATCH}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}%"


def _score(score: Score | None) -> str:
    """The raw score, then in brackets the score without the waived mutants."""
    if score is None:
        return "-"
    if score.waived:
        return f"{percent(score.raw)} ({percent(score.after_waivers)})"
    return percent(score.raw)


def _rows(audit: Audit) -> list[list[str]]:
    """The table under `_HEADER`: one row for each task, then the sums."""
    rows = []
    for name, task in audit.tasks.items():
        figures = _figures(len(task.problems), task.coverage, task.mutation)
        rows.append([name, *figures, task.isolation or "-"])
    problems = sum(len(task.problems) for task in audit.tasks.values())
    rows.append(["whole suite", *_figures(problems, audit.coverage, audit.mutation), ""])
    return rows


def _figures(problems: int, coverage: Coverage | None, mutation: Mutation | None) -> list[str]:
    if mutation is None:
        return [str(problems), "-", "-", "-", "-", "-"]
    graded = mutation.hidden.total
    is_sample = graded < mutation.generated
    return [
        str(problems),
        percent(coverage.share if coverage else None),
        f"{graded} of {mutation.generated}" if is_sample else str(graded),
        _score(mutation.public),
        _score(mutation.hidden),
        _score(mutation.all),
    ]


def columns(table: list[list[str]]) -> list[str]:
    """A table as lines of aligned columns. Unlike a run's summary, it keeps every row."""
    rows = [list(map(one_line, row)) for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        padded = [text.ljust(width) for text, width in zip(row, widths, strict=True)]
        lines.append("  ".join(padded).rstrip())
    return lines


def terminal(audit: Audit, with_survivors: bool) -> Iterator[str]:
    """The lines that `codebench audit` prints. The problems come last, where they are seen."""
    if with_survivors:
        yield from _survivors(audit)

    yield from columns([_HEADER, *_rows(audit)])
    yield ""
    yield "coverage: the share of the reference's statements and branches that hidden tests reach."
    yield "mutants: copies of the reference with one small change, which the tests should fail."
    yield "public, hidden, all: mutants killed; `all` is hidden with oracle and exploits."
    without_reference = sum(task.mutation is None for task in audit.tasks.values())
    if without_reference:
        yield (
            f"{without_reference} task(s) have no reference: they get no coverage and no mutants, "
            "and nothing shows that their cases can be passed."
        )
    if audit.mutation.hidden.waived:
        yield "In brackets: without the waived mutants."
    if not with_survivors and any(task.survivors for task in audit.tasks.values()):
        yield "--survivors shows the mutants that pass the hidden tests."

    for part in _wrong_solutions, _remarks, _weakest, _problems:
        if lines := list(part(audit)):
            yield ""
            yield from lines


def _wrong_solutions(audit: Audit) -> Iterator[str]:
    """For an audit of one task, the checks that catch each wrong solution."""
    if len(audit.tasks) != 1:
        return
    (task,) = audit.tasks.values()
    for name, checks in task.wrong.items():
        if checks:
            yield one_line(f"{name} is caught by {', '.join(checks)}")


def _remarks(audit: Audit) -> Iterator[str]:
    for name, task in audit.tasks.items():
        for check, why in task.shared.items():
            yield one_line(f"{name}: shared in `{check}`: {why}")
        for note in task.notes:
            yield one_line(f"{name}: note: {note}")


def _weakest(audit: Audit) -> Iterator[str]:
    """The weakest tasks, each with why it is among them, and with its weaknesses."""
    if not audit.weakest:
        return
    yield "Weakest tasks, from the weakest on:"
    for rank, name in enumerate(audit.weakest[:_WEAKEST_MARKED], start=1):
        task = audit.tasks[name]
        yield f"{rank}. {one_line(name)}: {_why_weak(task)}"
        for weakness in task.weaknesses:
            yield f"   - {one_line(weakness.message)}"
            yield f"     Next: {one_line(weakness.next_step)}"
    others = len(audit.weakest) - _WEAKEST_MARKED
    if others > 0:
        yield f"--report=audit.html also shows the {others} more with a problem or a weakness."


def _why_weak(task: TaskAudit) -> str:
    """The figures that give a task its rank, in the order in which they count."""
    reasons = []
    if task.problems:
        kinds = ", ".join(dict.fromkeys(problem.kind for problem in task.problems))
        reasons.append(f"{_counted(len(task.problems), 'problem', 'problems')} ({kinds})")
    killed = task.mutation.hidden.after_waivers if task.mutation else None
    if killed is not None and killed < 1:
        reasons.append(f"the hidden tests kill {percent(killed)} of its mutants")
    if task.coverage and task.coverage.missing:
        reasons.append(f"coverage is {percent(task.coverage.share)}")
    if task.weaknesses:
        reasons.append(_counted(len(task.weaknesses), "weakness", "weaknesses"))
    return "; ".join(reasons)


def _counted(count: int, one: str, several: str) -> str:
    return f"{count} {one if count == 1 else several}"


def _problems(audit: Audit) -> Iterator[str]:
    for name in audit.weakest:
        for problem in audit.tasks[name].problems:
            yield one_line(f"{name}: {problem.kind}: {problem.message}")
            yield f"   Next: {one_line(problem.next_step)}"


def _survivors(audit: Audit) -> Iterator[str]:
    """The diff of each survivor that has no waiver, and the code that no hidden test reaches."""
    for name, task in audit.tasks.items():
        for survivor in task.survivors:
            if survivor.waived is not None:
                continue
            killers = ", ".join(survivor.killed_by)
            fate = "survives every check"
            if killers:
                fate = f"passes the hidden tests, and is killed by {killers}"
            yield one_line(f"{name}: {survivor.id} {fate}")
            yield printable(survivor.diff)
            yield ""
        if task.coverage and task.coverage.missing:
            yield one_line(f"{name}: not reached: {' '.join(task.coverage.missing)}")
            yield ""


def check_path(path: Path, kinds: Mapping[str, Kind]) -> None:
    """Raise, before any work is done, if an output of one of `kinds` cannot go to `path`."""
    suffix = path.suffix.lower()
    if suffix not in kinds:
        raise CodebenchError(f"{path}: unknown format; end the name in {' or '.join(kinds)}")
    outputs.check(path, kinds[suffix])


def save_audit(audit: Audit, path: Path) -> None:
    """Write the audit in the format that the path's suffix names."""
    content = as_json(audit) if path.suffix.lower() == ".json" else as_page(audit)
    outputs.save(path, [content])


def as_json(record: Record) -> bytes:
    return msgspec.json.format(encode(record), indent=1) + b"\n"


def as_page(audit: Audit) -> bytes:
    pages = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = pages.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    *rows, sums = _rows(audit)
    page = template.render(
        audit=audit,
        # The tasks with nothing to mend follow the others.
        order=list(dict.fromkeys([*audit.weakest, *audit.tasks])),
        marked=audit.weakest[:_WEAKEST_MARKED],
        anchors={name: f"task-{number}" for number, name in enumerate(audit.tasks, start=1)},
        header=_HEADER,
        rows={row[0]: row for row in rows},
        sums=sums,
        score=_score,
        why_weak=_why_weak,
        counted=_counted,
    )
    return printable(page).encode()
