"""Make a module of `unittest` cases that were written to be pasted below the program."""

import ast
import re

from pytest_codebench.importers import namespace

# Also inside a message that the program is expected to give.
_FIXED_PATH = r"(?<!\S)/(?:tmp|mnt/data)(?=/|$)"
# Python 3.12 removed these names of unittest's.
_RENAMED = {
    "assertEquals": "assertEqual",
    "assertNotEquals": "assertNotEqual",
    "assertAlmostEquals": "assertAlmostEqual",
    "assertRaisesRegexp": "assertRaisesRegex",
    "assertRegexpMatches": "assertRegex",
}
_IN_SCRATCH = f'''import re as _re
import tempfile as _tempfile


def _in_scratch(path):
    """The sandbox has a scratch folder in place of the machine's own."""
    return _re.sub(r"{_FIXED_PATH}", lambda _: _tempfile.gettempdir(), path)
'''


def detach(tests: str, program: str, entry_point: str) -> str:
    """Classes and functions come from the candidate; imports and constants from the task."""
    body = namespace.parse(program).body
    defined = {node.name for node in body if isinstance(node, namespace.Definition)}
    needed = namespace.free(tests)
    moved = [
        target.id
        for node in body
        if isinstance(node, ast.Assign) and _is_fixed_path(node.value)
        for target in node.targets
        if isinstance(target, ast.Name)
    ]
    given = namespace.source_of(
        program, namespace.providers(program, {*needed, *moved}, but=defined)
    )
    taken = sorted({entry_point} | (defined & (needed | namespace.free(given))))
    code = namespace.joined(
        f"from solution import {', '.join(taken)}\n" + "import solution\n" * bool(moved),
        given + "".join(f"solution.{name} = {name}\n" for name in moved),
        tests,
    )
    code = namespace.rewritten(code, _adapted)
    return namespace.joined(_IN_SCRATCH * ("_in_scratch(" in code), code)


def borrowed_imports(tests: str, program: str) -> str:
    """The imports that `program` uses and only its tests make."""
    found = namespace.providers(tests, namespace.free(program))
    return namespace.source_of(
        tests, [node for node in found if isinstance(node, namespace.Import)]
    )


def _adapted(node: ast.expr, text: str) -> str | None:
    if _is_fixed_path(node):
        return f"_in_scratch({text})"
    if isinstance(node, ast.Attribute) and node.attr in _RENAMED:
        return text.removesuffix(node.attr) + _RENAMED[node.attr]
    # Tests write beside their own file, and only the working folder can be written to.
    if isinstance(node, ast.Name) and node.id == "__file__":
        return '"./tests.py"'
    # A patch of a name in the tests' own module is meant for the program.
    if isinstance(node, ast.BinOp | ast.JoinedStr | ast.Constant):
        own = r"""(?:__name__\s*\+\s*['"]|f['"]\{__name__\}|['"]__(?:main|test)__)\.([\w.]+)['"]"""
        if found := re.fullmatch(own, text):
            return f'"solution.{found[1]}"'
    return None


def _is_fixed_path(node: ast.expr) -> bool:
    first = node.values[0] if isinstance(node, ast.JoinedStr) and node.values else node
    is_text = isinstance(first, ast.Constant) and isinstance(first.value, str)
    return is_text and re.search(_FIXED_PATH, ast.literal_eval(first)) is not None
