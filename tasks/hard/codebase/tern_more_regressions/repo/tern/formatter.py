"""The one layout of a program. A comment goes on a line of its own, before the next statement."""

from . import nodes as n
from .errors import SourceError
from .lexer import tokenize
from .parser import CHOICE, NEGATION, NOT, POSTFIX, PRECEDENCE, parse
from .values import literal


def format_source(source: str) -> str:
    formatter = Formatter(source)
    try:
        tree = parse(source)
    except RecursionError:
        raise SourceError("nested too deeply", 1) from None
    lines = formatter.lines(tree.body)
    return "".join(line + "\n" for line in lines + formatter.comments_up_to(len(source)))


class Formatter:
    def __init__(self, source: str) -> None:
        self.comments = [token for token in tokenize(source) if token.kind == "comment"][::-1]

    def comments_up_to(self, line: int) -> list[str]:
        found = []
        while self.comments and self.comments[-1].line <= line:
            found.append(self.comments.pop().text.rstrip())
        return found

    def lines(self, block: n.Block) -> list[str]:
        found = []
        for statement in block.statements:
            found += self.comments_up_to(statement.line)
            found += self.statement(statement).split("\n")
        return found

    def block(self, block: n.Block) -> str:
        inside = "".join(f"    {line}\n" for line in self.lines(block))
        return "{\n" + inside + "}" if inside else "{}"

    def function(self, node: n.Function) -> str:
        params = ", ".join(param.name for param in node.params)
        return f"fn {node.name}({params}) {self.block(node.body)}"

    def statement(self, node: n.Node) -> str:
        text, block = self.expression, self.block
        match node:
            case n.Block():
                return block(node)
            case n.Let(value, target):
                return f"let {target.name} = {text(value)};"
            case n.Define(_, function):
                return self.function(function)
            case n.Assign(value, target):
                return f"{target.name} = {text(value)};"
            case n.SetIndex(container, key, value):
                return f"{self.opening(n.Index(container, key))} = {text(value)};"
            case n.Eval(value):
                return f"{self.opening(value)};"
            case n.If(test, then, n.Block([])):
                return f"if {text(test)} {block(then)}"
            case n.If(test, then, n.Block([n.If() as chained])):
                return f"if {text(test)} {block(then)} else {self.statement(chained)}"
            case n.If(test, then, otherwise):
                return f"if {text(test)} {block(then)} else {block(otherwise)}"
            case n.While(test, body):
                return f"while {text(test)} {block(body)}"
            case n.For(source, target, body):
                return f"for {target.name} in {text(source)} {block(body)}"
            case n.Try(body, target, handler):
                return f"try {block(body)} catch {target.name} {block(handler)}"
            case n.Return(n.Const(None)):
                return "return;"
            case n.Return(value):
                return f"return {text(value)};"
            case n.Throw(value):
                return f"throw {text(value)};"
        return "break;" if isinstance(node, n.Break) else "continue;"

    def opening(self, node: n.Expr) -> str:
        """An expression that begins a statement must not look like a block."""
        text = self.expression(node)
        return f"({text})" if text.startswith("{") else text

    def expression(self, node: n.Expr, lowest: int = CHOICE) -> str:
        text, level = self.bare(node)
        return f"({text})" if level < lowest else text

    def bare(self, node: n.Expr) -> tuple[str, int]:
        text = self.expression
        match node:
            case n.Const(value):
                return literal(value), POSTFIX
            case n.Name(name):
                return name, POSTFIX
            case n.ListOf(items):
                return f"[{', '.join(map(text, items))}]", POSTFIX
            case n.MapOf(items):
                pairs = [f"{text(items[i])}: {text(items[i + 1])}" for i in range(0, len(items), 2)]
                return "{" + ", ".join(pairs) + "}", POSTFIX
            case n.Index(container, key):
                return f"{text(container, POSTFIX)}[{text(key)}]", POSTFIX
            case n.Call(callee, args):
                return f"{text(callee, POSTFIX)}({', '.join(map(text, args))})", POSTFIX
            case n.Unary("not", operand):
                return f"not {text(operand, NOT)}", NOT
            case n.Unary(_, operand):
                level = PRECEDENCE["*"]  # A sign may stand before a whole product.
                inner, own = self.bare(operand)
                return (
                    (f"-({inner})", NEGATION) if own < level else (f"-{inner}", min(own, NEGATION))
                )
            case n.Binary(op, left, right) | n.Logical(op, left, right):
                level = PRECEDENCE[op]
                return f"{text(left, level)} {op} {text(right, level + 1)}", level
            case n.Choice(test, then, otherwise):
                return f"{text(test, CHOICE + 1)} ? {text(then)} : {text(otherwise)}", CHOICE
        return self.function(node), POSTFIX
