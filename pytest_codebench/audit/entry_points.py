"""Check the `entry_points` of `task.toml`.

They decide which code is taken out of a reply, and what a case calls. A wrong one goes unnoticed on
the reference, which is graded as it stands.
"""

import ast
import difflib
import json
import keyword
from collections.abc import Iterator

from pytest_codebench.audit.gaps import is_told
from pytest_codebench.audit.grades import with_files
from pytest_codebench.audit.records import Problem
from pytest_codebench.audit.references import Reference, parse_or_empty
from pytest_codebench.grading.jobs import Job
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.task import Task
from pytest_codebench.text import mentions

_FILE = "task.toml"
_LOOK_UP = """\
import functools
import json


def test_names(solution, record_property):
    missing = []
    for name in {names!r}:
        try:
            functools.reduce(getattr, name.split("."), solution)
        except AttributeError:
            missing.append(name)
    record_property("codebench_missing", json.dumps(missing))
"""


def check_entry_points(task: Task, reference: Reference, engine: Engine) -> Iterator[Problem]:
    """At most one problem for each name that `task.toml` lists."""
    listed = list(dict.fromkeys(task.config.entry_points))
    well_formed = list(filter(_is_dotted_name, listed))
    defined = _defined_names(reference)
    missing = _missing(task, [name for name in well_formed if name not in defined], engine)

    for name in listed:
        if name not in well_formed:
            next_step = 'List bare names, as in entry_points = ["parse", "Parser.feed"].'
            yield _problem(f"{name!r}, which is not a Python name", next_step)
        elif name in missing:
            close = difflib.get_close_matches(name, defined.difference(listed), n=1)
            first = f"Change it to {close[0]!r}" if close else "Remove it from the list"
            yield _problem(
                f"{name!r}, which the reference does not define",
                f"{first}, or define it in the reference.",
            )
        elif not is_told(task, name.rpartition(".")[2]) and not _is_used_by_tests(task, name):
            # One that the tests use is reported as a gap in the spec.
            next_step = "Name it in spec.md, or remove it from the list."
            yield _problem(f"{name!r}, which the model is not told", next_step)

    used = _used_in_their_place(task, defined)
    if used and not missing and listed == well_formed:
        next_step = f"List the names that the tests use, such as {used[0]!r}."
        yield _problem("nothing that the hidden tests use", next_step)


def _problem(what: str, next_step: str) -> Problem:
    return Problem("entry_points", f"`entry_points` in {_FILE} lists {what}", _FILE, next_step)


def _is_dotted_name(name: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in name.split("."))


def _is_used_by_tests(task: Task, name: str) -> bool:
    if "hidden" in task.case_files:
        return name == task.called and task.case_files["hidden"].has_calls
    return mentions(task.text("test_hidden.py") or "", f"solution.{name}")


def _defined_names(reference: Reference) -> set[str]:
    """The reference's top-level functions and classes, and their methods as `Class.method`."""
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    names = set()
    for source in reference.files.values():
        for node in parse_or_empty(source).body:
            if isinstance(node, kinds):
                names.add(node.name)
            if isinstance(node, ast.ClassDef):
                names |= {
                    f"{node.name}.{each.name}" for each in node.body if isinstance(each, kinds)
                }
    return names


def _missing(task: Task, names: list[str], engine: Engine) -> list[str]:
    """Those of the names that the reference lacks. It may import, assign or inherit one."""
    if not names or task.reference is None:
        return []
    if task.repository is not None:
        return _not_in_code_base(task, names)
    if task.reads_stdin:
        # To import a script would be to run it, with no input.
        return [name for name in names if not mentions(task.reference, name.rpartition(".")[2])]

    asking = with_files(task, {"test_hidden.py": _LOOK_UP.format(names=names)})
    graded = engine.submit(Job(asking, task.reference, calibrate=False)).result()
    # A reference that cannot be imported has a problem of its own.
    missing: list[str] = json.loads(graded.notes.get("codebench_missing", "[]"))
    # Where a program has no such class, a case calls the plain function of the method's name.
    if task.case_files and task.called in missing:
        if mentions(task.reference, f"def {task.called.rpartition('.')[2]}"):
            missing.remove(task.called)
    return missing


def _not_in_code_base(task: Task, names: list[str]) -> list[str]:
    def without_those_in(text: str) -> list[str]:
        return [name for name in names if not mentions(text, name.rpartition(".")[2])]

    names = without_those_in(task.reference or "")
    code_base = task.code_base
    for path in code_base:
        if names and path.endswith(".py"):
            names = without_those_in(code_base[path].decode(errors="replace"))
    return names


def _used_in_their_place(task: Task, defined: set[str]) -> list[str]:
    """If the hidden tests use none of the listed names, the reference's names that they do use."""
    tests = task.text("test_hidden.py") or ""
    listed = [part for name in task.config.entry_points for part in name.split(".")]
    if not listed or task.repository is not None or any(mentions(tests, name) for name in listed):
        return []
    return sorted(name for name in defined if mentions(tests, f"solution.{name}"))
