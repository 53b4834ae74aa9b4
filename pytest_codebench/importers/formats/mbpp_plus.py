"""MBPP+: evalplus/mbppplus_release, `MbppPlus.jsonl.gz`.

The file leaves out two things that EvalPlus 0.3.1 holds in its code: which JSON arrays stand for
tuples, and which tasks have a comparison of their own.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pytest_codebench.importers.draft import Draft, Options, published_id
from pytest_codebench.importers.evalplus import Row, Rule, check_files, limits
from pytest_codebench.importers.sources import from_rows
from pytest_codebench.suite.config import TaskConfig

Restore = Callable[[Any], Any]


def _rows(value: Any) -> list[Any]:
    return [tuple(item) for item in value]


def _nested(value: Any) -> Any:
    return tuple(map(_nested, value)) if isinstance(value, list) else value


def _every(restore: Restore) -> Restore:
    return lambda arguments: [restore(argument) for argument in arguments]


def _only(place: int, restore: Restore) -> Restore:
    return lambda arguments: [restore(a) if i == place else a for i, a in enumerate(arguments)]


_SHAPES: dict[str, Restore] = {
    "2 116 132 143 222 261 273 394 399 421 424 429 470 560 579 596 616 630 726 740 744 809": _rows,
    "63 64 70 94 120 237 272 299 400 409 417 438 473 614 780": _every(_rows),
    "259 401 445": _every(lambda value: tuple(_rows(value))),
    "580 615 791": _every(_nested),
    "75 413 444 753": _only(0, _rows),
    "250 307 405 446 617 720 763 808": _only(0, tuple),
    "106 750": _only(1, tuple),
    "115": _only(0, lambda items: [set(x) if x and isinstance(x, list) else {} for x in items]),
    "124": lambda arguments: [float(arguments[0]), complex(arguments[1])],
    "252": _only(0, complex),
    "278": _only(0, lambda items: tuple(tuple(x) if isinstance(x, list) else x for x in items)),
    "722": _only(0, lambda table: {key: tuple(value) for key, value in table.items()}),
}
_RESTORE = {f"Mbpp/{n}": restore for numbers, restore in _SHAPES.items() for n in numbers.split()}

_COMPARISONS = {
    "similar_elements find_char_long common_in_nested_lists extract_singly larg_nnum "
    "intersection_array find_dissimilar Diff": Rule(
        "The order is not specified.", "return set(actual) == set(expected)"
    ),
    "check_str text_match_three text_starta_endb": Rule(
        "A match may be given as a truth value or as an object.",
        "found = actual if isinstance(actual, bool) else actual is not None\n"
        "return found == (expected is not None)",
    ),
    "are_equivalent": Rule("EvalPlus accepts any result of this task.", "return True"),
    "sum_div": Rule("EvalPlus also accepts 0.", "return actual == expected or actual == 0"),
    "surface_Area": Rule(
        "The height may be read as the slant height or as the upright one.",
        "from math import sqrt\n"
        "edge, height = arguments\n"
        "upright = edge**2 + 2 * edge * sqrt((edge / 2) ** 2 + height**2)\n"
        "return actual == expected or actual == round(upright)",
    ),
    "digit_distance_nums": Rule(
        "The shorter number may be padded with zeros.",
        "if actual == expected:\n"
        "    return True\n"
        "width = max(len(str(number)) for number in arguments)\n"
        "pairs = zip(*(str(number).zfill(width) for number in arguments))\n"
        "return actual == sum(abs(int(a) - int(b)) for a, b in pairs)",
    ),
}
_RULES = {name: rule for names, rule in _COMPARISONS.items() for name in names.split()}


def read(source: Path, options: Options) -> Iterator[Draft]:
    return from_rows(source, Row, lambda row: _draft(row, options))


def _draft(row: Row, options: Options) -> Draft:
    id = published_id(row.task_id, "Mbpp")
    if id.startswith("HumanEval/"):
        raise ValueError("this is a task of HumanEval+; use the format humaneval-plus")
    if restore := _RESTORE.get(id):
        try:
            base, plus = (list(map(restore, rows)) for rows in (row.base_input, row.plus_input))
        except (TypeError, LookupError, AttributeError) as error:
            raise ValueError(f"the inputs do not have the shape of {id}'s: {error}") from None
        row = replace(row, base_input=base, plus_input=plus)
    config = TaskConfig(
        id=id,
        entry_points=[row.entry_point],
        limits=limits(row),
        license="Apache-2.0 (EvalPlus) and CC-BY-4.0 (Google Research)",
    )
    files = {
        "spec.md": row.prompt.strip().removeprefix('"""').removesuffix('"""').strip() + "\n",
        "reference.py": row.canonical_solution,
    }
    return Draft(config, files | check_files(row, options, _RULES.get(row.entry_point)))
