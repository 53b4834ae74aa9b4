"""Cut a task down to what the first turns of its conversation ask for.

`@pytest.mark.turn(2)` on a test, or on a class of tests, says that the second turn of `[expansion]`
asks for what it tests. It grades that turn and all later ones. Other tests grade only the last.
"""

import ast
from typing import NamedTuple

from msgspec.structs import replace

from pytest_codebench import syntax
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.names import SPEC, TEST_FILES
from pytest_codebench.suite.task import Task
from pytest_codebench.text import mentions

_MARK = b"mark.turn"


class _Test(NamedTuple):
    """A test or a class of tests at the top level of a file."""

    # Counted from 0, with its decorators.
    lines: range
    turn: int | None


def early_stages(task: Task, turns: list[str]) -> list[Task]:
    """The task as it stands after each of `turns` but the last. Empty if no test has a mark.

    Raises `CodebenchError` for a mark that names no turn, and for a turn with no hidden test.
    """
    if not any(_MARK in task.files.get(name, b"") for name in TEST_FILES):
        return []
    return [_up_to_turn(task, turns, number) for number in range(1, len(turns))]


def _up_to_turn(task: Task, turns: list[str], number: int) -> Task:
    spec = "\n\n".join(turns[:number])
    files = {name: body for name, body in task.files.items() if not name.startswith("overlay/")}
    files[SPEC] = spec.encode()
    for name in files.keys() & TEST_FILES:
        del files[name]
        if source := _without_later_tests(task, name, number, len(turns)):
            files[name] = source.encode()
    if "test_hidden.py" not in files:
        raise CodebenchError(
            f"{task.folder}/test_hidden.py: no test is marked `turn({number})` or earlier, "
            "so nothing would grade that turn"
        )
    told = f"{spec}\n{task.starter or ''}"
    named = [name for name in task.config.entry_points if mentions(told, name.partition(".")[0])]
    config = replace(task.config, entry_points=named)
    return replace(task, config=config, files=files, case_files={}, turn=number)


def _without_later_tests(task: Task, name: str, number: int, last: int) -> str | None:
    """A test file's text, or None if all its tests are of later turns."""
    source = task.text(name) or ""
    tests = _tests_in(source, f"{task.folder}/{name}", last)
    later = [test for test in tests if test.turn is None or test.turn > number]
    if len(later) == len(tests):
        return None
    dropped = {line for test in later for line in test.lines}
    # The lines that stay keep their numbers, so that a failure points into the file as it is.
    lines = ["" if index in dropped else line for index, line in enumerate(source.split("\n"))]
    return "\n".join(lines).rstrip() + "\n"


def _tests_in(source: str, path: str, last: int) -> list[_Test]:
    try:
        tree = syntax.parse(source, path)
    except SyntaxError as error:
        raise CodebenchError(f"{path}:{error.lineno}: {error.msg}") from None

    tests = []
    marks = {node for node in ast.walk(tree) if _is_mark(node)}
    for node in tree.body:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            continue
        own = [each for each in node.decorator_list if each in marks]
        marks.difference_update(own)
        if own or _is_test(node):
            first = min(each.lineno for each in [node, *node.decorator_list])
            turn = max((_number(mark, path, last) for mark in own), default=None)
            tests.append(_Test(range(first - 1, node.end_lineno or first), turn))
    if marks:
        line = min(mark.lineno for mark in marks if isinstance(mark, ast.Call))
        raise CodebenchError(
            f"{path}:{line}: `turn` must decorate a test or a class at the top level of the file"
        )
    return tests


def _is_test(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    if not isinstance(node, ast.ClassDef):
        return node.name.startswith("test")
    bases = [syntax.last_name(base) for base in node.bases]
    return node.name.startswith("Test") or any(base.endswith("TestCase") for base in bases)


def _is_mark(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(owner, "turn")):
            return syntax.last_name(owner) == "mark"
    return False


def _number(mark: ast.expr, path: str, last: int) -> int:
    match mark:
        case ast.Call(args=[ast.Constant(int(number))]) if 1 <= number <= last:
            return number
    raise CodebenchError(
        f"{path}:{mark.lineno}: `turn` takes a number from 1 to {last}, "
        "which is how many turns [expansion] has"
    )
