"""Read from a test file's source which names outside it are used, and how.

Names are followed through imports: after `import os.path as p`, `p.join(a, b)` uses
`os.path.join`. `needs` then decides from the names how the tests must be run.
"""

import ast
import builtins
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TypeGuard

from pytest_codebench.grading.runners.pytest_runner import crossing
from pytest_codebench.syntax import last_name

# The functions that return the module which their first argument names.
_IMPORTERS = {"__import__", "importlib.import_module", "pytest.importorskip"}
# The functions that take an object and the name of one of its attributes, as `patch.object` does.
_BY_ATTRIBUTE_NAME = {"setattr", "delattr", "hasattr", "object", "multiple", "spy"}


@dataclass
class Usage:
    """What a check's test files use, all together."""

    # The top-level modules that are imported.
    imported: set[str] = field(default_factory=set)
    # The modules that `import` statements name, in full.
    modules: set[str] = field(default_factory=set)
    # Imported things that are used, by their full dotted names.
    names: set[str] = field(default_factory=set)
    # Those that are assigned to or deleted.
    assigned: set[str] = field(default_factory=set)
    # Those that are compared with what they were earlier.
    rechecked: set[str] = field(default_factory=set)
    # Modules that are handled as values, so that any of their names may be reached.
    whole_modules: set[str] = field(default_factory=set)
    # What could be fixtures: the names of parameters, and the texts that ask for one.
    parameters: set[str] = field(default_factory=set)
    # The attributes that are used, of any object.
    attributes: set[str] = field(default_factory=set)
    # The built-in names that are used.
    builtins: set[str] = field(default_factory=set)
    # The attributes that are used of something other than `self`.
    inspected: set[str] = field(default_factory=set)

    def add(self, tree: ast.Module) -> None:
        _FileReader(self, tree).read()

    def forget(self, packages: Collection[str]) -> None:
        """Drop the dotted names that are in one of `packages`."""
        for names in self.names, self.assigned, self.rechecked, self.whole_modules:
            names -= {name for name in names if name.partition(".")[0] in packages}


class _FileReader:
    """Adds one file to a `Usage`: first it reads what each name is bound to, and then each use.

    Scopes are not told apart. A name that is imported anywhere in the file is so everywhere.
    """

    def __init__(self, usage: Usage, tree: ast.Module) -> None:
        self._usage = usage
        # Breadth first. Most nodes of a table of examples are constants, which name nothing.
        self._nodes: list[ast.AST] = [tree]
        self._parents: dict[ast.AST, ast.AST] = {}
        for node in self._nodes:
            for child in ast.iter_child_nodes(node):
                self._parents[child] = node
                if not isinstance(child, (ast.Constant, ast.expr_context)):
                    self._nodes.append(child)
        # By a name in the file, the full name of what it was imported as.
        self._aliases: dict[str, str] = {"solution": "solution"}
        # The modules of `from MODULE import *`.
        self._starred: list[str] = []
        # The dotted names that are known to be modules.
        self._modules = set(crossing.MODULES)
        # The file's own variables, parameters, and top-level functions and classes.
        self._own_names: set[str] = set()
        # By variable, the dotted name that it was set to.
        self._saved: dict[str, str] = {}

    def read(self) -> None:
        for node in self._nodes:
            self._read_binding(node)
        for node in self._nodes:
            self._read_use(node)

    # What names stand for.

    def _read_binding(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            self._read_import(node)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            self._read_import_from(node.module, node.names)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            self._read_assignment(node.targets[0].id, node.value)
        elif isinstance(node, ast.arg):
            self._own_names.add(node.arg)
            self._usage.parameters.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            if isinstance(self._parents[node], ast.Module):
                self._own_names.add(node.name)

    def _read_import(self, statement: ast.Import) -> None:
        for alias in statement.names:
            package = alias.name.partition(".")[0]
            if alias.asname:
                self._aliases[alias.asname] = alias.name
            else:
                self._aliases[package] = package
            self._modules |= {package, alias.name}
            self._usage.imported.add(package)
            self._usage.modules.add(alias.name)

    def _read_import_from(self, module: str, aliases: list[ast.alias]) -> None:
        self._usage.imported.add(module.partition(".")[0])
        self._usage.modules.add(module)
        for alias in aliases:
            if alias.name == "*":
                self._starred.append(module)
                self._usage.names.add(module)
            else:
                self._aliases[alias.asname or alias.name] = f"{module}.{alias.name}"

    def _read_assignment(self, variable: str, value: ast.expr) -> None:
        if module := self._imported_by(value):
            self._aliases[variable] = module
        else:
            self._own_names.add(variable)
            self._saved[variable] = self._dotted(value)

    def _imported_by(self, node: ast.AST) -> str:
        """The module that a call such as `importorskip("numpy")` returns, noted as imported.

        Empty for any other node.
        """
        if not isinstance(node, ast.Call) or not node.args:
            return ""
        module = _text(node.args[0])
        if not module:
            return ""
        bare_name = node.func.id if isinstance(node.func, ast.Name) else ""
        function = self._dotted(node.func) or bare_name
        if function not in _IMPORTERS:
            return ""
        package = module.partition(".")[0]
        self._usage.imported.add(package)
        # `__import__("a.b")` returns `a`.
        return package if bare_name == "__import__" else module

    def _dotted(self, node: ast.AST) -> str:
        """The full name of an imported thing. Empty for anything else."""
        if isinstance(node, ast.Name):
            return self._imported_as(node.id)
        if isinstance(node, ast.Attribute):
            owner, attribute = self._dotted(node.value), node.attr
        elif _is_getattr(node):
            owner, attribute = self._dotted(node.args[0]), _text(node.args[1])
        else:
            return self._imported_by(node)
        return f"{owner}.{attribute}" if owner else ""

    def _imported_as(self, name: str) -> str:
        """The full name of a bare one. Of a star import, only the names in `crossing` are known."""
        if name in self._aliases:
            return self._aliases[name]
        for module in self._starred:
            if crossing.is_listed(f"{module}.{name}"):
                return f"{module}.{name}"
        return ""

    # How they are used.

    def _read_use(self, node: ast.AST) -> None:
        if isinstance(node, ast.Attribute):
            self._read_attribute(node)
        elif isinstance(node, ast.Call):
            self._read_call(node)
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.Eq):
            self._read_recheck([node.left, node.comparators[0]])

        # In `__import__("gc")` what is used is the module, and not the function that imports it.
        parent = self._parents.get(node)
        if isinstance(parent, ast.Call) and parent.func is node and self._imported_by(parent):
            return
        if dotted := self._dotted(node):
            self._read_imported(node, dotted)
        elif isinstance(node, ast.Name) and node.id not in self._own_names:
            if node.id in vars(builtins) or node.id == "__builtins__":
                self._usage.builtins.add(node.id)

    def _read_attribute(self, node: ast.Attribute) -> None:
        self._usage.attributes.add(node.attr)
        is_of_self = isinstance(node.value, ast.Name) and node.value.id == "self"
        if not is_of_self:
            self._usage.inspected.add(node.attr)

    def _read_call(self, call: ast.Call) -> None:
        """Read the calls that name something in a string, or that compare."""
        function = last_name(call.func)
        first_text = _text(call.args[0]) if call.args else ""
        if function in ("usefixtures", "getfixturevalue"):
            self._usage.parameters.update(map(_text, call.args))
        elif function == "getattr" and len(call.args) > 1:
            self._usage.attributes.add(_text(call.args[1]))
        elif function == "dict" and "patch" in ast.unparse(call.func) and first_text:
            # `patch.dict("os.environ")` changes the object itself, and no name.
            self._usage.names.add(first_text)
        elif function in ("assertIs", "assertEqual") and len(call.args) > 1:
            self._read_recheck(call.args[:2])

    def _read_recheck(self, sides: list[ast.expr]) -> None:
        """Notice a comparison such as `time.sleep is before`, after `before = time.sleep`."""
        saved = {self._saved.get(side.id) for side in sides if isinstance(side, ast.Name)}
        for side in sides:
            name = self._dotted(side)
            if name and name in saved:
                self._usage.rechecked.add(name)

    def _read_imported(self, node: ast.AST, dotted: str) -> None:
        """Read a mention of the imported thing `dotted`."""
        parent = self._parents[node]
        # Of `os.path.join`, only the whole name counts.
        if isinstance(parent, ast.Attribute):
            return
        if _is_getattr(parent) and parent.args[0] is node:
            return

        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            if isinstance(node, ast.Attribute):
                self._usage.assigned.add(dotted)
        elif dotted not in self._modules:
            self._usage.names.add(dotted)
        elif not self._is_harmless_mention(node, parent):
            self._usage.whole_modules.add(dotted)

    def _is_harmless_mention(self, module: ast.AST, parent: ast.AST) -> bool:
        """Whether this mention of a module reaches none of its names that the source hides."""
        # A variable that only has a module's name.
        if isinstance(module, ast.Name) and module.id in self._own_names:
            return True
        # `np = importorskip("numpy")`, which is an import.
        if isinstance(module, ast.Call) and isinstance(parent, ast.Assign | ast.Expr):
            return True
        # `Mock(spec=os)`.
        if isinstance(parent, ast.keyword):
            return parent.arg in ("spec", "spec_set")
        # `monkeypatch.setattr(time, "sleep", ...)`.
        if isinstance(parent, ast.Call) and parent.args and parent.args[0] is module:
            return last_name(parent.func) in _BY_ATTRIBUTE_NAME
        return False


def _text(node: ast.AST) -> str:
    """The value of a string literal. Empty for any other node."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return ""


def _is_getattr(node: ast.AST) -> TypeGuard[ast.Call]:
    """Whether it is a call of `getattr` with the attribute's name written out."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return False
    return node.func.id == "getattr" and len(node.args) > 1 and bool(_text(node.args[1]))
