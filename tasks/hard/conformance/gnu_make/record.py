"""Records the cases from GNU Make 4.3. Run `PYTHONPATH=.. python record.py` in this folder."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from case_recording import OUTSIDE, record, record_corners


class Makefiles:
    def __init__(self, rng):
        self.rng = rng
        self.stems = rng.sample(["a", "ab", "b", "d/a"], rng.choice([1, 1, 2]))
        self.recipes = iter("FGHIJKLMNOPQRSTUVWXYZ")

    def pick(self, choices):
        return self.rng.choice(choices.split("|"))

    def name(self, suffixes="occy"):
        return (
            self.pick("h|p")
            if self.rng.random() < 0.2
            else f"{self.rng.choice(self.stems)}.{self.rng.choice(suffixes)}"
        )

    def text(self, names, depth):
        """Give text that uses only the variables in `names`, so that none refers to itself."""
        rng, roll = self.rng, self.rng.random()
        if not depth or roll < 0.2:
            if names and rng.random() < 0.65:
                return "$" + rng.choice(names)
            return self.pick("a.c|b a|d/a.c b|a  b.o |c|| a|b.c a.c")
        a, b = self.text(names, depth - 1), self.text(names, 0)
        variables = [name for name in names if name in "ABC"]
        if roll < 0.5 and variables:
            shapes = (
                "$(@:.c=.o)|$(@:a%=%x)|$(call @,{1})|$(call "
                "@,{1},{0})|$(value @)|$(flavor @)|$($(if {1},@))"
            )
            return self.pick(shapes).replace("@", rng.choice(variables)).format(a, b)
        if roll < 0.6:
            return f"$(foreach v,{a},{self.text([*names, 'v', 'v'], depth - 1)})"
        shapes = (
            "{0} {1}|{0}{1}|$(subst a,{1},{0})|$(patsubst "
            "%.c,x%,{0})|$(filter a% b,{0})|$(filter-out {1},{0})"
        )
        shapes += (
            "|$(if {1},{0}, n)|$(if {0} ,y)|$(or {1} ,{0})|$(and {1}, "
            "{0})|$(sort {0} {1})|$(words {0})"
        )
        shapes += (
            "|$(word 2,{0})|$(strip {0})|$(addprefix {1},{0})|$(join "
            "{0},{1})|$(dir {0})|$(notdir {0})"
        )
        shapes += "|$(basename {0})|$(suffix {0})|$(findstring {1},{0})|$(subst {1},-,{0})"
        return self.pick(shapes).format(a, b)

    def assignment(self, depth, symbols="=|=|:=|+=|+=|+=|?="):
        name, symbol = self.pick("A|A|B|B|C" if depth else "A|A|B"), self.pick(symbols)
        names = list("ABC" if symbol == ":=" else "ABC".partition(name)[2])
        if not depth:
            return (
                name
                + symbol
                + self.rng.choice([*"uvwxyz", "", "$@", *(f"${other}" for other in names[:2])])
            )
        return name + self.pick("| ") + symbol + self.text(names + self.rng.sample("12v", 1), depth)

    def recipe(self, variables):
        automatic = self.rng.sample(
            ["$^", "$?", "$?", "$<", "$*", "$+", "$|"], 1 if variables else 2
        )
        return f";{next(self.recipes)}$@,{','.join(automatic)}{',$A' * variables}."

    def needs(self, first, extra):
        rng = self.rng
        normal = first + [extra() for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))]
        return " ".join(normal) + ("|" + extra() if rng.random() < 0.15 else "")

    def pattern_rule(self, target, variables):
        later = "ocyz".partition(target)[2]
        source = self.pick("%|%|%|%|%|%|a%|d/%") + "." + self.rng.choice(later[0] * 2 + later)
        needs = self.needs([source], lambda: self.pick(f"h|p|%.{later[-1]}|%.{later[0]}"))
        recipe = self.recipe(variables) if self.rng.random() < 0.95 else ""
        return f"{self.pick('%|%|%|%|%|%|a%|d/%')}.{target}:{needs}{recipe}"

    def graph(self, deep):
        rng, variables = self.rng, self.rng.random() < 0.5
        lines = [self.pattern_rule(target, variables) for target in "oc" + self.pick("|o|c|y|oy")]
        lines.append(
            "t:"
            + self.needs([stem + ".o" for stem in self.stems], self.name)
            + self.recipe(variables)
        )
        for _ in range(rng.randint(2, 4 + deep) - 2 * variables):
            roll = rng.random()
            if roll < 0.25:
                lines.append(self.pick(".PHONY:|.INTERMEDIATE:|.INTERMEDIATE:") + self.name("ccy"))
            elif roll < 0.35:
                targets = " ".join(stem + ".o" for stem in self.stems)
                lines.append(f"{targets}:%.o:%.{self.pick('c|y')}{self.recipe(variables)}")
            else:
                target = self.pick(f"t|h|p|h p|{self.name()}|{self.name()}")
                recipe = self.recipe(variables) if rng.random() < 0.45 else ""
                lines.append(f"{target}:{self.needs([], self.name)}{recipe}")
        for _ in range(rng.randint(3, 4 + deep) * variables):
            scope = self.pick(f"||t:|t:|%.o:|%.c:|a%:|{self.name()}:|{self.name()}:")
            lines.append(
                scope + (self.assignment(0, "=|:=|+=|+=") if "%" in scope else self.assignment(0))
            )
        rng.shuffle(lines)
        chances = {"o": 0.6, "c": 0.25, "y": 0.7, "z": 0.6}
        names = [
            f"{stem}.{end}" for stem in self.stems for end in "ocyz" if rng.random() < chances[end]
        ]
        names += [name for name in "thp" if rng.random() < 0.7]
        names = [name for name in names if ".INTERMEDIATE:" + name not in lines]
        goals = ["t"] if rng.random() < 0.8 else rng.sample(["t", self.name()], 2)
        return ["\n".join(lines), {name: rng.randint(1, 4) for name in names}, goals]

    def variables(self, deep):
        rng, lines = self.rng, []
        for _ in range(rng.randint(3, 4 + deep)):
            roll, line = rng.random(), self.assignment(rng.choice([1, 1, 2]))
            if roll < 0.15:
                sides = f"({self.text('ABC', 0)} ,{self.text('ABC', 0)})"
                line = f"{self.pick(f'ifdef A|ifndef B|ifeq {sides}|ifneq {sides}')}\n{line}\n"
                line += self.pick(f"endif|else\n{self.assignment(0)}\nendif")
            elif roll < 0.3:
                inner = self.pick("|t:") + self.assignment(0) + self.pick("$v|$$v")
                line = f"$(foreach v,a b,$(eval {inner}))"
            elif roll < 0.45:
                line = "t:" + line
            lines.append(line)
        return ["\n".join([*lines, f"t:;T$A,$B,{self.text('ABC', 2)}."]), {}, ["t"]]


def generate(rng, deep):
    makefiles = Makefiles(rng)
    return makefiles.variables(deep) if rng.random() < 0.22 else makefiles.graph(deep)


def answer(text, times, goals):
    if len(text) > 250 or re.search(r":\w ?\+= *$", text, re.MULTILINE):
        return OUTSIDE
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Makefile").write_text(text + "\n")
        for name, time in times.items():
            path = Path(folder, name)
            path.parent.mkdir(exist_ok=True)
            path.touch()
            os.utime(path, (10**9 + time,) * 2)
        command = ["make", "-n", "-r", *goals]
        done = subprocess.run(
            command, cwd=folder, env={}, capture_output=True, text=True, check=False
        )
    if done.returncode and "No rule to make" not in done.stderr:
        return OUTSIDE
    lines = [line for line in done.stdout.splitlines() if not re.match("make: |rm ", line)]
    dull = not lines or (done.returncode and len(lines) < 2)
    if (dull and len(text) % 20) or len("".join(lines)) > 90:
        return OUTSIDE
    return lines + ["error"] * bool(done.returncode)


def corners():
    """Give calls of functions whose last argument has commas."""
    texts = """foreach v,a b,$v,x|foreach v,a b,,$v,|foreach v,$A,$(if $v,$v,n),$v|if ,y,n,m
        |if a,y,n,m|subst a,b,a,c,a|findstring c,a,b,c|patsubst %.c,%.o,a,b.c c|filter a%,a,b c,a
        |filter-out a%,a,b c,a|strip a,  b|sort b,a a,b|words a,b c|word 2,a,b c,d|addprefix x,a,b c
        |join a b,c,d e|dir a,b/c|notdir a/b,c|suffix a.b,c|basename a,b.c"""
    for text in texts.split("|"):
        yield [f"A=p,q r\nt:;T$({text.strip()}).", {}, ["t"]]


if __name__ == "__main__":
    record(__file__, generate, lambda calls: [answer(*args) for args in calls], scale=0.82)
    record_corners(__file__, corners(), answer)
