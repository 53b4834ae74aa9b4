"""Runs in the sandbox, where it is shipped with a task as `codebench_spy.py`.

It loads the reference with a wrapper on each function and method, to record what the tests call
or to answer in the reference's place. It imports nothing of this package.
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

MAX_CALLS = 3000
MAX_TEXT = 2000

# A step is [name, arguments, keywords, result, exception class]; values are source text or null.
Step = list[Any]

_cases: list[list[Step]] = []
_histories: dict[int, tuple[object, list[Step]]] = {}
_state = threading.local()
_coverage: list[Any] = []
_written: dict[str, str] = {}
_calls = 0


def literal(value: Any) -> str | None:
    """Source text that makes the value, if it is small plain data."""
    room = MAX_TEXT // 3

    def show(item: Any) -> str:
        nonlocal room
        room -= 1 + (len(item) // 3 if type(item) in (str, bytes) else 0)
        kind = type(item)
        if room < 0 or (kind is float and item - item != 0):
            raise ValueError
        if item is None or kind in (bool, int, float, str, bytes):
            return repr(item)
        if isinstance(item, dict):
            return "{" + ", ".join(f"{show(k)}: {show(v)}" for k, v in item.items()) + "}"
        if kind is set:
            return "{" + ", ".join(sorted(map(show, item))) + "}" if item else "set()"
        if kind is list:
            return "[" + ", ".join(map(show, item)) + "]"
        if isinstance(item, tuple):
            return "(" + ", ".join(map(show, item)) + ("," if len(item) == 1 else "") + ")"
        raise ValueError

    try:
        text = show(value)
    except (ValueError, RuntimeError):
        return None
    return text if len(text) <= MAX_TEXT else None


def cover() -> None:
    import coverage

    _coverage.append(coverage.Coverage(data_file=None, config_file=False, branch=True))
    _coverage[-1].start()


def record(namespace: dict[str, Any], source: str, covered: bool) -> None:
    path = os.path.realpath(os.path.join(tempfile.mkdtemp(), "reference.py"))
    _written["reference.py"] = path
    with open(path, "w", encoding="utf-8") as file:
        file.write(source)
    # Each wrapper is a frame more.
    sys.setrecursionlimit(3 * sys.getrecursionlimit())
    if covered:
        cover()
    _load(namespace, ast.parse(source), path, _recorder)


def imitate(namespace: dict[str, Any], source: str, table: dict[str, Any], echo: bool) -> None:
    """Keep the reference's names and signatures, and answer from `table`, by call or by name."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [ast.Pass()]
        elif isinstance(node, ast.Lambda):
            node.body = ast.Constant(None)

    def imitator(function: Any, bound: bool) -> Any:
        @functools.wraps(function)
        def answer(*args: Any, **kwargs: Any) -> Any:
            case = _step(function, bound, args, kwargs)
            known = table.get(key(case)) or table.get(function.__qualname__)
            if known is None:
                given = args[bound:]
                return given[0] if echo and given and function.__name__ != "__init__" else None
            if known[1]:
                raise namespace.get(known[1]) or getattr(builtins, known[1], Exception)
            return ast.literal_eval(known[0] or "None")

        return answer

    _load(namespace, tree, "imitation.py", imitator)


def key(case: list[Step]) -> str:
    """What a table knows a call by: its arguments, and those of its object's earlier calls."""
    return json.dumps([step[:3] for step in case[-30:]])


def report(record_property: Callable[[str, str], None], paths: list[str]) -> None:
    record_property("codebench_cases", json.dumps(_cases))
    for measured in _coverage[-1:]:
        measured.stop()
        files = sorted(measured.get_data().measured_files(), key=len)
        found = {p: next((f for f in files if f.endswith(f"/{p}")), None) for p in paths} | _written
        reached = {path: _reached(measured, file) for path, file in found.items() if file}
        record_property("codebench_coverage", json.dumps(reached))


def _reached(measured: Any, file: str) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile(suffix=".json") as out:
        measured.json_report([file], outfile=out.name)
        with open(out.name, encoding="utf-8") as written:
            (reached,) = json.load(written)["files"].values()
    return {name: reached[name] for name in reached if name.endswith(("_lines", "_branches"))}


def _load(namespace: dict[str, Any], tree: ast.Module, path: str, wrap: Any) -> None:
    def wrapper(function: Any, in_class: bool) -> Any:
        plain = not inspect.iscoroutinefunction(function) and not inspect.isasyncgenfunction(
            function
        )
        return wrap(function, in_class) if plain else function

    for body in tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef)):
        for node in body:
            if isinstance(node, ast.FunctionDef):
                static = any(getattr(d, "id", "") == "staticmethod" for d in node.decorator_list)
                name = "_codebench_function" if body is tree.body or static else "_codebench_method"
                node.decorator_list.append(ast.copy_location(ast.Name(name, ast.Load()), node))
    namespace["_codebench_function"] = functools.partial(wrapper, in_class=False)
    namespace["_codebench_method"] = functools.partial(wrapper, in_class=True)
    exec(compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True), namespace)


def _step(function: Any, bound: bool, args: Any, kwargs: Any) -> list[Step]:
    """Start a step, and return its case: the steps of its object, or itself alone."""
    step = [function.__qualname__, literal(args[bound:]), literal(kwargs), None, None]
    # The object is kept, so that its id is not used again.
    case = _histories.setdefault(id(args[0]), (args[0], []))[1] if bound and args else []
    case.append(step)
    return case


def _recorder(function: Any, bound: bool) -> Any:
    @functools.wraps(function)
    def recorded(*args: Any, **kwargs: Any) -> Any:
        global _calls
        if _calls >= MAX_CALLS or getattr(_state, "inside", False):
            return function(*args, **kwargs)
        _calls += 1
        case = _step(function, bound, args, kwargs)
        step = case[-1]
        if len(case) == 1:
            _cases.append(case)
        _state.inside = True
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            step[4] = type(error).__name__
            raise
        finally:
            _state.inside = False
        step[3] = literal(result)
        return result

    return recorded
