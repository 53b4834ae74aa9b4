"""Exercism: the practice exercises of a clone of exercism/python."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options
from pytest_codebench.importers.sources import find, from_paths, read_text
from pytest_codebench.importers.splitting import files_of_tests
from pytest_codebench.suite.config import Limits, TaskConfig

# Exercism allows a test run 20 seconds.
_LIMITS = Limits(cpu_seconds=20.0, idle_seconds=20.0, processes=2048)
_DOCUMENTS = ("introduction.md", "instructions.md", "instructions.append.md")

# The pattern keeps a name from leading out of the exercise's folder.
_Name = Annotated[str, Meta(pattern=r"^(\.meta/)?\w+\.py$")]
_Names = Annotated[list[_Name], Meta(min_length=1)]


class _Files(Struct):
    """Which of an exercise's files is its starter, its tests and its reference."""

    solution: _Names
    test: _Names
    example: _Names


class _Exercise(Struct):
    """The part of an exercise's `.meta/config.json` that is read."""

    files: _Files


def read(source: Path, options: Options) -> Iterator[Draft]:
    configs = find(source, "exercises/practice", "*/.meta/config.json")
    folders = [path.parent.parent for path in configs]
    return from_paths(folders, lambda folder: _draft(folder, options))


def _draft(folder: Path, options: Options) -> Draft:
    exercise = msgspec.json.decode(read_text(folder / ".meta/config.json"), type=_Exercise)
    starter_name = exercise.files.solution[0]
    tests_name = exercise.files.test[0]
    module = starter_name.removesuffix(".py")

    files = {
        "spec.md": _spec(folder),
        "starter.py": read_text(folder / starter_name),
        "reference.py": read_text(folder / exercise.files.example[0]),
    }
    helpers = {}
    for path in sorted(folder.glob("[!.]*.py")):
        if path.name not in (starter_name, tests_name):
            helpers[path.name] = _renamed(read_text(path), module)
    tests = _renamed(read_text(folder / tests_name), module)

    config = TaskConfig(
        id=folder.name,
        entry_points=namespace.imported_from(tests, "solution"),
        limits=_LIMITS,
        license="MIT (Exercism)",
    )
    return Draft(config, helpers | files | files_of_tests(tests, options))


def _spec(folder: Path) -> str:
    """What a student is given to read, without the hints."""
    documents = [folder / ".docs" / name for name in _DOCUMENTS]
    spec = "\n\n".join(read_text(path).strip() for path in documents if path.exists())
    if not spec:
        raise ValueError("the exercise has no .docs/instructions.md")
    return spec + "\n"


def _renamed(code: str, module: str) -> str:
    """`code`, with `solution` where it imports or patches the exercise's own `module`."""
    code = re.sub(rf"(?m)^([ \t]*from ){module}(?= import\b)", r"\1solution", code)
    code = re.sub(rf"(?m)^([ \t]*import ){module}(?= as )", r"\1solution", code)
    code = re.sub(rf"(?m)^([ \t]*import ){module}$", rf"\1solution as {module}", code)
    # One exercise's mock looks for the module's name in its caller's file name.
    code = code.replace(f'"{module}" in frame', '"solution" in frame')
    return re.sub(rf"""(\bpatch\(\s*['"]){module}\.""", r"\1solution.", code)
