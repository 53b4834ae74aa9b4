"""Warnings about programs that are valid, but are probably not what was meant.

A comment `# lint: allow RULE` silences that rule on its own line and on the next.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .. import nodes as n
from ..lexer import tokenize
from ..natives import NATIVES
from ..parser import parse
from ..resolver import resolve

Found = Iterator[tuple[int, str]]
Rule = Callable[[list[n.Node]], Found]
RULES: dict[str, Rule] = {}


class Finding(NamedTuple):
    line: int
    rule: str
    message: str


def lint(source: str) -> list[Finding]:
    nodes = list(n.walk(resolve(parse(source)), deep=True))
    silenced = allowances(source)
    return sorted(
        Finding(line, name, message)
        for name, check in RULES.items()
        for line, message in check(nodes)
        if (line, name) not in silenced
    )


def allowances(source: str) -> set[tuple[int, str]]:
    found = set()
    for token in tokenize(source):
        if token.kind == "comment" and token.text.startswith("# lint: allow "):
            for name in token.text.split()[3:]:
                found |= {(token.line, name), (token.line + 1, name)}
    return found


def rule(check: Rule) -> Rule:
    RULES[check.__name__.replace("_", "-")] = check
    return check


def declarations(nodes: list[n.Node]) -> list[n.Target]:
    first: dict[n.Variable, n.Target] = {}
    for node in nodes:
        if isinstance(node, n.Target):
            first.setdefault(node.var, node)
    return list(first.values())


@rule
def unused(nodes: list[n.Node]) -> Found:
    for target in declarations(nodes):
        if not target.var.reads and not target.name.startswith(("_", "test_")):
            yield target.line, f"{target.name} is never read"


@rule
def hidden_builtin(nodes: list[n.Node]) -> Found:
    for target in declarations(nodes):
        if target.name in NATIVES:
            yield target.line, f"{target.name} hides a builtin"


@rule
def unreachable(nodes: list[n.Node]) -> Found:
    for node in nodes:
        if isinstance(node, n.Block):
            for before, statement in zip(node.statements, node.statements[1:], strict=False):
                if isinstance(before, n.Return | n.Throw | n.Break | n.Continue):
                    yield statement.line, "this is never reached"
                    break


@rule
def self_assignment(nodes: list[n.Node]) -> Found:
    for node in nodes:
        match node:
            case n.Assign(n.Name(var=var), target) if var is target.var:
                yield node.line, f"{target.name} is assigned to itself"


@rule
def constant_test(nodes: list[n.Node]) -> Found:
    for node in nodes:
        if isinstance(node, n.If | n.Choice):
            if isinstance(node.test, n.Const | n.ListOf | n.MapOf | n.Function):
                yield node.line, "the test always gives the same answer"


@rule
def fresh_comparison(nodes: list[n.Node]) -> Found:
    for node in nodes:
        if isinstance(node, n.Binary) and node.op in ("==", "!="):
            if any(isinstance(side, n.ListOf | n.Function) for side in (node.left, node.right)):
                yield node.line, "lists and functions are compared by identity"


@rule
def duplicate_key(nodes: list[n.Node]) -> Found:
    for node in nodes:
        if isinstance(node, n.MapOf):
            seen = set()
            for key in node.items[::2]:
                if isinstance(key, n.Const):
                    if key.value in seen:
                        yield key.line, f"the key {key.value} is given twice"
                    seen.add(key.value)


@rule
def builtin_arity(nodes: list[n.Node]) -> Found:
    for node in nodes:
        match node:
            case n.Call(n.Name(name, var=None), args):
                params = NATIVES[name].params
                if params is not None and len(params) != len(args):
                    yield node.line, f"{name} takes {len(params)}, not {len(args)}"


@rule
def no_effect(nodes: list[n.Node]) -> Found:
    for node in nodes:
        match node:
            case n.Eval(n.Const() | n.Name() | n.Function()):
                yield node.line, "this does nothing"
            case n.Eval(n.Call(n.Name(name, var=None))) if NATIVES[name].effect == "none":
                yield node.line, f"the result of {name} is not used"
