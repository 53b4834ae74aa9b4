"""MBPP: google-research/google-research, `mbpp/mbpp.jsonl` or `mbpp/sanitized-mbpp.json`."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options, published_id
from pytest_codebench.importers.sources import from_rows
from pytest_codebench.importers.splitting import dealt
from pytest_codebench.suite.config import Limits, TaskConfig

# MBPP sets no limit, and one of its references takes several seconds.
_LIMITS = Limits(cpu_seconds=10.0)
# The paper's parts, by their last id.
_PARTS = {10: "prompt", 510: "test", 600: "validation", 974: "train"}


class Row(Struct):
    task_id: str | int
    code: str
    test_list: Annotated[list[str], Meta(min_length=1)]
    text: str = ""
    test_setup_code: str = ""
    # The sanitized file's names for those two.
    prompt: str = ""
    test_imports: list[str] = []


def read(source: Path, options: Options) -> Iterator[Draft]:
    return from_rows(source, Row, lambda row: _draft(row, options))


def _draft(row: Row, options: Options) -> Draft:
    if not (text := (row.text or row.prompt).strip()):
        raise ValueError("the row has neither `text` nor `prompt`")
    id, reference = published_id(row.task_id, "Mbpp"), _plain(row.code)
    setup = _plain("\n".join([*row.test_imports, row.test_setup_code]))
    assertions = [_plain(assertion) for assertion in row.test_list]
    needed = namespace.free("\n".join([setup, *assertions]))
    body = namespace.parse(reference).body
    imports = [node for node in body if isinstance(node, namespace.Import)]
    imported = namespace.source_of(reference, imports)
    names = sorted(needed & namespace.bound(reference) - namespace.bound(imported))
    header = namespace.source_of(imported, namespace.providers(imported, needed))
    tests = [_test(number, names, setup, line) for number, line in enumerate(assertions, 1)]
    files = dealt(namespace.joined(header, *tests), options)
    # Only a test tells the function's name. With public tests, it is one of those.
    example = (setup + assertions["test_public.py" in files]).strip()
    spec = f"{text}\n\nYour code should pass this test:\n\n```python\n{example}\n```\n"
    config = TaskConfig(
        id=id,
        tags=_part(id),
        entry_points=names,
        limits=_LIMITS,
        license="CC-BY-4.0 (Google Research)",
    )
    return Draft(config, {"spec.md": spec, "reference.py": reference, **files})


def _plain(code: str) -> str:
    return code.replace("\r\n", "\n").strip() + "\n"


def _test(number: int, names: list[str], setup: str, assertion: str) -> str:
    """The import is inside, or pytest would take a solution called `test_duplicate` for a test."""
    taken = f"from solution import {', '.join(names)}\n" if names else ""
    module = namespace.parse(f"def test_{number}(): pass")
    function = module.body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body = namespace.parse(taken + setup + assertion).body
    return ast.unparse(module)


def _part(id: str) -> list[str]:
    number = id.rpartition("/")[2]
    parts = (name for last, name in _PARTS.items() if number.isdecimal() and int(number) <= last)
    return [f"mbpp_{name}" for name in parts][:1]
