"""MBPP: google-research/google-research, `mbpp/mbpp.jsonl` or `mbpp/sanitized-mbpp.json`."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from pytest_codebench.importers import namespace
from pytest_codebench.importers.draft import Draft, Options, published_id
from pytest_codebench.importers.sources import from_rows
from pytest_codebench.importers.splitting import files_of_tests
from pytest_codebench.suite.config import Limits, TaskConfig

# MBPP sets no limit, and one of its references takes several seconds.
_LIMITS = Limits(cpu_seconds=10.0)
# The parts into which MBPP's paper divides the tasks, by the last number in each.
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
    description = (row.text or row.prompt).strip()
    if not description:
        raise ValueError("the row has neither `text` nor `prompt`")
    task_id = published_id(row.task_id, "Mbpp")
    reference = _tidied(row.code)
    setup = _tidied("\n".join([*row.test_imports, row.test_setup_code]))
    assertions = [_tidied(assertion) for assertion in row.test_list]

    # The assertions use the reference's names. Its imports are copied into the tests, and the
    # names that it defines are what a candidate must define.
    needed = namespace.free_names("\n".join([setup, *assertions]))
    imports = _imports(reference)
    defined = namespace.bound_names(reference) - namespace.bound_names(imports)
    entry_points = sorted(needed & defined)
    header = namespace.source_of(imports, namespace.statements_for(imports, needed))
    tests = [
        _test_function(f"test_{number}", entry_points, setup + assertion)
        for number, assertion in enumerate(assertions, 1)
    ]
    files = files_of_tests(namespace.joined(header, *tests), options)

    # Only a test tells the function's name, so the spec shows one: a public one if there is any.
    shown = assertions[1] if "test_public.py" in files else assertions[0]
    example = (setup + shown).strip()
    spec = f"{description}\n\nYour code should pass this test:\n\n```python\n{example}\n```\n"

    config = TaskConfig(
        id=task_id,
        tags=_tags(task_id),
        entry_points=entry_points,
        limits=_LIMITS,
        license="CC-BY-4.0 (Google Research)",
    )
    return Draft(config, {"spec.md": spec, "reference.py": reference, **files})


def _tidied(code: str) -> str:
    return code.replace("\r\n", "\n").strip() + "\n"


def _imports(program: str) -> str:
    """The lines of a program's top-level imports."""
    body = namespace.parse(program).body
    imports = [node for node in body if isinstance(node, namespace.Import)]
    return namespace.source_of(program, imports)


def _test_function(name: str, entry_points: list[str], body: str) -> str:
    """A test that imports the entry points and runs `body`.

    The import is inside the test, or pytest would take a solution called `test_duplicate` for one.
    """
    if entry_points:
        body = f"from solution import {', '.join(entry_points)}\n{body}"
    # Built as a tree, since indenting the text would change strings of several lines.
    module = namespace.parse(f"def {name}(): pass")
    [function] = module.body
    assert isinstance(function, ast.FunctionDef)
    function.body = namespace.parse(body).body
    return ast.unparse(module)


def _tags(task_id: str) -> list[str]:
    """The tag of the part of MBPP that the task is in, such as `mbpp_test`."""
    number = task_id.rpartition("/")[2]
    if number.isdecimal():
        for last_number, part in _PARTS.items():
            if int(number) <= last_number:
                return [f"mbpp_{part}"]
    return []
