"""Load a reference with a wrapper on each function and method. Shipped as `codebench_spy.py`.

With `record` the wrappers note each call and its outcome, and `report` sends the notes out. With
`imitate` they answer from a table, and the reference's own code is gone. The controller imports
this file too, for `literal` and `key`, so that both sides write a call in the same way.
"""

import ast
import builtins
import functools
import inspect
import json
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import Any

_MAX_RECORDED_CALLS = 3000
_MAX_LITERAL_CHARACTERS = 2000
# A guess at what one item adds to a literal, for giving up early on a large value.
_CHARACTERS_PER_ITEM = 3
# How many of an object's latest calls tell one of its states from another.
_KEY_CALLS = 30
# Each wrapper is a frame more, so recursion goes deeper.
_RECURSION_FACTOR = 3

# A function's name, and its arguments and keywords as `literal` writes them.
Call = tuple[str, str | None, str | None]
# Takes a function and whether it is a method, and gives what stands in its place.
Wrap = Callable[[Any, bool], Any]


class _Step:
    """One call, and what came of it: its result as a literal, or the name of what it raised."""

    def __init__(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.call: Call = (function.__qualname__, literal(args), literal(kwargs))
        self.result: str | None = None
        self.error: str | None = None


# One call of a function, or all the calls of one object.
_Case = list[_Step]

_recorded_cases: list[_Case] = []
_recorded_calls = 0
# By an object's id, its case, and the object itself, which is kept so that the id is not reused.
_cases_by_object: dict[int, tuple[_Case, object]] = {}
# `is_inside` is set while a thread is in a recorded call.
_thread = threading.local()
_coverage: Any = None
# The file that the reference was written to.
_reference_path: str | None = None


def literal(value: Any) -> str | None:
    """Source text that makes the value, if it is small plain data."""
    items_left = _MAX_LITERAL_CHARACTERS // _CHARACTERS_PER_ITEM

    def show(item: Any) -> str:
        nonlocal items_left
        kind = type(item)
        items_left -= 1
        if kind in (str, bytes):
            items_left -= len(item) // _CHARACTERS_PER_ITEM
        if items_left < 0:
            raise ValueError("too large")

        if kind is float and item - item != 0:
            raise ValueError("infinity and NaN have no literal")
        if item is None or kind in (bool, int, float, str, bytes):
            return repr(item)
        if isinstance(item, dict):
            return "{" + ", ".join(f"{show(k)}: {show(v)}" for k, v in item.items()) + "}"
        if kind is set:
            if not item:
                return "set()"
            return "{" + ", ".join(sorted(map(show, item))) + "}"
        if kind is list:
            return "[" + ", ".join(map(show, item)) + "]"
        if isinstance(item, tuple):
            closing = ",)" if len(item) == 1 else ")"
            return "(" + ", ".join(map(show, item)) + closing
        raise ValueError("not plain data")

    try:
        text = show(value)
    except (ValueError, RuntimeError):
        # RuntimeError: it is nested too deeply, or another thread changed it meanwhile.
        return None
    return text if len(text) <= _MAX_LITERAL_CHARACTERS else None


def key(calls: list[Call]) -> str:
    """What a table knows the last of these calls by. For a method, the earlier ones count too."""
    return json.dumps(calls[-_KEY_CALLS:])


def cover() -> None:
    """Start measuring coverage."""
    global _coverage
    import coverage

    _coverage = coverage.Coverage(data_file=None, config_file=False, branch=True)
    _coverage.start()


def cover_reference(source: str) -> str:
    """Measure the coverage of a reference that is run as a script. Gives its file."""
    if _coverage is None:
        cover()
    return _reference_path or _write_reference(source)


def arcs() -> list[tuple[int, int]]:
    """The steps from line to line that this process has seen the reference take."""
    return _coverage.get_data().arcs(_reference_path) or []


def add_arcs(found: list[list[int]]) -> None:
    """Count the `arcs` of another process as covered."""
    _coverage.get_data().add_arcs({_reference_path: list(map(tuple, found))})


def _write_reference(source: str) -> str:
    """coverage.py reads the source from a file."""
    global _reference_path
    _reference_path = os.path.realpath(os.path.join(tempfile.mkdtemp(), "reference.py"))
    with open(_reference_path, "w", encoding="utf-8") as file:
        file.write(source)
    return _reference_path


def record(namespace: dict[str, Any], source: str, with_coverage: bool) -> None:
    """Run the reference in `namespace`, with each of its functions recording its calls."""
    path = _write_reference(source)
    sys.setrecursionlimit(_RECURSION_FACTOR * sys.getrecursionlimit())
    if with_coverage:
        cover()
    _load(namespace, ast.parse(source), path, _recorder)


def _recorder(function: Any, is_method: bool) -> Any:
    @functools.wraps(function)
    def recorded(*args: Any, **kwargs: Any) -> Any:
        global _recorded_calls
        # Only what the tests call is recorded, and not what the reference calls in turn.
        if _recorded_calls >= _MAX_RECORDED_CALLS or getattr(_thread, "is_inside", False):
            return function(*args, **kwargs)

        _recorded_calls += 1
        step = _Step(function, _without_self(args, is_method), kwargs)
        case = _case_of(args, is_method)
        case.append(step)
        if len(case) == 1:
            _recorded_cases.append(case)

        _thread.is_inside = True
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            step.error = type(error).__name__
            raise
        finally:
            _thread.is_inside = False
        step.result = literal(result)
        return result

    return recorded


def report(record_property: Callable[[str, str], None], paths: list[str]) -> None:
    """Send out the recorded calls and, if it was measured, the coverage of the files at `paths`."""
    cases = []
    for case in _recorded_cases:
        cases.append([[*step.call, step.result, step.error] for step in case])
    record_property("codebench_cases", json.dumps(cases))
    if _coverage is None:
        return

    _coverage.stop()
    reports = {}
    for path in paths:
        file = _reference_path or _measured_file(path)
        if file is not None:
            reports[path] = _lines_and_branches(file)
    record_property("codebench_coverage", json.dumps(reports))


def _measured_file(path: str) -> str | None:
    """Where a code base's file was run from. Of several that end alike, the shortest is it."""
    files = [file for file in _coverage.get_data().measured_files() if file.endswith(f"/{path}")]
    return min(files, key=len, default=None)


def _lines_and_branches(file: str) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile(suffix=".json") as out:
        _coverage.json_report([file], outfile=out.name)
        with open(out.name, encoding="utf-8") as written:
            (facts,) = json.load(written)["files"].values()
    return {name: facts[name] for name in facts if name.endswith(("_lines", "_branches"))}


def imitate(namespace: dict[str, Any], source: str, table: dict[str, Any], echo: bool) -> None:
    """Fill `namespace` with the reference's names and signatures, answering from `table`.

    The table has a result and an error, by a call's `key` or by a function's name. Any other call
    returns None or, with `echo`, its first argument.
    """
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [ast.Pass()]
        elif isinstance(node, ast.Lambda):
            node.body = ast.Constant(None)

    def imitator(function: Any, is_method: bool) -> Any:
        # `__init__` must return None.
        echoes = echo and function.__name__ != "__init__"

        @functools.wraps(function)
        def answer(*args: Any, **kwargs: Any) -> Any:
            given = _without_self(args, is_method)
            case = _case_of(args, is_method)
            case.append(_Step(function, given, kwargs))
            latest_calls = [step.call for step in case[-_KEY_CALLS:]]
            known = table.get(key(latest_calls), table.get(function.__qualname__))
            if known is None:
                return given[0] if echoes and given else None

            result, error = known
            if error:
                raise namespace.get(error) or getattr(builtins, error, Exception)
            return ast.literal_eval(result or "None")

        return answer

    _load(namespace, tree, "imitation.py", imitator)


def _load(namespace: dict[str, Any], tree: ast.Module, path: str, wrap: Wrap) -> None:
    """Run a module with its top-level functions, and its top-level classes' methods, wrapped.

    The wrapper is added as the innermost decorator, so `property` and the like go on working.
    """
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            _decorate(node, "_codebench_function")
        elif isinstance(node, ast.ClassDef):
            _decorate_methods(node)

    def decorator(function: Any, is_method: bool) -> Any:
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            return function
        return wrap(function, is_method)

    namespace["_codebench_function"] = functools.partial(decorator, is_method=False)
    namespace["_codebench_method"] = functools.partial(decorator, is_method=True)
    exec(compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True), namespace)


def _decorate_methods(owner: ast.ClassDef) -> None:
    for node in owner.body:
        if isinstance(node, ast.FunctionDef):
            decorators = [getattr(decorator, "id", "") for decorator in node.decorator_list]
            is_static = "staticmethod" in decorators
            _decorate(node, "_codebench_function" if is_static else "_codebench_method")


def _decorate(function: ast.FunctionDef, decorator: str) -> None:
    function.decorator_list.append(ast.copy_location(ast.Name(decorator, ast.Load()), function))


def _case_of(args: tuple[Any, ...], is_method: bool) -> _Case:
    """The case that a call belongs to: that of its object, or a new one if it has no object."""
    if not is_method or not args:
        return []
    subject = args[0]
    case, _ = _cases_by_object.setdefault(id(subject), ([], subject))
    return case


def _without_self(args: tuple[Any, ...], is_method: bool) -> tuple[Any, ...]:
    return args[1:] if is_method else args
