"""Find what would drop out of a suite in silence: misnamed files, stray tests and linked folders.

A mistake that is certain, and that would change a result, is an error. What may be so on purpose,
such as an unfinished task, is a warning.

A *role* here is one of the names in `names.FILES` or `names.FOLDERS`, and an *entry* is a name that
a folder really holds. The entry `hidden_tests.py` is meant for the role `test_hidden.py`.
"""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.decoding import decode, decode_python
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite import names
from pytest_codebench.suite.config import TaskConfig
from pytest_codebench.suite.files import linked_folders, worth_entering
from pytest_codebench.suite.misspellings import meant_file, meant_folder
from pytest_codebench.suite.support import names_used
from pytest_codebench.suite.task import Task

# Shows a warning to the user. Each front door has its own.
Warn = Callable[[str], None]

_DEFINES_TEST = re.compile(rb"\bdef\s+test")
_ANSWER_SUFFIX = re.compile(r"\.(py|patch|diff)(\.txt)?$", re.IGNORECASE)
# Every attempt needs these as text. Python may still run another file that we cannot decode.
_NEEDED_AS_TEXT = ("spec.md", "starter.py", "test_public.py", *names.REFERENCES)
_ERRORS_SHOWN = 10
# These change no prompt and no grade, and an author may well have keys of the same names.
_DESCRIPTIVE_SETTINGS = ("category", "tags", "risk", "created", "license")


class Mistake(NamedTuple):
    """What to tell a suite's author. An error keeps the suite from loading."""

    message: str
    is_error: bool = False


def ignore(warning: str) -> None:
    """The `Warn` of a caller that has no user to tell."""


def report(mistakes: list[Mistake], warn: Warn) -> None:
    """Pass on the warnings, and raise the errors as one, so that all can be mended at once."""
    errors = []
    for mistake in mistakes:
        if mistake.is_error:
            errors.append(mistake.message)
        else:
            warn(mistake.message)
    if not errors:
        return
    shown = errors[:_ERRORS_SHOWN]
    if len(errors) > len(shown):
        shown.append(f"and {len(errors) - len(shown)} more")
    raise CodebenchError("\n".join(shown))


def roles(entries: list[str]) -> dict[str, str]:
    """By role, the one of a folder's `entries` that has that name, or else resembles it.

    `conftest.py` and `checker.py` are left out, since they are no sign of a task.
    """
    found: dict[str, str] = {}
    for entry in sorted(entries):
        role = meant_file(entry)
        if role is None or role in ("conftest.py", names.CHECKER):
            continue
        if entry == role or role not in found:
            found[role] = entry
    return found


def why_no_task(folder: Path, found: dict[str, str]) -> Mistake:
    """What keeps a folder from being a task. `found` are its `roles`.

    It is an error if each required file is there under some name, so that a task was surely meant.
    """
    hidden = next((role for role in names.HIDDEN if role in found), names.USUAL_HIDDEN)
    required = [names.SPEC, hidden]
    causes = []
    for role in required:
        if role not in found:
            causes.append(f"it has no {role}")
        elif found[role] != role:
            causes.append(f"rename {found[role]!r} to {role}")
        elif not os.path.isfile(folder / role):
            causes.append(f"{role} {_why_no_file(folder / role)}")
    is_certain = all(role in found for role in required)
    return Mistake(f"{folder} is not a task: {', and '.join(causes)}", is_error=is_certain)


def in_task(task: Task) -> list[Mistake]:
    """The mistakes in a task's folder."""
    folder, files = Path(task.folder), task.files
    misnamed = _misnamed_entries(task)
    found = list(misnamed.values())
    for name in files:
        # What lies in a misnamed entry has been reported with it.
        if _top_entry(name) in misnamed:
            continue
        mistake = _as_stray(folder, name, files)
        if mistake is not None:
            found.append(mistake)
    found += _undecodable_files(folder, files)
    found += _links_to_folders(folder)
    found += _settings_in_metadata(task)
    faults = [*_faults_of_cases(task), *_faults_of_environment(task)]
    found += [Mistake(f"{folder}: {fault}", is_error=True) for fault in faults]
    return found


def _settings_in_metadata(task: Task) -> Iterator[Mistake]:
    """In TOML every line below `[metadata]` belongs to it, also one that was meant as a setting."""
    for key in task.metadata:
        if key in TaskConfig.__struct_fields__ and key not in _DESCRIPTIVE_SETTINGS:
            yield Mistake(
                f"{Path(task.folder, 'task.toml')}: `{key}` stands in [metadata], where it sets "
                "nothing; move it above the first table, or give your own key another name"
            )


def _faults_of_cases(task: Task) -> Iterator[str]:
    """What keeps a task's cases from being run, apart from a bad row."""
    for check, case_file in task.case_files.items():
        if f"test_{check}.py" in task.files:
            yield f"{case_file.name} stands in place of test_{check}.py; keep one of them"
    if task.repository and {"test_hidden.py", names.TEST_PATCH}.isdisjoint(task.files):
        yield "a repository task needs test_hidden.py, since cases call or run one program"
    if task.config.expected_from_reference and "reference.py" not in task.files:
        yield "task.toml says `expected_from_reference`, and there is no reference.py"

    has_calls = any(case_file.has_calls for case_file in task.case_files.values())
    if has_calls and task.called is None:
        yield 'its cases call a function: name it in task.toml, as in entry_points = ["solve"]'


def _faults_of_environment(task: Task) -> Iterator[str]:
    config = task.config
    if config.environment is None:
        if config.tests:
            yield "`[tests]` in task.toml needs an `[environment]` beside it"
        if names.TEST_PATCH in task.files and "test_hidden.py" not in task.files:
            yield f"{names.TEST_PATCH} needs an `[environment]` in task.toml"
        return
    if task.repository is None:
        yield "`[environment]` is for a task with a reference.patch; a program's has `requires`"
    if config.isolation == "split":
        yield "a task with an `[environment]` runs in one process, and cannot be `split`"
    if config.tests and config.tests.pass_to_pass and not config.tests.fail_to_pass:
        yield "`[tests]` lists `pass_to_pass`, so it must list `fail_to_pass` too"


def link_left_out(link: str) -> str:
    return f"{link} is a link to a folder, and a task holds no such link"


def _misnamed_entries(task: Task) -> dict[str, Mistake]:
    """By name, each entry that stands in for a file or folder which the task lacks."""
    folder, files = Path(task.folder), task.files
    entries = sorted(os.listdir(folder))
    settled = _settled_roles(entries, task)
    read = {*files, *map(task.file_of, task.checks)}
    found = {}
    for entry in entries:
        path = folder / entry
        if entry in names.FILES and entry not in read:
            found[entry] = Mistake(f"{path} {_why_no_file(path)}", is_error=True)
        if entry in names.FILES or entry in names.FOLDERS:
            continue

        role = meant_folder(entry) if path.is_dir() else meant_file(entry)
        if role is None or role in settled or _is_used(entry, files):
            continue
        # A `security.py` with no test in it is some other module.
        holds_tests = "test" in entry.lower() or _DEFINES_TEST.search(files.get(entry, b""))
        if role in names.TEST_FILES and not holds_tests:
            continue

        # A file of another type, such as `task.json`, may be a note that the author keeps.
        is_certain = role in names.REFERENCES or Path(role).suffix in entry.lower()
        if role in names.CASE_FILES.values():
            # Beside pytest files, it may be data that they find by a pattern.
            is_certain = bool(task.case_files) and ".json" in entry.lower()
        message = f"{path} is not read: rename it to {role}, or remove it"
        found[entry] = Mistake(message, is_error=is_certain)
    return found


def _settled_roles(entries: list[str], task: Task) -> set[str]:
    """The roles that no misnamed entry can be meant for: the task has them, or needs none."""
    settled = set(entries)
    if not settled.isdisjoint(names.REFERENCES):
        settled.update(names.REFERENCES)
    if task.repository is None:
        settled.update(("repo", "overlay"))
    elif not task.repository.is_empty:
        settled.add("repo")
    if task.config.environment is None:
        settled.add(names.TEST_PATCH)
    if not task.case_files:
        settled.add(names.CHECKER)
    settled.update(names.CASE_FILES[check] for check in task.checks if check in names.CASE_FILES)
    return settled


def _as_stray(folder: Path, name: str, files: dict[str, bytes]) -> Mistake | None:
    """A warning if the file holds tests that no check runs, or a wrong answer that is not read."""
    top = _top_entry(name)
    if top == "wrong":
        suffix = ".patch" if "reference.patch" in files else ".py"
        if not _ANSWER_SUFFIX.search(name) or name.endswith((suffix, "/__init__.py")):
            return None
        return Mistake(f"{folder / name} is not read: this task's wrong answers end in {suffix}")

    if top in names.FOLDERS or name in names.FILES:
        return None
    parent, last = os.path.split(name)
    if last in names.HIDDEN and f"{parent}/{names.SPEC}" in files:
        return Mistake(f"{folder / parent} is left out, since it lies inside another task")
    if not _is_named_as_tests(name):
        return None
    if _DEFINES_TEST.search(files[name]) and not _is_used(name, files):
        test_files = ", ".join(names.TEST_FILES)
        return Mistake(f"{folder / name} holds tests that no check runs; checks run {test_files}")
    return None


def _is_named_as_tests(name: str) -> bool:
    last = os.path.basename(name).lower()
    if not last.endswith(".py"):
        return False
    return "test" in last or meant_file(last) in names.TEST_FILES


def _undecodable_files(folder: Path, files: dict[str, bytes]) -> Iterator[Mistake]:
    for name in filter(files.__contains__, names.FILES):
        decoder = decode_python if name.endswith(".py") else decode
        try:
            decoder(files[name], folder / name)
        except CodebenchError as error:
            yield Mistake(str(error), is_error=name in _NEEDED_AS_TEXT)


def _links_to_folders(folder: Path) -> Iterator[Mistake]:
    """A mistake for each link to a folder, since a task is read without following those.

    It is an error where the task loses code by it: the link is in `repo/`, `overlay/` or `wrong/`,
    and leads out of that folder to code of which the task has no copy.
    """
    for link in linked_folders(folder):
        top = _top_entry(link)
        target = Path(os.path.realpath(folder / link))
        leads_out = not target.is_relative_to(Path(os.path.realpath(folder), top))
        loses_code = top in names.FOLDERS and leads_out and _holds_code(target)
        message = f"{link_left_out(str(folder / link))}: put a copy of the folder in its place"
        yield Mistake(message, is_error=loses_code)


def _holds_code(root: Path) -> bool:
    for folder, children, entries in os.walk(root):
        if any(entry.endswith((".py", ".patch")) for entry in entries):
            return True
        children[:] = [child for child in children if worth_entering(f"{folder}/{child}")]
    return False


def _is_used(name: str, files: dict[str, bytes]) -> bool:
    """Whether another of the task's modules imports it, or names it or a folder that it lies in."""
    spellings = {*name.split("/"), os.path.basename(name).removesuffix(".py")}
    for other, content in files.items():
        if other == name or not other.endswith(".py") or _top_entry(other) in names.FOLDERS:
            continue
        if not spellings.isdisjoint(names_used(content)):
            return True
    return False


def _top_entry(name: str) -> str:
    """`wrong` for `wrong/a.py`."""
    return name.partition("/")[0]


def _why_no_file(path: Path) -> str:
    """The end of a sentence about an entry that has a file's name, and cannot be read as one."""
    if os.path.isdir(path):
        return "is a folder, and must be a file"
    if os.path.islink(path):
        return f"is a link to {os.readlink(path)}, which is not there"
    return "cannot be read as a file"
