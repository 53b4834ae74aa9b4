"""Mutants of a reference, by mutmut's operators. The only module that knows mutmut.

mutmut's own walk reads its configuration from the working folder and leaves out what it cannot
switch on and off at run time, such as decorated functions. Here each mutant is a whole program.
"""

import hashlib
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, WhitespaceInclusivePositionProvider

from pytest_codebench.private_interfaces import InterfaceGone, relying_on

with relying_on("mutmut"):
    from mutmut.mutation.mutators import mutation_operators


class Operator(NamedTuple):
    """A way to change one type of syntax node."""

    node_type: type
    # Part of each mutant's id.
    name: str
    # Gives each changed form of a node.
    changes: Callable[[Any], Iterable[cst.CSTNode]]


def _mutmut_operators() -> Iterator[Operator]:
    # Newer versions of mutmut put a name in the middle of each entry. The function's is in all.
    for node_type, *_, function in mutation_operators:
        yield Operator(node_type, function.__name__.removeprefix("operator_"), function)


MUTMUT = tuple(_mutmut_operators())
# The word that ids and reports use for an operator, where that is not its own name.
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
    "string_wrap": "string",
    "string_lower": "string",
    "string_upper": "string",
}
# An operator that mutmut had renamed would be counted under another kind, with no error.
_LOST_KINDS = set(_KINDS.values()) - {_KINDS.get(name, name) for _, name, _ in MUTMUT}
if _LOST_KINDS:
    raise InterfaceGone("mutmut", f"`mutation_operators` has none for {sorted(_LOST_KINDS)}")
# As in mutmut: changing their arguments only breaks the call.
_PLAIN_CALLS = {"len", "isinstance"}
_HASH_DIGITS = 6


@dataclass(frozen=True)
class Mutant:
    """One small change to one file of a reference."""

    # `SCOPE:OPERATOR:HASH`, which edits to other lines leave alone. Users' waivers name it, so the
    # way in which it is made must not change.
    id: str
    operator: str
    path: str
    line: int
    # The whole mutated file, made only for the mutants that are graded.
    source: Callable[[], str]


class _Site(NamedTuple):
    """A node that may be mutated, and where it stands."""

    node: cst.CSTNode
    # The functions and classes around it, as `Class.method`. Empty at the top of the module.
    scope: str
    in_raise: bool


def mutants(
    path: str, source: str, lines: set[int] | None, operators: tuple[Operator, ...] = MUTMUT
) -> list[Mutant]:
    """The mutants of a file, or of its `lines`. Some may not compile."""
    module = cst.parse_module(source)
    wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
    spans = wrapper.resolve(WhitespaceInclusivePositionProvider)
    rows = source.split("\n")

    found = []
    times_seen: Counter[str] = Counter()
    for node, scope, in_raise in _walk(module, scope="", in_raise=False):
        span = spans.get(node)
        if span is None:
            continue
        line = span.start.line
        if lines is not None and line not in lines:
            continue

        for operator in _operators_for(type(node), operators):
            kind = _kind(operator, in_raise)
            for changed in operator.changes(node):
                text = module.code_for_node(changed)
                # The line's text and not its number, which other edits would move. Equal changes
                # to equal lines are told apart by their count.
                key = f"{scope}\n{rows[line - 1].strip()}\n{operator.name}\n{text}"
                times_seen[key] += 1
                digest = hashlib.sha256(f"{key}\n{times_seen[key]}".encode()).hexdigest()
                identity = f"{scope or 'module'}:{kind}:{digest[:_HASH_DIGITS]}"

                if line == span.end.line:
                    render = partial(_spliced, rows, span, text)
                else:
                    render = partial(_replaced, module, node, changed)
                found.append(Mutant(identity, kind, path, line, render))
    return found


def _kind(operator: Operator, in_raise: bool) -> str:
    """Changes to an error's text get a kind of their own, so that one waiver can name them all."""
    kind = _KINDS.get(operator.name, operator.name)
    if in_raise and kind in ("string", "argument"):
        return "message"
    return kind


def compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "mutant", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


@cache
def _operators_for(node_type: type, operators: tuple[Operator, ...]) -> list[Operator]:
    return [operator for operator in operators if issubclass(node_type, operator.node_type)]


def _walk(node: cst.CSTNode, scope: str, in_raise: bool) -> Iterator[_Site]:
    """The node and all below it, in the order of the source."""
    if _is_skipped(node):
        return
    if isinstance(node, cst.FunctionDef | cst.ClassDef):
        scope = f"{scope}.{node.name.value}".lstrip(".")
    yield _Site(node, scope, in_raise)

    children_in_raise = in_raise or isinstance(node, cst.Raise)
    for child in node.children:
        if not isinstance(child, cst.BaseParenthesizableWhitespace):
            yield from _walk(child, scope, children_in_raise)


def _is_skipped(node: cst.CSTNode) -> bool:
    """Annotations, decorators, docstrings, plain calls, the `__main__` block and `__all__`."""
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


def _spliced(rows: list[str], span: CodeRange, text: str) -> str:
    """The file with `text` in place of a node on one line: as `_replaced`, but far faster."""
    index = span.start.line - 1
    row = rows[index][: span.start.column] + text + rows[index][span.end.column :]
    return "\n".join([*rows[:index], row, *rows[index + 1 :]])


def _replaced(module: cst.Module, node: cst.CSTNode, changed: cst.CSTNode) -> str:
    return cst.ensure_type(module.deep_replace(node, changed), cst.Module).code
