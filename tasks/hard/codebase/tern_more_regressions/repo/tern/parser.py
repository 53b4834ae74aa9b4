from collections.abc import Callable
from typing import Any

from . import nodes as n
from .errors import SourceError
from .lexer import Token, tokenize, unquote
from .values import MAX_INT

CHOICE, NOT, COMPARISON, NEGATION, POSTFIX = 0, 3, 4, 7, 8
PRECEDENCE = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
PRECEDENCE |= dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], COMPARISON)
WORDS = {"nil": None, "true": True, "false": False}


def parse(source: str) -> n.Function:
    """A program is the body of a function.

    A statement has its first line, and an operation the line of its operator or opening bracket.
    """
    return n.Function("main", [], Parser(source).statements("end", 1), line=1)


class Parser:
    def __init__(self, source: str) -> None:
        self.tokens = [token for token in tokenize(source) if token.kind != "comment"]
        self.position = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.position + ahead]

    def accept(self, kind: str) -> bool:
        found = self.peek().kind == kind
        self.position += found
        return found

    def expect(self, kind: str) -> Token:
        token = self.peek()
        if not self.accept(kind):
            raise SourceError(f"expected {kind!r}", token.line)
        return token

    def listed(self, item: Callable[[], Any], closer: str) -> list[Any]:
        items = []
        while not self.accept(closer):
            items.append(item())
            if self.peek().kind != closer:
                self.expect(",")
        return items

    def target(self) -> n.Target:
        token = self.expect("name")
        return n.Target(token.text, line=token.line, offset=token.offset)

    def statements(self, closer: str, line: int) -> n.Block:
        found = []
        while not self.accept(closer):
            start = self.peek().line
            found.append(self.statement())
            found[-1].line = start
        return n.Block(found, line=line)

    def block(self) -> n.Block:
        return self.statements("}", self.expect("{").line)

    def statement(self) -> n.Node:
        if self.peek().kind == "{":
            return self.block()
        if self.peek().kind == "fn" and self.peek(1).kind == "name":
            self.expect("fn")
            target = self.target()
            return n.Define(target, self.function(target.name))
        if self.accept("if"):
            return self.conditional()
        if self.accept("while"):
            return n.While(self.expression(), self.block())
        if self.accept("for"):
            target = self.target()
            self.expect("in")
            return n.For(self.expression(), target, self.block())
        if self.accept("try"):
            body = self.block()
            self.expect("catch")
            return n.Try(body, self.target(), self.block())
        statement = self.simple_statement()
        self.expect(";")
        return statement

    def conditional(self) -> n.If:
        line = self.peek().line
        test, then, otherwise = self.expression(), self.block(), n.Block([])
        if self.accept("else"):
            otherwise = n.Block([self.conditional()]) if self.accept("if") else self.block()
        return n.If(test, then, otherwise, line=line)

    def simple_statement(self) -> n.Node:
        if self.accept("let"):
            target = self.target()
            self.expect("=")
            return n.Let(self.expression(), target)
        if self.accept("break"):
            return n.Break()
        if self.accept("continue"):
            return n.Continue()
        if self.accept("return"):
            return n.Return(n.Const(None) if self.peek().kind == ";" else self.expression())
        if self.accept("throw"):
            return n.Throw(self.expression())
        left = self.expression()
        if not self.accept("="):
            return n.Eval(left)
        if isinstance(left, n.Index):
            return n.SetIndex(left.container, left.key, self.expression())
        if not isinstance(left, n.Name):
            raise SourceError("cannot assign to this", left.line)
        return n.Assign(self.expression(), n.Target(left.name, line=left.line, offset=left.offset))

    def function(self, name: str) -> n.Function:
        line = self.expect("(").line
        return n.Function(name, self.listed(self.target, ")"), self.block(), line=line)

    def expression(self, lowest: int = CHOICE) -> n.Expr:
        line = self.peek().line
        left: n.Expr
        if lowest <= NOT and self.accept("not"):
            left = n.Unary("not", self.expression(NOT), line=line)
        elif self.accept("-"):
            left = n.Unary("-", self.expression(NEGATION), line=line)
        else:
            left = self.postfix()
        while (level := PRECEDENCE.get(self.peek().kind, -1)) >= lowest:
            token = self.expect(self.peek().kind)
            operation = n.Logical if level < NOT else n.Binary
            left = operation(token.kind, left, self.expression(level + 1), line=token.line)
        if lowest == CHOICE and self.accept("?"):
            then = self.expression()
            self.expect(":")
            return n.Choice(left, then, self.expression(), line=line)
        return left

    def postfix(self) -> n.Expr:
        value = self.atom()
        while True:
            line = self.peek().line
            if self.accept("("):
                value = n.Call(value, self.listed(self.expression, ")"), line=line)
            elif self.accept("["):
                value = n.Index(value, self.expression(), line=line)
                self.expect("]")
            else:
                return value

    def entry(self) -> list[n.Expr]:
        key = self.expression()
        self.expect(":")
        return [key, self.expression()]

    def atom(self) -> n.Expr:
        kind, text, line, offset = self.expect(self.peek().kind)
        match kind:
            case "name":
                return n.Name(text, line=line, offset=offset)
            case "int" if int(text) <= MAX_INT:
                return n.Const(int(text), line=line)
            case "str":
                return n.Const(unquote(text), line=line)
            case "nil" | "true" | "false":
                return n.Const(WORDS[kind], line=line)
            case "fn":
                return self.function("")
            case "[":
                return n.ListOf(self.listed(self.expression, "]"), line=line)
            case "{":
                return n.MapOf(
                    [x for pair in self.listed(self.entry, "}") for x in pair], line=line
                )
            case "(":
                inner = self.expression()
                self.expect(")")
                return inner
        raise SourceError(f"unexpected {text!r}", line)
