"""HumanEval+: evalplus/humanevalplus_release, `HumanEvalPlus.jsonl.gz`."""

from collections.abc import Iterator
from pathlib import Path

from pytest_codebench.importers.draft import Draft, Options, completion_spec, published_id
from pytest_codebench.importers.evalplus import Row, Rule, check_files, config
from pytest_codebench.importers.sources import from_rows

_LICENSE = "Apache-2.0 (EvalPlus) and MIT (OpenAI)"


def read(source: Path, options: Options) -> Iterator[Draft]:
    return from_rows(source, Row, lambda row: _draft(row, options))


def _draft(row: Row, options: Options) -> Draft:
    task_id = published_id(row.task_id, "HumanEval")
    if task_id.startswith("Mbpp/"):
        raise ValueError("this is a task of MBPP+; use the format mbpp-plus")
    files = {
        "spec.md": completion_spec(row.prompt, f"function `{row.entry_point}`"),
        "starter.py": row.prompt,
        "reference.py": row.prompt + row.canonical_solution,
    }
    return Draft(
        config(row, task_id, _LICENSE), files | check_files(row, task_id, options, _rule(row))
    )


def _rule(row: Row) -> Rule | None:
    """The comparison for HumanEval/32, the one task that has several right answers."""
    if row.entry_point != "find_zero":
        return None
    return Rule(
        "Any zero of the polynomial is right. Where the reference finds none, as good a try is.",
        "from math import pow\n"
        "value, best = (\n"
        "    abs(sum(factor * pow(x, power) for power, factor in enumerate(arguments[0])))\n"
        "    for x in (actual, expected)\n"
        ")\n"
        f"if best > {row.atol}:\n"
        "    return value <= best\n"
        f'assert value <= {row.atol}, f"the polynomial is {{value}} from zero at {{actual}}"\n'
        "return True",
    )
