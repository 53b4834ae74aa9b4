"""Writes random Tern programs that use some features heavily, among everything else.

They have few variables, which change often, and many small functions, to tempt the optimiser.
"""

import random
import re
from dataclasses import dataclass, field, replace

from tern_model import TooBig, predict

START = """fn id(v) { if v { return v; } return v; }
let xs = [3, 1, 2]; let m = {}; let a = 1; let b = len(xs); let c = id(2);
"""
INTS = "0 0 1 1 2 3 5 -1".split()
FLOATS = "0.0 -0.0 1.0 0.1 0.5 3.0 1e16 1e308 (1e308*9) (1e308*9*0) 9007199254740993".split()
COMPARISONS = "== == != < <= > >=".split()


@dataclass(frozen=True)
class Scope:
    variables: tuple = ("a", "b", "c")
    functions: tuple = ()
    generators: tuple = ()
    in_loop: bool = False
    in_function: bool = False
    yields: bool = False


@dataclass
class Signature:
    name: str
    params: list = field(default_factory=list)
    optional: set = field(default_factory=set)
    refs: set = field(default_factory=set)
    yields: bool = False


class Writer:
    def __init__(self, seed, features):
        self.random, self.features, self.count = random.Random(seed), features.split(), 0
        self.pick = self.random.choice

    def chance(self, share, feature=None):
        return (not feature or feature in self.features) and self.random.random() < share

    def fresh(self, letter):
        self.count += 1
        return f"{letter}{self.count}"

    def variable(self, scope):
        return self.pick(scope.variables[-3:] if self.chance(0.6) else scope.variables)

    def constant(self):
        if self.chance(0.45, "floats"):
            return self.pick(FLOATS)
        if self.chance(0.04) or self.chance(0.1, "traces"):
            return self.pick(['"s"', "nil", "true"])
        return self.pick(INTS)

    def test(self, scope, depth):
        left = self.variable(scope) if self.chance(0.7) else self.value(scope, depth - 1)
        test = f"{left} {self.pick(COMPARISONS)} {self.value(scope, depth - 1)}"
        if self.chance(0.2):
            return f"not ({test})"
        if depth > 0 and self.chance(0.2):
            return f"({test} {self.pick(['and', 'or'])} {self.test(scope, depth - 1)})"
        return test

    def value(self, scope, depth=2):
        if depth <= 0 or self.chance(0.25):
            return self.variable(scope) if self.chance(0.65) else self.constant()
        depth -= 1
        if self.chance(0.3, "do"):
            body, inner = self.statements(scope, depth, self.pick([1, 1, 2]))
            return f"do {{ {body} {self.value(inner, depth)} }}"
        if scope.generators and self.chance(0.25):
            return f"next({self.pick(scope.generators)}, {self.constant()})"
        if scope.functions and self.chance(0.35):
            return self.call(self.pick(scope.functions[-3:]), scope, depth)
        if self.chance(0.1):
            arms = self.value(scope, depth), self.value(scope, depth)
            return f"({self.test(scope, depth)} ? {arms[0]} : {arms[1]})"
        if self.chance(0.1, "floats"):
            return f"{self.pick(['float', 'int', 'abs', '-'])}({self.value(scope, depth)})"
        if self.chance(0.2):
            shape = self.pick(["len(xs)", "len(m)", "id(@)", "xs[@]", "(-@)", "(nil or @)"])
            return shape.replace("@", self.value(scope, depth))
        right = self.constant() if self.chance(0.4) else self.value(scope, depth)
        gap = "\n" if self.chance(0.15) else " "
        return f"({self.value(scope, depth)}{gap}{self.pick('+++---**/%')} {right})"

    def place(self, scope):
        return self.pick(
            [self.variable(scope)] * 6 + ["xs[0]", "xs[2]", f"m[{self.value(scope, 0)}]"]
        )

    def call(self, function, scope, depth):
        args, named = [], []
        for param in function.params:
            arg = self.value(scope, depth)
            if "refs" in self.features and (param in function.refs) != self.chance(0.02):
                arg = "ref " + self.place(scope)
            if param in function.optional and self.chance(0.5):
                named.append(None)
            elif named or self.chance(0.4, "named"):
                named.append(f"{param}: {arg}")
            else:
                args.append(arg)
        named = [arg for arg in named if arg]
        self.random.shuffle(named)
        if self.chance(0.03):
            named.append("a: 1" if "named" in self.features and "a" not in function.params else "")
        args = [arg or "0" for arg in args + named if arg or "named" not in self.features]
        return f"{function.name}({', '.join(args)})"

    def block(self, scope, depth, *names):
        scope = replace(scope, variables=scope.variables + names)
        return "{\n" + self.statements(scope, depth - 1, self.pick([1, 2, 2, 3]))[0] + "}"

    def statements(self, scope, depth, count):
        text = ""
        for _ in range(count):
            statement, scope = self.statement(scope, depth)
            text += statement + "\n"
        return text, scope

    def define(self, scope, depth):
        function = Signature(self.fresh("f"), yields=self.chance(0.5, "generators"))
        inner = replace(scope, in_loop=False, in_function=True, yields=function.yields)
        heads = []
        for param in self.random.sample(["p", "q", "r", "a"], self.pick([0, 1, 1, 2, 2, 3])):
            head = param
            if self.chance(0.5, "refs"):
                head = f"ref {param}" + (f" = {self.place(inner)}" * self.chance(0.4, "named"))
                function.refs.add(param)
            elif self.chance(0.5, "named"):
                head = f"{param} = {self.value(inner, self.pick([0, 0, 2]))}"
                if self.chance(0.15):
                    changed = self.variable(inner)
                    head = f"{param} = fn () {{ {changed} = {self.constant()}; return 1; }}()"
            function.params.append(param)
            function.optional |= {param} if "=" in head else set()
            heads.append(head)
            inner = replace(inner, variables=(*inner.variables, param))
        body = ""
        if function.yields or not (self.chance(0.3) or self.chance(0.4, "traces")):
            body, inner = self.statements(inner, depth - 1, self.pick([1, 2, 3, 4]))
        if function.yields:
            body += f"yield {self.value(inner, 1)}; print({self.variable(inner)});\n"
        text = f"fn {function.name}({', '.join(heads)}) {{\n{body}return {self.value(inner)}; }}"
        if not function.yields:
            return text, replace(scope, functions=(*scope.functions, function))
        name = self.fresh("g")
        text += f"\nlet {name} = {self.call(function, scope, 0)};"
        return text, replace(scope, generators=(*scope.generators, name))

    def attempt(self, scope, depth):
        text = "try " + self.block(scope, depth)
        cleans_up = self.chance(0.8, "finally")
        if "traces" in self.features:
            text += f" catch e, t {{ print(e, t); {self.block(scope, depth - 1)} }}"
        elif not cleans_up or self.chance(0.5):
            text += f" catch e {{ print(e); {self.block(scope, depth - 1)} }}"
        return text + (" finally " + self.block(scope, depth) if cleans_up else "")

    def loop(self, scope, depth):
        inner, name = replace(scope, in_loop=True), self.fresh("i")
        if self.chance(0.2, "refs"):
            return f"for ref {name} in {self.pick(['xs', 'm'])} {self.block(inner, depth, name)}"
        if self.chance(0.6):
            source = self.pick(["xs", "range(2)", *scope.generators * 2])
            return f"for {name} in {source} {self.block(inner, depth, name)}"
        test = self.pick(["true", self.test(scope, 1), f"{name} < 2"])
        count = f"{name} = {name} + 1; if {name} > 2 {{ {self.jump(inner, ['break;'])} }}"
        if self.chance(0.4, "do"):
            count = f"{name} = {name} < 2 ? {name} + 1 : do {{ break; }};"
        return f"let {name} = 0; while {test} {{ {count} {self.block(inner, depth)} }}"

    def jump(self, scope, jumps=None):
        jumps = (
            jumps
            or [f"throw {self.variable(scope)};"] + ["break;", "continue;"] * 2 * scope.in_loop
        )
        if scope.in_function:
            name = self.variable(scope)
            jumps += [
                f"return {self.value(scope, 1)};",
                f"{name} = {self.value(scope, 1)}; return {name};",
            ]
        return self.pick(jumps)

    def statement(self, scope, depth):
        if depth > 0 and self.chance(0.5):
            if self.chance(0.2):
                return self.define(scope, depth)
            if self.chance(0.25) or self.chance(0.4, "finally"):
                return self.attempt(scope, depth), scope
            if self.chance(0.5):
                return self.loop(scope, depth), scope
            otherwise = " else " + self.block(scope, depth) if self.chance(0.4) else ""
            return f"if {self.test(scope, 1)} {self.block(scope, depth)}{otherwise}", scope
        size = 2 if depth >= 0 or "do" not in self.features else self.pick([0, 1])
        if scope.yields and self.chance(0.25):
            return f"yield {self.value(scope, 1)};", scope
        if self.chance(0.12):
            jump = self.jump(scope)
            return (jump if self.chance(0.3) else f"if {self.test(scope, 1)} {{ {jump} }}"), scope
        if self.chance(0.15):
            name = self.fresh("v")
            text = f"let {name} = {self.value(scope, size)};"
            if self.chance(0.5, "refs"):
                text = f"let ref {name} = {self.place(scope)};"
            return text, replace(scope, variables=(*scope.variables, name))
        if self.chance(0.08):
            return self.pick(["push(xs, 1);", "pop(xs);", f"m[{self.variable(scope)}] = 1;"]), scope
        if self.chance(0.55):
            return f"{self.variable(scope)} = {self.value(scope, self.pick([0, size]))};", scope
        return f"print({self.value(scope, size)}, {self.variable(scope)});", scope

    def program(self):
        text, scope = START, Scope()
        for _ in range(3):
            definition, scope = self.define(scope, 2)
            text += definition + "\n"
        names = "e, t" if "traces" in self.features else "e"
        for _ in range(3):
            text += f"try {self.block(scope, 3)} catch {names} {{ print({names}); }}\n"
        return text + f"print(a, b, c);\nprint({self.value(scope)});\n"


class DenseWriter(Writer):
    """Writes shorter programs, whose variables change type, are copied, and escape in closures."""

    def constant(self):
        if self.chance(0.08):
            return self.pick(['"s"', '"t"', "nil", "false", "[7]", "9223372036854775807"])
        return super().constant()

    def test(self, scope, depth):
        if self.chance(0.3):
            return f"{self.variable(scope)} {self.pick(['==', '!='])} {self.constant()}"
        return self.value(scope, depth) if self.chance(0.15) else super().test(scope, depth)

    def value(self, scope, depth=2):
        if depth <= 0 or self.chance(0.65):
            return super().value(scope, depth)
        shapes = ["($ - $)", "($ * 0)", "($ * 1)", "($ + 0)", "($ == $)", "($ + 1 + 2)", "($ + @)"]
        shapes += ["($ - @)", "(@ * 0)", "(1 + $)", "[$, @, $]", "(@ and @)", "(@ or @)", "h()"]
        shapes += ["fn () { return $; }()", "fn () { $ = #; return 1; }()", "type(@)", "h()"]
        shapes += ["len(xs)", "(not ($ < @))", "({1: @}[1])", "($ % 1)", "(0 - $)", "(2 * $ * 3)"]
        if "do" in self.features:
            shapes += ["do { $ = #; @ }", "($ - do { $ = #; 1 })", "do { let w = $; $ = @; w }"]
            shapes += [
                "do { $ }",
                "do { @ }",
                "($ == do { $ = #; $ })",
                "do { ! }",
                "do { $ = @; }",
            ]
            shapes += ["(? ? do { ! } : @)", "(? ? @ : do { $ = #; ! })", "(@ or do { $ = #; })"]
            shapes += ["do { yield $; $ }", "($ + do { yield 1; 1 })"] * 2 * scope.yields
        if "traces" in self.features:
            shapes += ["trace()", "len(trace())", "(1\n/ $)", "[trace][0]()"]
        for name in scope.generators[-2:]:
            shapes += [f"[next][0]({name}, $)", f"next({name}, @)"]
            shapes += [f"close({name}, $)"] * 3 * ("close" in self.features)
        for function in scope.functions[-1:]:
            call = self.call(function, scope, 0)
            shapes += [call.replace(function.name, f"[{function.name}][0]", 1)]
        return self.fill(self.pick(shapes), scope, depth - 1)

    def fill(self, shape, scope, depth):
        """`$` is one variable, `@` a value, `#` a constant, `!` a jump, and `(?` a test."""
        name = self.variable(scope)
        parts = {
            "$": lambda: name,
            "@": lambda: self.value(scope, depth),
            "#": self.constant,
            "! ": lambda: self.jump(scope) + " ",
            "(? ": lambda: f"({self.test(scope, 0)} ",
        }
        return re.sub(r"[$@#]|! |\(\? ", lambda match: parts[match[0]](), shape)

    def jump(self, scope, jumps=None):
        if not jumps and scope.in_function and self.chance(0.2):
            return self.fill(self.pick(["return h();", "return $;", "return id($);"]), scope, 0)
        return super().jump(scope, jumps)

    def define(self, scope, depth):
        if not self.chance(0.25, "do"):
            return super().define(scope, depth)
        function = Signature(self.fresh("f"), ["p", "q"][: self.pick([1, 2])])
        function.refs = {param for param in function.params if self.chance(0.5, "refs")}
        heads = ["ref " * (param in function.refs) + param for param in function.params]
        inner = Scope((*scope.variables, *function.params), generators=scope.generators)
        body = f"{self.statement(inner, 1)[0]}\n{self.value(inner, 1)}"
        text = f"fn {function.name}({', '.join(heads)}) {{ return do {{\n{body} }}; }}"
        return text, replace(scope, functions=(*scope.functions, function))

    def statement(self, scope, depth):
        if self.chance(0.7):
            return super().statement(scope, depth)
        if self.chance(0.25):
            name = self.fresh("v")
            text = f"let {name} = {self.value(scope, 0)};"
            return text, replace(scope, variables=(*scope.variables, name))
        shapes = ["$ = #;", "$ = #;", "@;", "h = fn () { $ = #; return 2; };", "print(h());"]
        shapes += ["h = fn () { return $; };", "h = fn () { push(xs, $); return 0; };", "$ - 1;"]
        shapes += ["xs[@] = @;", "$ = $ + 1;", "print($ * 2, len(xs));"]
        if "refs" in self.features:
            shapes += [
                "{ let ref w = $; h = fn () { w = #; return w; }; }",
                "{ let ref w = $; w = @; }",
            ]
        if scope.yields:
            shapes += ["yield $;", "{ $ = #; yield 0; $ = #; }"] * 2
        if "traces" in self.features:
            shapes += ["print(trace());"]
        return self.fill(self.pick(shapes), scope, 1), scope

    def program(self):
        text, scope = START + "let h = fn () { return 0; };\n", Scope()
        for _ in range(self.pick([1, 2])):
            definition, scope = self.define(scope, 2)
            text += definition + "\n"
        names = "e, t" if "traces" in self.features else "e"
        for _ in range(2):
            text += f"try {self.block(scope, 3)} catch {names} {{ print({names}); }}\n"
        text += self.statements(scope, 1, 2)[0]
        for name in scope.generators:
            resume = self.pick(["next", "close"]) if "close" in self.features else "next"
            text += f"print(next({name}, 0), {resume}({name}, 0));\n"
        return text + f"print({self.variable(scope)}, h());\nreturn {self.value(scope)};\n"


def program(seed, features=""):
    """A program of up to 2,500 characters, which prints a good deal and soon ends."""
    while True:
        source = (DenseWriter if seed % 4 else Writer)(seed, features).program()
        try:
            if len(source) <= 2500 and len(predict(source).output) >= 4:
                return source
        except TooBig:
            pass
        seed += 1_000_004
