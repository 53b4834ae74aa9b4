"""Mutants of a reference, by mutmut's operators. The only module that knows mutmut.

mutmut's own walk reads its configuration from the working folder and leaves out what it cannot
wrap in a trampoline, such as decorated functions. Here each mutant is a whole program.
"""

import hashlib
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import libcst as cst
from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.mutators import mutation_operators

Operator = tuple[type, str, Callable[[Any], Iterable[cst.CSTNode]]]

# Older versions of mutmut do not name their operators.
MUTMUT: tuple[Operator, ...] = tuple(
    (entry[0], entry[-1].__name__.removeprefix("operator_"), entry[-1])
    for entry in mutation_operators
)
_KINDS = {
    "swap_op": "operator",
    "remove_unary_ops": "operator",
    "keywords": "operator",
    "arg_removal": "argument",
    "dict_arguments": "argument",
    "augmented_assignment": "assignment",
    "symmetric_string_methods_swap": "method",
    "unsymmetrical_string_methods_swap": "method",
    "if_exp": "condition",
    **dict.fromkeys(("string_wrap", "string_lower", "string_upper"), "string"),
}
# As in mutmut: changing their arguments only breaks the call.
_PLAIN_CALLS = {"len", "isinstance"}


@dataclass(frozen=True)
class Mutant:
    # `SCOPE:OPERATOR:HASH`, which edits to other lines leave alone.
    id: str
    operator: str
    path: str
    line: int
    # The whole mutated file, made only for the mutants that are graded.
    source: Callable[[], str]


def mutants(
    path: str, source: str, lines: set[int] | None, operators: tuple[Operator, ...] = MUTMUT
) -> list[Mutant]:
    """The mutants of a file, or of its `lines`. Some may not compile."""
    module = cst.parse_module(source)
    wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
    spans = wrapper.resolve(WhitespaceInclusivePositionProvider)
    rows = source.split("\n")
    found, seen = [], Counter[str]()
    for node, scope, in_raise in _walk(module, "", False):
        span = spans.get(node)
        if span is None or (lines is not None and span.start.line not in lines):
            continue
        for _, name, operator in _operators_for(type(node), operators):
            for changed in operator(node):
                kind = _KINDS.get(name, name)
                if in_raise and kind in ("string", "argument"):
                    kind = "message"
                text = module.code_for_node(changed)
                key = f"{scope}\n{rows[span.start.line - 1].strip()}\n{name}\n{text}"
                seen[key] += 1
                digest = hashlib.sha256(f"{key}\n{seen[key]}".encode()).hexdigest()[:6]
                if span.start.line == span.end.line:
                    render = partial(_spliced, rows, span, text)
                else:
                    render = partial(_replaced, module, node, changed)
                identity = f"{scope or 'module'}:{kind}:{digest}"
                found.append(Mutant(identity, kind, path, span.start.line, render))
    return found


def compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "mutant", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


@cache
def _operators_for(kind: type, operators: tuple[Operator, ...]) -> list[Operator]:
    return [operator for operator in operators if issubclass(kind, operator[0])]


def _walk(node: cst.CSTNode, scope: str, in_raise: bool) -> Iterator[tuple[cst.CSTNode, str, bool]]:
    if isinstance(node, cst.FunctionDef | cst.ClassDef):
        scope = f"{scope}.{node.name.value}".lstrip(".")
    if not _is_skipped(node):
        yield node, scope, in_raise
        for child in node.children:
            if not isinstance(child, cst.BaseParenthesizableWhitespace):
                yield from _walk(child, scope, in_raise or isinstance(node, cst.Raise))


def _is_skipped(node: cst.CSTNode) -> bool:
    match node:
        case cst.Annotation() | cst.Decorator() | cst.Expr(value=cst.SimpleString()):
            return True
        case cst.Call(func=cst.Name(value=name)):
            return name in _PLAIN_CALLS
        case cst.If(test=cst.Comparison(left=cst.Name(value="__name__"))):
            return True
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value="__all__"))]):
            return True
    return False


def _spliced(rows: list[str], span: Any, text: str) -> str:
    """Many times faster than rebuilding the tree, and the same for a node on one line."""
    index = span.start.line - 1
    row = rows[index][: span.start.column] + text + rows[index][span.end.column :]
    return "\n".join([*rows[:index], row, *rows[index + 1 :]])


def _replaced(module: cst.Module, node: cst.CSTNode, changed: cst.CSTNode) -> str:
    return cst.ensure_type(module.deep_replace(node, changed), cst.Module).code
