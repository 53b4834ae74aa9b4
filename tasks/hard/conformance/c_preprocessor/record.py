"""Records the cases from GCC 12.2. Run `PYTHONPATH=.. python record.py` in this folder."""

import re
import subprocess
import tempfile
from pathlib import Path

from case_recording import OUTSIDE, record, record_corners

SIGNATURES = {"F": ["x", "x", "x,y"], "G": ["x,y", "x", ""], "V": ["...", "x,...", "x,r..."]}
NAMES = ["A", "B", "AB", "F", "G", "V"]
OUTPUT_TOKEN = re.compile(
    r"""[A-Za-z_]\w*|\.?\d(?:[eEpP][-+]|[\w.])*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||[-+<>=!]=|\S"
)
# What the spec promises never to happen: a malformed condition or directive.
RULED_OUT = re.compile(
    "missing|not valid in|no (left|right) operand|invalid suffix|no expr|requires an identifier"
    "|#include|#line"
)


class Macros:
    def __init__(self, rng):
        self.rng, self.strings = rng, rng.random() < 0.55
        self.signatures = {name: rng.choice(choices) for name, choices in SIGNATURES.items()}
        self.names = rng.sample(["F", "G", "V"], rng.choice([2, 2, 3])) + rng.sample(
            NAMES[:3], rng.choice([1, 2])
        )

    def item(self, parameters, depth):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.3 and depth:
            return self.call(parameters, depth - 1)
        if roll < 0.58 and parameters:
            return rng.choice(parameters)
        if roll < 0.8:
            return rng.choice(self.names)
        return rng.choice(
            [
                "a",
                "1",
                "+",
                "-",
                "()",
                "(a)",
                "(,)",
                "1e",
                "<",
                "=",
                '"\\n"',
                "'\"'",
                "A",
                "B",
                "b",
                *["__COUNTER__"] * 3,
                *["__LINE__"] * 5,
            ]
        )

    def call(self, parameters, depth):
        rng = self.rng
        name = rng.choice([name for name in self.names if name in SIGNATURES])
        count = (
            self.signatures[name].count(",") + 1 + (rng.choice([-1, 0, 0, 1]) if name == "V" else 0)
        )
        sizes = [rng.choice([0, 1, 1, 1, 2]) if self.signatures[name] else 0 for _ in range(count)]
        arguments = [
            self.glue([self.item(parameters, depth) for _ in range(size)]) for size in sizes
        ]
        head = rng.choice([name] * 8 + [name + " ", name + " " + self.names[-1], *parameters])
        return head + "(" + rng.choice([",", ", "]).join(arguments) + ")"

    def glue(self, items):
        text = ""
        for item in items:
            touching = re.fullmatch(r"\w\w|e[-+]", text[-1:] + item[0])
            text += self.rng.choice([" "] * 9 + ["/**/"] if touching else ["", " "]) + item
        return text.strip()

    def define(self, name):
        rng, signature = self.rng, self.signatures.get(name)
        parameters = [p.rstrip(".") or "__VA_ARGS__" for p in (signature or "").split(",") if p]
        items = []
        for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3] if signature is None else [1, 2, 2, 3])):
            roll = rng.random()
            if roll < 0.17:
                operands = [p for p in parameters if p in "xy"] * 3 + ["A", "B", "1"]
                items.append(
                    rng.choice(["##", " ## "]).join(rng.choices(operands, k=rng.choice([2, 2, 3])))
                )
            elif roll < 0.27 and parameters and self.strings:
                items.append("#" + rng.choice(parameters))
            elif roll < 0.6 and name == "V":
                choices = ["a", "1", ",", "x##x", *parameters, self.item(parameters, 1)]
                inner = self.glue(rng.choices(choices, k=rng.randint(0, 2)))
                shape = rng.choice(["{}", "{}", "A##{}", "{}##B", "x##{}##1"])
                if self.strings:
                    inner = self.glue(
                        [*rng.choices(parameters, k=rng.randint(0, 2)), *[inner] * bool(inner)]
                    )
                    inner = rng.choice(["", " "]) + inner.replace("x##x", "#" + parameters[0])
                    shape = rng.choice(["{}", "{}", "#{}"]) if "##" not in inner else ""
                optional = shape.format(f"__VA_OPT__({inner})")
                items.append(
                    f"a,##{parameters[-1]} b" if not shape or rng.random() < 0.2 else optional
                )
            elif roll > 0.94:
                items.append(rng.choice([",", ",", "(", ")", self.names[0] + "("]))
            else:
                items.append(self.item(parameters, 1))
        return f"#define {name}{'' if signature is None else f'({signature})'} {self.glue(items)}"

    def source(self, deep):
        rng = self.rng
        lines = [self.define(name) for name in self.names]
        text = self.glue(
            [self.call([], 1 + deep), *(self.item([], 2) for _ in range(rng.randint(0, 2)))]
        )
        for _ in range(rng.choice([0, 1, 1, 2, 3])):
            text = self.break_line(text)
        if self.strings and rng.random() < 0.6:
            lines += ["#define S(s...)#s", "#define X(s...)S(s)"]
            text = f"X({text})"
        lines.append(text)
        if deep and rng.random() < 0.2:
            lines += [
                rng.choice(["#undef " + self.names[0], self.define(self.names[-1])]),
                "()" + self.call([], 1),
            ]
        if rng.random() < 0.3:
            return self.with_headers(lines)
        return ["\n".join(lines) + "\n", {}]

    def break_line(self, text):
        """Put the end of a line, and perhaps directives, beside a comma or a parenthesis."""
        rng = self.rng
        first, newline, rest = text.partition("\n")
        places = [at + rng.randint(0, 1) for at, c in enumerate(first) if c in "(,)"]
        if not places:
            return text
        at = rng.choice(places)
        breaks = ["\n", "\n", "\n", " //A\n", "/*\n*/", "\\\n", "\n#undef A\n", "\n#define B 2\n"]
        breaks += ["\n#ifdef B\n,\n#endif\n", "\n#if __COUNTER__\nA\n#else\n\n#endif\n"]
        return first[:at] + rng.choice(breaks) + first[at:] + newline + rest

    def with_headers(self, lines):
        rng, name = self.rng, self.rng.choice(self.names)
        push, pop = (f'#pragma {word}_macro("{name}")' for word in ("push", "pop"))
        pieces = [push, pop, pop, f"#undef {name}", "#line 20", "#line __LINE__", "__LINE__", name]
        pieces += [self.define(name), "(a)", self.names[0], self.call([], 0), "#line 010"]
        header = rng.choices([*pieces, "#pragma once"], k=rng.randint(1, 3))
        if rng.random() < 0.3:
            header += ["#if __COUNTER__<2", '#include "h"', *rng.choices(pieces), "#endif"]
        include = rng.choice(['#include "h"'] * 12 + ['#define H "h"\n#include H', '#include "g"'])
        middle = rng.choices([include, include, include, push, *pieces], k=rng.randint(1, 3))
        middle.insert(rng.randint(0, len(middle)), include)
        at = len(self.names)
        source = [*lines[:at], *[push] * (rng.random() < 0.3), *middle, *lines[at:]]
        return ["\n".join(source) + "\n", {"h": "\n".join(header) + "\n"}]


def expression(rng, depth, plain=False):
    roll = rng.random()
    if not depth or roll < 0.1:
        atoms = "0 0 1 2 7 -1 -5 0u 1u 3ul 2l 010 63 64 0x1f 'a' "
        atoms += "0xffffffffffffffff 9223372036854775807 A B"
        return rng.choice(
            atoms.split()
            + (
                []
                if plain
                else [
                    "defined A",
                    "defined(B)",
                    "F(A)",
                    "F(-2)",
                    "D(B)",
                    "D(N)",
                    "E N",
                    "F(E U)",
                    "__LINE__",
                ]
            )
        )
    a, b, c = (expression(rng, depth - 1, plain) for _ in range(3))
    if roll < 0.2:
        return f"{rng.choice('-~!+')}({a})"
    if roll < 0.35:
        return rng.choice(["({}?{}:{})", "{}?{}:{}"]).format(
            a, b, expression(rng, 0, plain) if depth > 1 else c
        )
    symbol = rng.choice("* / % / + - << >> < > <= >= == != & ^ | && ||".split())
    return rng.choice(["({} {} {})", "{} {} {}"]).format(a, symbol, b)


def conditional(rng, depth):
    def test():
        return rng.choice(
            ["({})<0", "({})&2", "{}", "({})>1", "({})>>8&1", "!({})", "({})>-200"]
        ).format(expression(rng, 2))

    def group():
        if depth and rng.random() < 0.3:
            return conditional(rng, depth - 1)
        return [rng.choice([*"abcdefgh", "A", "B", "#undef A", "#define B 1u", "#error"])]

    lines = [rng.choice(["#if " + test()] * 6 + ["#ifdef A", " # ifndef B"]), *group()]
    if rng.random() < 0.5:
        lines += [rng.choice(["#elif " + test()] * 4 + ["#elifdef B", "#elifndef A"]), *group()]
    return lines + (["#else", *group()] if rng.random() < 0.6 else []) + ["#endif"]


def generate(rng, deep):
    if rng.random() < 0.8:
        return Macros(rng).source(deep)
    lines = [
        f"#define A {expression(rng, 1, True)}",
        "#define F(x) x*x",
        *conditional(rng, int(deep)),
    ]
    helpers = {"D(": "#define D(x) defined(x)", "E ": "#define E defined", "U": "#define U A"}
    helpers |= {" N": "#define N B", "(N": "#define N B"}
    lines[:0] = dict.fromkeys(line for use, line in helpers.items() if use in "".join(lines))
    return ["\n".join(lines) + "\n", {}]


def corners():
    """Yield calls that the generator is unlikely to make."""
    # The marks around each kind of operand, which show in a string if the operand is empty.
    operands = [
        "x",
        "x##x",
        "x##1",
        "__VA_ARGS__",
        "__VA_OPT__()",
        "__VA_OPT__(a)",
        "__VA_OPT__(x)",
    ]
    for operand in operands:
        for body in (f"[{operand} ]", f"[ {operand}]"):
            lines = ["#define S(s)#s", "#define X(s)S(s)", f"#define V(x,...){body}"]
            yield ["\n".join([*lines, "X(V()) X(V(,1)) X(V(b))"]) + "\n", {}]


def answer(source, headers):
    command = ["gcc", "-E", "-P", "-undef", "-nostdinc", "-"]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in headers.items():
            Path(folder, name).write_text(text)
        done = subprocess.run(
            command, input=source, cwd=folder, capture_output=True, text=True, check=False
        )
    complaints = " ".join(re.findall("error: (.*)", done.stderr))
    if RULED_OUT.search(complaints) or len(" ".join(done.stdout.split())) > 90:
        return OUTSIDE
    return None if done.returncode else OUTPUT_TOKEN.findall(done.stdout)


if __name__ == "__main__":
    record(__file__, generate, lambda calls: [answer(*args) for args in calls], 0.06, 1.75)
    record_corners(__file__, corners(), answer)
