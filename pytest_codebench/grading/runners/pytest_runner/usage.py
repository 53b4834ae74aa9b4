"""Read from a test file's source which names outside it are used, and how."""

import ast
import builtins
from dataclasses import dataclass, field

from pytest_codebench.grading.runners.pytest_runner import crossing

_IMPORTERS = {"__import__", "importlib.import_module", "pytest.importorskip"}
# Each takes an object and the name of one of its attributes.
_BY_ATTRIBUTE_NAME = {"setattr", "delattr", "hasattr", "object", "multiple", "spy"}


@dataclass
class Usage:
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
    # The names of parameters, attributes and built-in functions, and texts that could be fixtures.
    parameters: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    builtins: set[str] = field(default_factory=set)
    # The attributes that are read from something other than `self`.
    inspected: set[str] = field(default_factory=set)

    def add(self, tree: ast.Module) -> None:
        _File(self, tree).read()


class _File:
    def __init__(self, usage: Usage, tree: ast.Module) -> None:
        self._usage = usage
        self._nodes = list(ast.walk(tree))
        self._parents = {c: node for node in self._nodes for c in ast.iter_child_nodes(node)}
        # By a name in the file, the full name of what it was imported as.
        self._aliases: dict[str, str] = {"solution": "solution"}
        self._starred: list[str] = []
        self._modules = set(crossing.MODULES)
        self._own_names: set[str] = set()
        # By variable, the dotted name that it was set to.
        self._saved: dict[str, str] = {}

    def read(self) -> None:
        for node in self._nodes:
            self._read_binding(node)
        for node in self._nodes:
            self._read_use(node)

    def _read_binding(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                self._aliases[alias.asname or top] = alias.name if alias.asname else top
                self._modules |= {top, alias.name}
                self._usage.imported.add(top)
                self._usage.modules.add(alias.name)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            self._usage.imported.add(node.module.partition(".")[0])
            self._usage.modules.add(node.module)
            for alias in node.names:
                if alias.name == "*":
                    self._starred.append(node.module)
                    self._usage.names.add(node.module)
                else:
                    self._aliases[alias.asname or alias.name] = f"{node.module}.{alias.name}"
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            if module := self._imported_by(node.value):
                self._aliases[node.targets[0].id] = module
            else:
                self._own_names.add(node.targets[0].id)
                self._saved[node.targets[0].id] = self._dotted(node.value)
        elif isinstance(node, ast.arg):
            self._own_names.add(node.arg)
            self._usage.parameters.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            if isinstance(self._parents[node], ast.Module):
                self._own_names.add(node.name)

    def _imported_by(self, node: ast.AST) -> str:
        """The module that a call such as `importorskip("numpy")` returns."""
        if not isinstance(node, ast.Call) or not node.args:
            return ""
        function = node.func.id if isinstance(node.func, ast.Name) else ""
        module = _text(node.args[0])
        if not module or (self._dotted(node.func) or function) not in _IMPORTERS:
            return ""
        self._usage.imported.add(module.partition(".")[0])
        return module.partition(".")[0] if function == "__import__" else module

    def _dotted(self, node: ast.AST) -> str:
        """The full name of an imported thing; empty for anything else."""
        if isinstance(node, ast.Name):
            starred = (f"{module}.{node.id}" for module in self._starred)
            return self._aliases.get(node.id) or next(filter(crossing.is_listed, starred), "")
        if isinstance(node, ast.Attribute):
            base, name = self._dotted(node.value), node.attr
        elif _is_getattr(node):
            assert isinstance(node, ast.Call)
            base, name = self._dotted(node.args[0]), _text(node.args[1])
        else:
            return self._imported_by(node)
        return base and f"{base}.{name}"

    def _read_use(self, node: ast.AST) -> None:
        usage, parent = self._usage, self._parents.get(node)
        if isinstance(node, ast.Attribute):
            usage.attributes.add(node.attr)
            if not (isinstance(node.value, ast.Name) and node.value.id == "self"):
                usage.inspected.add(node.attr)
        elif isinstance(node, ast.Call):
            self._read_call(node)
        elif isinstance(node, ast.Compare):
            self._read_comparison(node)
        is_importer = isinstance(parent, ast.Call) and parent.func is node
        if is_importer and parent and self._imported_by(parent):
            return
        if dotted := self._dotted(node):
            self._read_name(node, dotted)
        elif isinstance(node, ast.Name) and node.id not in self._own_names:
            if node.id in vars(builtins) or node.id == "__builtins__":
                usage.builtins.add(node.id)

    def _read_name(self, node: ast.AST, dotted: str) -> None:
        usage, parent = self._usage, self._parents[node]
        if isinstance(parent, ast.Attribute) or (_is_getattr(parent) and _is_first(node, parent)):
            return
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            if isinstance(node, ast.Attribute):
                usage.assigned.add(dotted)
        elif dotted not in self._modules:
            usage.names.add(dotted)
        elif not self._is_harmless_mention(node, parent):
            usage.whole_modules.add(dotted)

    def _is_harmless_mention(self, module: ast.AST, parent: ast.AST) -> bool:
        if isinstance(module, ast.Name) and module.id in self._own_names:
            return True
        if isinstance(module, ast.Call) and isinstance(parent, ast.Assign | ast.Expr):
            return True
        if isinstance(parent, ast.keyword):
            return parent.arg in ("spec", "spec_set")
        return _is_first(module, parent) and _called(parent) in _BY_ATTRIBUTE_NAME

    def _read_call(self, call: ast.Call) -> None:
        name = _called(call)
        first = _text(call.args[0]) if call.args else ""
        if name in ("usefixtures", "getfixturevalue"):
            self._usage.parameters.update(map(_text, call.args))
        elif name == "getattr" and len(call.args) > 1:
            self._usage.attributes.add(_text(call.args[1]))
        elif name == "dict" and "patch" in ast.unparse(call.func) and first:
            # `patch.dict("os.environ")` changes the object itself, and no name.
            self._usage.names.add(first)
        elif name in ("assertIs", "assertEqual") and len(call.args) > 1:
            self._read_recheck(call.args[:2])

    def _read_comparison(self, comparison: ast.Compare) -> None:
        if isinstance(comparison.ops[0], ast.Is | ast.Eq):
            self._read_recheck([comparison.left, comparison.comparators[0]])

    def _read_recheck(self, sides: list[ast.expr]) -> None:
        """Such as `before = time.sleep`, and later `time.sleep is before`."""
        saved = {self._saved.get(side.id) for side in sides if isinstance(side, ast.Name)}
        self._usage.rechecked |= {
            name for name in map(self._dotted, sides) if name and name in saved
        }


def _text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _called(node: ast.AST) -> str:
    """The last part of the name of what a call calls."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def _is_first(argument: ast.AST, call: ast.AST) -> bool:
    return isinstance(call, ast.Call) and call.args[:1] == [argument]


def _is_getattr(node: ast.AST) -> bool:
    """Whether it is `getattr` with the name written out."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return False
    return node.func.id == "getattr" and len(node.args) > 1 and bool(_text(node.args[1]))
