"""Ask a base model: give it a text to continue, and make an answer of how it goes on.

Where the starter says it all and ends in a function that lacks its body, as in HumanEval, the model
continues the starter. For any other task it continues a page that holds the usual prompt and ends
in an open code block.
"""

import ast
from collections.abc import Sequence

from pytest_codebench import syntax
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.models.chat.scripts import Turn, Variant, Writer
from pytest_codebench.suite.task import Task

# Each starts a line below the function. A server gets only the first four.
_AFTER_FUNCTION = (
    *("\ndef ", "\nclass ", "\nif ", "\nprint"),
    *("\n#", "\n@", "\nassert ", "\nasync def ", "\n```"),
)
_END_OF_BLOCK = ("\n```",)


class CompletionWriter(Writer):
    """Writes the one turn of a base model, which can hold no conversation."""

    limitation = "base models get no repair, no protocol, no history and no security policy"

    def __init__(self, tasks: list[Task], stop: Sequence[str] | None) -> None:
        """`stop` replaces the stop sequences that suit each task."""
        super().__init__(tasks)
        self._stop = stop

    def suits(self, variant: Variant) -> bool:
        return variant == Variant(variant.prompt)

    def protocol(self, task: Task, variant: Variant) -> str:
        return "single"

    def turn(self, task: Task, variant: Variant, specs: list[str], *, is_last: bool) -> Turn:
        stop: Sequence[str]
        if variant.prompt.name == "standard" and _is_told_by_open_function(task):
            # Many tokenizers join a line break with the indent after it. A prompt that ended in
            # one would tell the model that the next line has no indent.
            text = opening = (task.starter or "").rstrip()
            stop, is_block = _AFTER_FUNCTION, False
        else:
            is_program = kind_of(task).is_module
            heading = "The complete program:" if is_program else "The change, as a unified diff:"
            page = variant.prompt.render(task, specs[-1], heading, with_code=True, with_tests=True)
            opening = "```python\n" if is_program else "```diff\n"
            text = f"{page}\n\n{opening}"
            stop, is_block = _END_OF_BLOCK, True
        if self._stop is not None:
            stop = self._stop
        return Turn(task, text, stop=tuple(stop), opening=opening, is_block=is_block)


def _is_told_by_open_function(task: Task) -> bool:
    """Whether the spec only quotes the starter, whose last function has nothing but a docstring."""
    starter = (task.starter or "").strip()
    if not starter or starter not in task.spec:
        return False
    _, _, after_starter = task.spec.partition(starter)
    try:
        last = syntax.parse(starter).body[-1]
    except (SyntaxError, ValueError, IndexError):
        return False
    if not isinstance(last, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    ends_in_docstring = isinstance(last.body[-1], ast.Expr) and starter.endswith(('"""', "'''"))
    return ends_in_docstring and not after_starter.strip("`\n ")
