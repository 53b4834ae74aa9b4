"""Read what a project says that its tests need, in any of the usual places. Nothing is run."""

import ast
import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from pytest_codebench.audit.references import parse_or_empty
from pytest_codebench.decoding import decode_leniently
from pytest_codebench.suite.trees import Tree

# The names of extras, groups and requirements files that are for the tests, and for developers.
FOR_TESTS = re.compile(r"(?:.*[-_/.])?(?:tests?|testing|pytest)(?:[-_/.].*)?")
FOR_DEVELOPERS = re.compile(
    r"(?:.*[-_/.])?(?:dev|devel|develop|development|ci|default)(?:[-_/.].*)?"
)
PACKAGING_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_REQUIREMENTS_FILE = re.compile(r"(tests?/|requirements/)?[^/]*\.txt")


class Project:
    """The packaging files in one folder of a repository. One that does not parse says nothing."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self.folder = folder
        self._tree = tree
        self._prefix = "" if folder == "." else f"{folder}/"

    def _text(self, name: str) -> str:
        return decode_leniently(self._tree.get(self._prefix + name, b""))

    @cached_property
    def _pyproject(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text("pyproject.toml"))
        except ValueError:
            return {}

    def _table(self, *keys: str) -> Any:
        """What stands under these keys in `pyproject.toml`, or an empty table."""
        value: Any = self._pyproject
        for key in keys:
            value = value.get(key, {}) if isinstance(value, dict) else {}
        return value

    def _section(self, file: str, name: str) -> dict[str, str]:
        parser = configparser.RawConfigParser(strict=False)
        with suppress(configparser.Error):
            parser.read_string(self._text(file))
        return dict(parser[name]) if name in parser else {}

    @cached_property
    def _setup_arguments(self) -> dict[str, Any]:
        """The keyword arguments in `setup.py` that are written out."""
        found = {}
        for node in ast.walk(parse_or_empty(self._text("setup.py"))):
            if isinstance(node, ast.keyword) and node.arg:
                with suppress(ValueError, TypeError):
                    found[node.arg] = ast.literal_eval(node.value)
        return found

    @property
    def is_installable(self) -> bool:
        if self._table("tool", "uv", "package") is False:
            return False
        if self._table("tool", "poetry", "package-mode") is False:
            return False
        is_declared = self._pyproject and (self.name or self._table("build-system"))
        return bool(is_declared or self._text("setup.py"))

    @property
    def name(self) -> str | None:
        name = self._table("project", "name") or self._table("tool", "poetry", "name")
        name = name or self._section("setup.cfg", "metadata").get("name")
        name = name or self._setup_arguments.get("name")
        return canonicalize_name(name) if isinstance(name, str) else None

    @property
    def pythons(self) -> SpecifierSet:
        wanted = self._table("project", "requires-python")
        wanted = wanted or self._section("setup.cfg", "options").get("python_requires")
        wanted = wanted or self._setup_arguments.get("python_requires")
        wanted = wanted or self._table("tool", "poetry", "dependencies", "python")
        try:
            return SpecifierSet(str(wanted or "").replace("^", ">="))
        except InvalidSpecifier:
            return SpecifierSet()

    @property
    def dependencies(self) -> list[str]:
        """What the project itself needs, as far as that can be read without a build."""
        in_cfg = self._section("setup.cfg", "options").get("install_requires", "").splitlines()
        found = [*self._table("project", "dependencies"), *in_cfg]
        found += self._setup_arguments.get("install_requires", [])
        return [*_requirements(found), *_of_poetry(self._table("tool", "poetry", "dependencies"))]

    def extras(self, purpose: re.Pattern[str] | None = None) -> list[str]:
        """The names of its extras for this purpose, or all of them."""
        names = [*self._table("project", "optional-dependencies")]
        names += self._table("tool", "poetry", "extras")
        names += self._table("tool", "flit", "metadata", "requires-extra")
        names += self._section("setup.cfg", "options.extras_require")
        if "extras_require" in self._text("setup.py"):
            # Where they are computed, the usual names are tried. uv passes over one that is none.
            names += self._setup_arguments.get(
                "extras_require", ["test", "tests", "testing", "dev"]
            )
        found = [name for name in map(str, names) if re.fullmatch(r"[\w.-]+", name)]
        chosen = {name for name in found if purpose is None or purpose.fullmatch(name)}
        if purpose is FOR_TESTS:
            chosen.update(set(found) & set(re.findall(r"[\w.-]+", self._tox.get("extras", ""))))
        return sorted(chosen)

    @property
    def _tox(self) -> dict[str, str]:
        return self._section("tox.ini", "testenv")

    def requirements(self, purpose: re.Pattern[str]) -> list[str]:
        """What it lists for this purpose anywhere but in an extra."""
        found: list[Any] = []
        for name in filter(purpose.fullmatch, self._table("dependency-groups")):
            found += self._group(name, seen=())
        for name, listed in self._table("tool", "pdm", "dev-dependencies").items():
            found += listed if purpose.fullmatch(name) else []
        for name, table in self._table("tool", "hatch", "envs").items():
            if purpose.fullmatch(name) and isinstance(table, dict):
                found += [*table.get("dependencies", []), *table.get("extra-dependencies", [])]
        for name in filter(purpose.fullmatch, self._table("tool", "poetry", "group")):
            found += _of_poetry(self._table("tool", "poetry", "group", name, "dependencies"))

        if purpose is FOR_TESTS:
            found += self._tox.get("deps", "").splitlines()
            found += self._section("setup.cfg", "options").get("tests_require", "").splitlines()
            found += self._setup_arguments.get("tests_require", [])
        else:
            found += self._table("tool", "uv", "dev-dependencies")
            found += _of_poetry(self._table("tool", "poetry", "dev-dependencies"))
        return list(_requirements(found))

    def _group(self, name: str, seen: tuple[str, ...]) -> Iterator[Any]:
        for entry in () if name in seen else self._table("dependency-groups", name):
            if isinstance(entry, dict):
                yield from self._group(entry.get("include-group", ""), (*seen, name))
            else:
                yield entry

    def requirements_files(self, purpose: re.Pattern[str] | None) -> list[str]:
        """By their path in the repository. With no purpose, `requirements.txt`."""
        inside = [name[len(self._prefix) :] for name in self._tree if name.startswith(self._prefix)]
        files = [name for name in inside if "req" in name and _REQUIREMENTS_FILE.fullmatch(name)]
        if purpose is None:
            files = [name for name in files if name == "requirements.txt"]
        else:
            files = [name for name in files if purpose.fullmatch(name)]
        # Others, such as `tests-min.txt` beside `tests.txt`, are variants that conflict with it.
        return [posixpath.join(self._prefix, name) for name in sorted(files, key=len)[:1]]


def _requirements(lines: Iterable[Any]) -> Iterator[str]:
    """Those that are requirements. tox's lists hold options and conditions too."""
    for line in lines:
        with suppress(InvalidRequirement):
            yield str(Requirement(str(line).partition(" #")[0].strip()))


def _of_poetry(table: Any) -> list[str]:
    """Poetry writes versions in its own way. The commit's date stands in for its bounds."""
    found = []
    for name, wanted in table.items() if isinstance(table, dict) else ():
        details = wanted if isinstance(wanted, dict) else {}
        if name != "python" and not details.get("optional") and "python" not in details:
            extras = ",".join(details.get("extras", []))
            found.append(f"{name}[{extras}]" if extras else name)
    return found
