"""MBPP+: evalplus/mbppplus_release, `MbppPlus.jsonl.gz`.

The file leaves out two things that EvalPlus 0.3.1 holds in its code: which JSON arrays stand for
tuples, and which tasks have a comparison of their own.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pytest_codebench.importers.draft import Draft, Options, published_id
from pytest_codebench.importers.evalplus import Row, Rule, check_files, config
from pytest_codebench.importers.sources import from_rows

_LICENSE = "Apache-2.0 (EvalPlus) and CC-BY-4.0 (Google Research)"

# Gives a value that was read from JSON the types that the task's function takes.
Restore = Callable[[Any], Any]


def _list_of_tuples(value: Any) -> list[Any]:
    return [tuple(item) for item in value]


def _tuple_of_tuples(value: Any) -> tuple[Any, ...]:
    return tuple(_list_of_tuples(value))


def _tuples_at_any_depth(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_tuples_at_any_depth, value))
    return value


def _tuple_of_mixed_items(items: Any) -> tuple[Any, ...]:
    return tuple(tuple(item) if isinstance(item, list) else item for item in items)


def _dict_of_tuples(table: Any) -> dict[Any, Any]:
    return {key: tuple(value) for key, value in table.items()}


def _sets_or_empty_dicts(items: Any) -> list[Any]:
    return [set(item) if item and isinstance(item, list) else {} for item in items]


def _float_and_complex(arguments: Any) -> list[Any]:
    return [float(arguments[0]), complex(arguments[1])]


def _each_argument(restore: Restore) -> Restore:
    return lambda arguments: [restore(argument) for argument in arguments]


def _argument(position: int, restore: Restore) -> Restore:
    """Restore the argument at this position, and leave the others as they are."""

    def restore_arguments(arguments: list[Any]) -> list[Any]:
        restored = list(arguments)
        if position < len(restored):
            restored[position] = restore(restored[position])
        return restored

    return restore_arguments


# How to restore the arguments of one call, by the numbers of the tasks.
_SHAPES: dict[str, Restore] = {
    "2 116 132 143 222 261 273 394 399 421 424 429 470 560 579 596 616 630 726 740 744 809": (
        _each_argument(tuple)
    ),
    "63 64 70 94 120 237 272 299 400 409 417 438 473 614 780": _each_argument(_list_of_tuples),
    "259 401 445": _each_argument(_tuple_of_tuples),
    "580 615 791": _each_argument(_tuples_at_any_depth),
    "75 413 444 753": _argument(0, _list_of_tuples),
    "250 307 405 446 617 720 763 808": _argument(0, tuple),
    "106 750": _argument(1, tuple),
    "115": _argument(0, _sets_or_empty_dicts),
    "124": _float_and_complex,
    "252": _argument(0, complex),
    "278": _argument(0, _tuple_of_mixed_items),
    "722": _argument(0, _dict_of_tuples),
}
_RESTORE_BY_ID = {
    f"Mbpp/{number}": restore for numbers, restore in _SHAPES.items() for number in numbers.split()
}

# The comparisons other than `==`, by the names of the tasks' functions.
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
_RULE_BY_FUNCTION = {name: rule for names, rule in _COMPARISONS.items() for name in names.split()}


def read(source: Path, options: Options) -> Iterator[Draft]:
    return from_rows(source, Row, lambda row: _draft(row, options))


def _draft(row: Row, options: Options) -> Draft:
    task_id = published_id(row.task_id, "Mbpp")
    if task_id.startswith("HumanEval/"):
        raise ValueError("this is a task of HumanEval+; use the format humaneval-plus")
    row = _with_restored_inputs(row, task_id)
    # The prompt is a docstring and nothing else.
    spec = row.prompt.strip().removeprefix('"""').removesuffix('"""').strip()
    files = {"spec.md": spec + "\n", "reference.py": row.canonical_solution}
    files |= check_files(row, task_id, options, _RULE_BY_FUNCTION.get(row.entry_point))
    return Draft(config(row, task_id, _LICENSE), files)


def _with_restored_inputs(row: Row, task_id: str) -> Row:
    """The row, with the tuples, sets and complex numbers that JSON could not hold."""
    restore = _RESTORE_BY_ID.get(task_id)
    if restore is None:
        return row
    try:
        base_input = [restore(arguments) for arguments in row.base_input]
        plus_input = [restore(arguments) for arguments in row.plus_input]
    except (TypeError, LookupError, AttributeError) as error:
        raise ValueError(f"the inputs do not have the shape of {task_id}'s: {error}") from None
    return replace(row, base_input=base_input, plus_input=plus_input)
