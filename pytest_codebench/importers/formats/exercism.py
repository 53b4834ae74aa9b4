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
from pytest_codebench.importers.splitting import dealt
from pytest_codebench.suite.config import Limits, TaskConfig

# Exercism allows a test run 20 seconds.
_LIMITS = Limits(cpu_seconds=20.0, idle_seconds=20.0, processes=2048)
_DOCUMENTS = ("introduction.md", "instructions.md", "instructions.append.md")

_Names = Annotated[list[Annotated[str, Meta(pattern=r"^(\.meta/)?\w+\.py$")]], Meta(min_length=1)]


class _Files(Struct):
    solution: _Names
    test: _Names
    example: _Names


class _Exercise(Struct):
    files: _Files


def read(source: Path, options: Options) -> Iterator[Draft]:
    configs = find(source, "exercises/practice", "*/.meta/config.json")
    return from_paths([path.parents[1] for path in configs], lambda path: _draft(path, options))


def _draft(folder: Path, options: Options) -> Draft:
    named = msgspec.json.decode(read_text(folder / ".meta/config.json"), type=_Exercise).files
    stub, main = named.solution[0], named.test[0]
    module = stub.removesuffix(".py")
    helpers = [path for path in sorted(folder.glob("[!.]*.py")) if path.name not in (stub, main)]
    documents = [folder / ".docs" / name for name in _DOCUMENTS]
    spec = "\n\n".join(read_text(path).strip() for path in documents if path.exists())
    if not spec:
        raise ValueError("the exercise has no .docs/instructions.md")
    tests = _renamed(read_text(folder / main), module)
    files = {
        **{path.name: _renamed(read_text(path), module) for path in helpers},
        "spec.md": spec + "\n",
        "starter.py": read_text(folder / stub),
        "reference.py": read_text(folder / named.example[0]),
    }
    config = TaskConfig(
        id=folder.name,
        entry_points=namespace.imported_from(tests, "solution"),
        limits=_LIMITS,
        license="MIT (Exercism)",
    )
    return Draft(config, files | dealt(tests, options))


def _renamed(code: str, module: str) -> str:
    code = re.sub(rf"(?m)^([ \t]*from ){module}(?= import\b)", r"\1solution", code)
    code = re.sub(rf"(?m)^([ \t]*import ){module}(?= as )", r"\1solution", code)
    code = re.sub(rf"(?m)^([ \t]*import ){module}$", rf"\1solution as {module}", code)
    # One exercise's mock looks for the module's name in its caller's file name.
    code = code.replace(f'"{module}" in frame', '"solution" in frame')
    return re.sub(rf"""(\bpatch\(\s*['"]){module}\.""", r"\1solution.", code)
