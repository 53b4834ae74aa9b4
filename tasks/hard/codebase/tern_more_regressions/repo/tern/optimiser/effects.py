"""Questions that the passes ask about a piece of the tree."""

from .. import nodes as n
from ..natives import NATIVES
from ..values import Native, truthy


def native_of(call: n.Call) -> Native | None:
    if isinstance(call.callee, n.Name) and not call.callee.var:
        return NATIVES[call.callee.name]
    return None


def runs_code(root: n.Node) -> bool:
    return any(isinstance(node, n.Call) and not native_of(node) for node in n.walk(root))


def mutates(root: n.Node) -> bool:
    """Whether it may change a list or a map."""
    for node in n.walk(root):
        if isinstance(node, n.SetIndex):
            return True
        if isinstance(node, n.Call):
            native = native_of(node)
            if not native or native.effect == "mutates":
                return True
    return False


def read(root: n.Node) -> set[n.Variable]:
    return {node.var for node in n.walk(root) if isinstance(node, n.Name) and node.var}


def written(root: n.Node) -> set[n.Variable]:
    return {node.target.var for node in n.walk(root) if isinstance(node, n.Assign)}


def is_safe(node: n.Expr) -> bool:
    """Whether it can neither fail nor have an effect."""
    match node:
        case n.Const() | n.Name() | n.Function():
            return True
        case n.ListOf() | n.Logical() | n.Choice() | n.Unary("not") | n.Binary("==" | "!="):
            pass
        case n.MapOf(items) if all(isinstance(key, n.Const) for key in items[::2]):
            pass
        case n.Unary("-", n.Expr(kind=kind)) if kind is int:
            pass
        case n.Binary("/" | "%", left, n.Const(divisor)) if left.kind is type(divisor) is int:
            return divisor != 0 and is_safe(left)
        case n.Binary(op, left, right) if op not in ("/", "%") and left.kind is right.kind is int:
            pass
        case n.Call(n.Name("len"), [arg]) if arg.kind in (str, list, dict):
            pass
        case _:
            return False
    return all(map(is_safe, n.children(node)))


def breaks(node: n.Node) -> bool:
    """Whether it holds a `break` that belongs to a loop around it."""
    match node:
        case n.Block(statements):
            return any(map(breaks, statements))
        case n.If(_, then, otherwise):
            return breaks(then) or breaks(otherwise)
        case n.Try(body):
            return breaks(body)
    return isinstance(node, n.Break)


def completes(node: n.Node) -> bool:
    """Whether the statement after this one may be reached."""
    match node:
        case n.Return() | n.Throw() | n.Break() | n.Continue():
            return False
        case n.Block(statements):
            return all(map(completes, statements))
        case n.If(_, first, second) | n.Try(first, _, second):
            return completes(first) or completes(second)
        case n.While(n.Const(value), body) if truthy(value):
            return breaks(body)
    return True
