"""Links names to variables, and finds out how each variable is used."""

from . import nodes as n
from .errors import SourceError
from .natives import NATIVES


def resolve(tree: n.Function) -> n.Function:
    Resolver().visit(tree)
    analyse(tree)
    return tree


class Resolver:
    def __init__(self) -> None:
        self.scopes: list[dict[str, n.Variable]] = []
        self.in_loop = False

    def declare(self, target: n.Target) -> None:
        if target.name in self.scopes[-1]:
            raise SourceError(f"{target.name} is already declared", target.line)
        target.var = self.scopes[-1][target.name] = n.Variable(target.name)

    def scope(self, targets: list[n.Target], block: n.Block, in_loop: bool) -> None:
        outer, self.in_loop = self.in_loop, in_loop
        self.scopes.append({})
        for target in targets:
            self.declare(target)
        for statement in block.statements:
            self.visit(statement)
        self.scopes.pop()
        self.in_loop = outer

    def visit(self, node: n.Node) -> None:
        match node:
            case n.Name(name) | n.Target(name):
                node.var = next((s[name] for s in reversed(self.scopes) if name in s), None)
                if not node.var and not (isinstance(node, n.Name) and name in NATIVES):
                    raise SourceError(f"{name} is not declared", node.line)
            case n.Function(_, params, body):
                self.scope(params, body, False)
            case n.Block():
                self.scope([], node, self.in_loop)
            case n.Let(value, target):
                self.visit(value)
                self.declare(target)
            case n.Define(target, value):
                self.declare(target)
                self.visit(value)
            case n.While(test, body):
                self.visit(test)
                self.scope([], body, True)
            case n.For(source, target, body):
                self.visit(source)
                self.scope([target], body, True)
            case n.Try(body, target, handler):
                self.visit(body)
                self.scope([target], handler, self.in_loop)
            case n.Break() | n.Continue() if not self.in_loop:
                raise SourceError("not in a loop", node.line)
            case _:
                for child in n.children(node):
                    self.visit(child)


def analyse(tree: n.Function) -> None:
    """Bring the fields of every `Variable`, and `Function.free`, up to date with the tree."""
    functions: list[n.Function] = []
    defined: set[n.Variable] = set()  # These may be captured before they have their value.

    def use(var: n.Variable) -> None:
        for function in reversed(functions):
            if function is var.owner:
                break
            var.captured = True
            if var not in function.free:
                function.free.append(var)
        var.boxed = var.captured and (var.assigned or var in defined)

    def visit(node: n.Node) -> None:
        match node:
            case n.Name(var=var):
                if var:
                    var.reads += 1
                    use(var)
            case n.Target(var=var):
                var.owner, var.reads = functions[-1], 0
                var.assigned = var.captured = var.volatile = var.boxed = False
            case n.Assign(value, n.Target(var=var)):
                visit(value)
                var.assigned = True
                if var.owner is not functions[-1]:
                    var.volatile = True
                    use(var)
            case n.Function():
                node.free = []
                functions.append(node)
                for child in n.children(node):
                    visit(child)
                functions.pop()
            case _:
                if isinstance(node, n.Define):
                    defined.add(node.target.var)
                for child in n.children(node):
                    visit(child)

    visit(tree)
