"""CodeAssay: a clone of Code-Assay/CodeAssay."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import yaml

from pytest_codebench.errors import CodebenchError
from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options
from pytest_codebench.importers.requirements import requirements
from pytest_codebench.importers.sources import find, from_paths, read_text
from pytest_codebench.suite.config import Limits, TaskConfig

# CodeAssay allows a test file 60 seconds.
_LIMITS = Limits(cpu_seconds=60.0, idle_seconds=60.0, processes=512)
# A key of `task.yaml`, and all that follows it up to the next key.
_FIELD = re.compile(r"^(title|description):(.*?)(?=^(?:title|description):|\Z)", re.M | re.S)


def read(source: Path, options: Options) -> Iterator[Draft]:
    folders = [path.parent for path in find(source, "tasks/python", "*/task.yaml")]
    tasks_folder = folders[0].absolute().parent.parent
    categories = _categories(tasks_folder / "categories.json")
    return from_paths(folders, lambda folder: _draft(folder, categories.get(folder.name)))


def _categories(path: Path) -> dict[str, str]:
    """Each task's category, by the name of its folder."""
    if not path.exists():
        return {}
    try:
        return msgspec.json.decode(read_text(path), type=dict[str, str])
    except msgspec.DecodeError as error:
        raise CodebenchError(f"{path}: {error}") from None


def _draft(folder: Path, category: str | None) -> Draft:
    reference = read_text(folder / "src" / "solution.py")
    public = _tests(folder / "tests_public" / "test_solution.py")
    hidden = _tests(folder / "tests_hidden" / "test_solution.py")
    config = TaskConfig(
        id=folder.name,
        category=category,
        entry_points=namespace.imported_from(f"{public}\n{hidden}", "solution"),
        # A model that pastes the public tests below its code imports itself by this name.
        aliases=["src.solution"],
        # Not the tests' imports: one task's tests import modules that they have just written.
        requires=requirements(reference),
        limits=_LIMITS,
        license="MIT (Shahbaz Siddeeq)",
    )
    files = {
        "spec.md": _spec(read_text(folder / "task.yaml")),
        "reference.py": reference,
        "test_public.py": public,
        "test_hidden.py": hidden,
    }
    return Draft(config, files)


def _tests(path: Path) -> str:
    """A test file, with our name for the candidate's module."""
    return re.sub(r"\bsrc\.solution\b", "solution", read_text(path))


def _spec(text: str) -> str:
    """The title and the description in a `task.yaml`, as markdown."""
    fields = {key: _scalar(value) for key, value in _FIELD.findall(text)}
    if not fields.get("description"):
        raise ValueError("task.yaml has no description")
    title = f"# {fields['title']}\n\n" if fields.get("title") else ""
    return f"{title}{fields['description']}\n"


def _scalar(written: str) -> str:
    """The value that follows a key.

    Many of the files are not valid YAML, so only a block or a quoted value is parsed. Other text is
    meant as it stands, even if it holds `: ` or ` #`.
    """
    if written.strip().startswith((">", "|", '"', "'")):
        try:
            return str(yaml.safe_load(f"value:{written}")["value"]).strip()
        except yaml.YAMLError:
            pass
    return written.strip()
