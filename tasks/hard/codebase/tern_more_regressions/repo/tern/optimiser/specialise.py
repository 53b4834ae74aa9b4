"""Takes needless parameters away from the functions whose calls are all known."""

from .. import nodes as n
from ..values import equal
from .effects import is_safe


def specialise(tree: n.Function) -> None:
    nodes = list(n.walk(tree, deep=True))
    calls: dict[n.Variable, list[n.Call]] = {}
    for node in nodes:
        if isinstance(node, n.Call) and isinstance(node.callee, n.Name):
            calls.setdefault(node.callee.var, []).append(node)
    for node in nodes:
        if isinstance(node, n.Define):
            sites = calls.get(node.target.var, [])
            counts = {len(call.args) for call in sites}
            if len(sites) == node.target.var.reads and counts == {len(node.value.params)}:
                trim(node.value, sites)


def trim(function: n.Function, sites: list[n.Call]) -> None:
    for index, param in reversed(list(enumerate(function.params))):
        args = [call.args[index] for call in sites]
        if all(isinstance(arg, n.Const) and equal(arg.value, args[0].value) for arg in args):
            function.body.statements.insert(0, n.Let(args[0], param))
        elif param.var.reads or param.var.assigned or not all(map(is_safe, args)):
            continue
        del function.params[index]
        for call in sites:
            del call.args[index]
