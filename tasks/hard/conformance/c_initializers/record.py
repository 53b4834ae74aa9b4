"""Records the cases from GCC 12.2 for x86-64. Run `PYTHONPATH=.. python record.py` here."""

import itertools
import re
import subprocess

from case_recording import OUTSIDE, record

MACROS = ["-DPACKED=__attribute__((packed))", "-DALIGN(n)=__attribute__((aligned(n)))"]
BITS = {
    "char": 8,
    "unsigned char": 8,
    "short": 16,
    "int": 32,
    "unsigned int": 32,
    "long": 64,
    "_Bool": 1,
}
DIRECTIVES = {"byte": 1, "value": 2, "long": 4, "quad": 8}


class Sources:
    """A shape is a scalar type's name, a pair of a shape and a length, or a dict of members."""

    def __init__(self, rng, layout):
        self.rng, self.layout = (
            rng,
            layout,
        )  # `layout` is how often packing and bit-fields are used.
        self.names, self.numbers, self.tags = (
            iter("abcdefghijklmnopqrstuvwyz" * 9),
            itertools.count(1),
            {},
        )

    def pick(self, choices):
        return self.rng.choice(choices.split("|"))

    def chance(self, share):
        return self.rng.random() < share

    def attributes(self, share):
        return " PACKED" * self.chance(share) + f" ALIGN({self.pick('1|2|4|8')})" * self.chance(
            share / 2
        )

    def dimensions(self, shape, share):
        text = ""
        while self.chance(share):
            length = self.rng.choice([1, 2, 2, 3])
            text, shape, share = f"[{length}]{text}", (shape, length), share / 2
        return text, shape

    def member(self, depth):
        rng, name = self.rng, next(self.names)
        if self.tags and self.chance(0.3):
            base, shape = rng.choice(list(self.tags.items()))
        elif depth and self.chance(0.45):
            base, shape = self.record(depth - 1)
            if self.chance(0.4):
                return base + ";", shape
        else:
            base = shape = rng.choice(list(BITS)) if self.chance(2 * self.layout) else "char"
            if self.chance(self.layout):
                widths = [
                    min(rng.choice([1, 3, 5, 7, 9, 13, 20, 31, 40]), BITS[base]) for _ in "ab"
                ]
                extra = self.pick(f"||,:0|,:{widths[1]}") + ";" if self.chance(0.8) else " PACKED;"
                return f"{base} {name}:{widths[0]}{extra}", {name: shape}
        text, shape = self.dimensions(shape, 0.35)
        if not text and self.chance(0.25):
            second = next(self.names)
            return f"{base} {name},{second};", {name: shape, second: shape}
        return f"{base} {name}{text}{self.attributes(self.layout / 4)};", {name: shape}

    def record(self, depth, tag=""):
        members = [self.member(depth) for _ in range(self.rng.choice([1, 2, 2, 2, 3]))]
        text = (
            self.pick("struct|struct|union")
            + tag
            + "{"
            + "".join(text for text, _ in members)
            + "}"
        )
        shape = {name: inner for _, shapes in members for name, inner in shapes.items()}
        return text + self.attributes(self.layout / 2), shape

    def expression(self, depth):
        rng = self.rng
        if not depth:
            if self.tags and self.chance(0.3):
                return f"{self.pick('sizeof|_Alignof')}({rng.choice(list(self.tags))})"
            return self.pick(
                "1|3|-7|200|2u|-1u|5l|~0ul|0x80000000|2147483648|0xffff|-2147483647|sizeof(int[2])"
            )
        a, b = self.expression(depth - 1), self.expression(rng.randrange(depth))
        if self.chance(0.3):
            return rng.choice(
                [f"({rng.choice([*BITS, 'unsigned short'])})({a})", f"({a}?{b}:-2)", f"-({a})"]
            )
        if self.chance(0.25):
            return f"({a}{self.pick('<<|>>')}{self.pick('1|7u|31l')})"
        return self.pick("({} {} {})|{} {} {}").format(a, rng.choice([*"+-*/%&^|<>/", "=="]), b)

    def number(self):
        if self.chance(0.3 * self.layout):
            return self.expression(self.rng.randint(1, 2))
        return "-" * self.chance(self.layout) + str(next(self.numbers))

    def designators(self, shape):
        rng, text = self.rng, ""
        while not isinstance(shape, str) and (not text or self.chance(0.65)):
            if isinstance(shape, dict):
                name, shape = rng.choice(list(shape.items()))
                text += "." + name
            else:
                shape, length = shape
                low, high = sorted(rng.choices(range(length), k=2))
                text += f"[{low} ... {high}]" if low < high and self.chance(0.35) else f"[{high}]"
        return text, shape

    def value(self, shape, depth):
        """`shape` is None where the generator has lost track of the position."""
        if isinstance(shape, tuple) and shape[0] == "char" and self.chance(0.6):
            return self.pick('"A"|"BC"|"DEF"|""|{"G"}')
        if depth and self.chance(0.1 if isinstance(shape, str) else 0.3):
            return self.braces(
                None if isinstance(shape, str) else shape,
                depth - 1,
                self.rng.choice([0, 1, 1, 2, 3]),
            )
        return self.number()

    def braces(self, shape, depth, count):
        entries = []
        for _ in range(count):
            if shape and self.chance(0.45):
                text, inner = self.designators(shape)
                entries.append(f"{text}={self.value(inner, depth)}")
            elif (not entries or entries[-1].endswith('"')) and self.chance(0.2):
                entries.append('"HI"')  # Elsewhere it might land inside an array of characters.
            else:
                entries.append(self.value(None, depth if self.chance(0.5) else 0))
        return "{" + ",".join(entries) + "}"

    def pragma(self):
        return f"\n#pragma pack({self.pick('1|2|2|4|')})\n" * self.chance(self.layout / 2)

    def source(self, deep):
        text = self.pragma()
        if self.chance(0.4):
            first, shape = self.record(0, " S")
            self.tags[first.partition("{")[0]] = shape
            text += first + ";" + self.pragma()
        base, shape = self.record(1 + deep)
        dimensions, shape = self.dimensions(shape, 0.4)
        if self.chance(0.5):
            dimensions = re.sub(r"\d", "", dimensions, count=1)
        braces = self.braces(shape, 2, self.rng.randint(3, 7 + 2 * deep))
        return f"{text}{base} x{dimensions}={braces};".lstrip()


def generate(rng, deep):
    return [Sources(rng, rng.choice([0.05, 0.05, 0.5])).source(deep)]


def compile_all(sources):
    """Compile many sources at once, with the names of each kept apart by its index."""
    text = ""
    for index, source in sources.items():
        text += f'#pragma pack()\n#line 1 "case{index}"\n'
        text += re.sub(r"(?<= )(x(?=[=[])|S)", rf"\g<0>{index}", source) + "\n"
    command = ["gcc", "-S", "-xc", "-o-", "-Werror=int-conversion", *MACROS, "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def read_bytes(assembly):
    data = b""
    for word, operand in re.findall(r"\t\.(\w+)\t(.*)", assembly):
        if word in DIRECTIVES:
            size = DIRECTIVES[word]
            data += (int(operand) % 256**size).to_bytes(size, "little")
        elif word == "zero":
            data += bytes(int(operand))
        elif word in ("ascii", "string"):
            text = operand[1:-1].encode().decode("unicode_escape")
            data += text.encode("latin-1") + b"\0" * (word == "string")
    return data.hex() if 2 < len(data) <= 40 else OUTSIDE


def answer_all(calls):
    sources = {str(index): source for index, [source] in enumerate(calls) if len(source) <= 220}
    while (done := compile_all(sources)).returncode:
        for index in set(re.findall(r"case(\d+):[\d:]+ (?:internal compiler )?error", done.stderr)):
            del sources[index]
    excess = re.findall(r"case(\d+):[\d:]+ warning: excess", done.stderr)
    answers = [OUTSIDE] * len(calls)
    for index, assembly in re.findall(r"\nx(\d+):(.*?)\.(?:globl|ident)", done.stdout, re.DOTALL):
        if excess.count(index) < 2:
            answers[int(index)] = read_bytes(assembly)
    return answers


if __name__ == "__main__":
    record(__file__, generate, answer_all)
