"""Make a test module of `unittest` cases that were written to be pasted below the program.

BigCodeBench and ClassEval run a program and its tests as one file, on an open machine. Here the
tests are a module of their own, and run in a sandbox.
"""

import ast
import re

from pytest_codebench.importers import namespace

# `/tmp` or `/mnt/data`, also inside a message that the program is expected to give.
_FIXED_PATH = r"(?<!\S)/(?:tmp|mnt/data)(?=/|$)"
# Put at the top of tests that name such a path.
_IN_SCRATCH = f'''import re as _re
import tempfile as _tempfile


def _in_scratch(path):
    """The sandbox has a scratch folder in place of the machine's own."""
    return _re.sub(r"{_FIXED_PATH}", lambda _: _tempfile.gettempdir(), path)
'''
# Python 3.12 removed these names of unittest's.
_RENAMED = {
    "assertEquals": "assertEqual",
    "assertNotEquals": "assertNotEqual",
    "assertAlmostEquals": "assertAlmostEqual",
    "assertRaisesRegexp": "assertRaisesRegex",
    "assertRegexpMatches": "assertRegex",
}
# A target for `mock.patch`: `__name__ + ".x"`, `f"{__name__}.x"`, `"__main__.x"` or `"__test__.x"`.
_IN_OWN_MODULE = re.compile(
    r"""(?:__name__\s*\+\s*['"]|f['"]\{__name__\}|['"]__(?:main|test)__)\.(?P<name>[\w.]+)['"]"""
)


def detach(tests: str, program: str, entry_point: str) -> str:
    """`tests` as a module that stands alone, given the reference that they were pasted below.

    The classes and functions that they use are imported from the candidate. The imports and
    constants are copied from `program`, so that a candidate cannot redefine them.
    """
    body = namespace.parse(program).body
    defined = {node.name for node in body if isinstance(node, namespace.Definition)}
    needed = namespace.free_names(tests)
    path_constants = _path_constants(body)

    statements = namespace.statements_for(program, needed.union(path_constants), but=defined)
    copied = namespace.source_of(program, statements)

    from_candidate = {entry_point} | (defined & (needed | namespace.free_names(copied)))
    imports = f"from solution import {', '.join(sorted(from_candidate))}\n"

    # The tests' copy of a fixed path moves to the scratch folder, so the candidate's must too.
    if path_constants:
        imports += "import solution\n"
    for name in path_constants:
        copied += f"solution.{name} = {name}\n"

    code = namespace.rewritten(namespace.joined(imports, copied, tests), _adapted)
    if "_in_scratch(" in code:
        return namespace.joined(_IN_SCRATCH, code)
    return namespace.joined(code)


def borrowed_imports(tests: str, program: str) -> str:
    """The imports that `program` uses and only its tests make."""
    statements = namespace.statements_for(tests, namespace.free_names(program))
    imports = [node for node in statements if isinstance(node, namespace.Import)]
    return namespace.source_of(tests, imports)


def _path_constants(body: list[ast.stmt]) -> list[str]:
    """The names to which a module assigns a fixed path, as in `TARGET = "/tmp/out"`."""
    names = []
    for node in body:
        if isinstance(node, ast.Assign) and _is_fixed_path(node.value):
            names += [target.id for target in node.targets if isinstance(target, ast.Name)]
    return names


def _adapted(node: ast.expr, text: str) -> str | None:
    """New text for an expression that would not work here as it stands, or else None."""
    if _is_fixed_path(node):
        return f"_in_scratch({text})"
    if isinstance(node, ast.Attribute) and node.attr in _RENAMED:
        return text.removesuffix(node.attr) + _RENAMED[node.attr]
    # Tests write beside their own file, and only the working folder can be written to.
    if isinstance(node, ast.Name) and node.id == "__file__":
        return '"./tests.py"'
    # A patch of a name in the tests' own module is meant for the program.
    if isinstance(node, ast.BinOp | ast.JoinedStr | ast.Constant):
        if target := _IN_OWN_MODULE.fullmatch(text):
            return f'"solution.{target["name"]}"'
    return None


def _is_fixed_path(node: ast.expr) -> bool:
    """Whether a string, or the first part of an f-string, names `/tmp` or `/mnt/data`."""
    if isinstance(node, ast.JoinedStr) and node.values:
        node = node.values[0]
    if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
        return False
    return re.search(_FIXED_PATH, node.value) is not None
