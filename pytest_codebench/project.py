"""The table `[tool.codebench]` in the project's `pyproject.toml`. No other module reads it."""

import difflib
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Struct

from pytest_codebench.decoding import read_text
from pytest_codebench.errors import CodebenchError

S = TypeVar("S", bound=Struct)
Kind = Literal["models", "agents", "scanners"]

# A table under one of these, in any case, was meant for us.
_SPELLINGS = ("codebench", "pytest-codebench", "pytest_codebench", "code-bench", "code_bench")


def find_project(start: Path) -> Path:
    """The nearest folder with a `pyproject.toml`, from `start` upward; else `start`."""
    for folder in (start, *start.parents):
        if (folder / "pyproject.toml").is_file():
            return folder
    return start


def read_tables(project: Path, kind: Kind, shape: type[S]) -> dict[str, S]:
    """The tables `[tool.codebench.KIND.NAME]`, by name. A key that nothing reads is an error."""
    path = project / "pyproject.toml"
    ours = _read_codebench_table(path)
    tables = _as_table(ours.get(kind, {}), f"{path}: [tool.codebench.{kind}]")
    found = {}
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise CodebenchError(
                f"{path}: [tool.codebench.{kind}]: `{name}` belongs in a table with a name of "
                f"your choice, as in [tool.codebench.{kind}.NAME]"
            )
        where = f"{path}: [tool.codebench.{kind}.{name}]"
        _check_keys(table, shape.__struct_fields__, where)
        try:
            found[name] = msgspec.convert(table, shape)
        except msgspec.ValidationError as error:
            raise CodebenchError(f"{where}: {error}") from None
    return found


def _read_codebench_table(path: Path) -> dict[str, Any]:
    """`[tool.codebench]`, which is empty if the file or the table is missing."""
    if not path.exists():
        return {}
    try:
        document = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise CodebenchError(f"{path}: {error}") from None
    tools = _as_table(document.get("tool", {}), f"{path}: [tool]")
    for name in tools:
        if name != "codebench" and name.lower() in _SPELLINGS:
            raise CodebenchError(f"{path}: [tool.{name}] is not read; name it [tool.codebench]")
    where = f"{path}: [tool.codebench]"
    ours = _as_table(tools.get("codebench", {}), where)
    _check_keys(ours, get_args(Kind), where)
    return ours


def _as_table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise CodebenchError(f"{where} must be a table")
    return value


def _check_keys(table: dict[str, Any], known: Sequence[str], where: str) -> None:
    """Refuse a key that is not known, and guess what was meant."""
    for key, value in table.items():
        if key in known:
            continue
        if close := difflib.get_close_matches(key.lower(), known, n=1):
            advice = f"did you mean `{close[0]}`?"
        elif isinstance(value, dict) and not value.keys().isdisjoint(known):
            # TOML reads [models.gpt-4.1] as a table `1` inside a table `gpt-4`.
            advice = "put a name that holds a dot in quotes"
        else:
            advice = f"the fields are {', '.join(known)}"
        raise CodebenchError(f"{where}: unknown field `{key}`; {advice}")
