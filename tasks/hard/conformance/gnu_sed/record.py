"""Records the cases from GNU sed 4.9 on glibc 2.36. Run `PYTHONPATH=.. python record.py` here."""

import re
import subprocess

from case_recording import OUTSIDE, record

ATOMS = [*"aaaabbbc..B ", "[ab]", "[^a]", "[a-c]", "[^b\\n]", "\\w", "\\W", "\\s", "\\n", "\\."]
ATOMS += ["[[:upper:]]", "[^[:space:]]", "[].]"]
SLOW = ["(a|aa)+c", "(a+)+c", "((a|ab)(b|a))*c", "(.|a)*(.|a)*c", "(a|[ab]|aa)*b$"]


class Scripts:
    def __init__(self, rng):
        self.rng, self.extended, self.groups = rng, rng.random() < 0.7, 0

    def pick(self, choices):
        return self.rng.choice(choices.split(" "))

    def spell(self, operators):
        return operators if self.extended else re.sub(r"[(){}|+?]", r"\\\g<0>", operators)

    def branch(self, depth):
        """Give a sequence, and whether it can match the empty string."""
        rng, text, nullable = self.rng, "", True
        for _ in range(rng.choice([1, 1, 2, 2, 3])):
            atom, empty = rng.choice(ATOMS), False
            if depth and rng.random() < 0.5:
                self.groups += 1
                inner, empty = self.alternatives(depth - 1)
                atom = self.spell("(") + inner + self.spell(")")
            repeat = "" if empty else self.pick("      * * * + ? ? {2} {1,2} {2,}")
            text += atom + self.spell(repeat)
            nullable &= empty or repeat in ("*", "?")
        return text, nullable

    def alternatives(self, depth):
        branches = [self.branch(depth) for _ in range(self.rng.choice([1, 1, 2, 2, 3]))]
        return self.spell("|").join(text for text, _ in branches), any(
            empty for _, empty in branches
        )

    def regex(self, depth):
        rng, self.groups = self.rng, 0
        if rng.random() < 0.08:
            self.groups = 1
            return (
                self.spell("(")
                + self.spell(self.pick(". a+ [ab]+ a|ab \\w+ .*"))
                + self.spell(")")
                + self.pick(" .* \\n . b*")
                + "\\1"
            )
        branches = [
            self.pick("       ^ ^ \\b \\<")
            + self.branch(depth)[0]
            + self.pick("       $ $ \\b \\>")
            for _ in range(rng.choice([1, 1, 1, 2]))
        ]
        return self.spell("|").join(branches)

    def substitution(self, depth):
        rng = self.rng
        if rng.random() < 0.08:
            return f"s//{self.pick('- [&] &&')}/{self.pick(' g 2')}"
        regex = self.regex(depth)
        groups = [f"\\{number}" for number in range(1, min(self.groups, 9) + 1)]
        pieces = [
            "&",
            "&",
            "-",
            "x",
            "\\n",
            "\\&",
            "\\U&",
            "\\u&",
            "\\E",
            "\\L",
            "\\U",
            *groups * 3,
        ]
        pieces += [self.pick("\\u \\l") + group + "y" for group in groups[:1]]
        replacement = "".join(rng.choices(pieces, k=rng.randint(0, 3)))
        if groups and rng.random() < 0.6:
            replacement = "<" + ",".join(groups[:4]) + ">"
        return f"s/{regex}/{replacement}/{self.pick('   g g g 2 2g p gp 3')}{self.pick('     I M')}"

    def address(self, ranges=True):
        def pattern():
            simple = self.pick("a b c ^a b$ ^$ \\n B a.*b ")
            return f"/{simple if self.rng.random() < 0.8 else self.regex(0)}/"

        def flagged():
            text = pattern()
            return text + self.pick("     I M") * (text != "//")

        first = self.rng.choice(
            [flagged(), flagged(), self.pick("1 2 2 3 4"), self.pick("$ 1~2 0~3 2~2")]
        )
        if ranges and self.rng.random() < 0.55:
            last = self.rng.choice(
                [flagged(), self.pick("1 2 3 4 5"), self.pick("$ +0 +1 +2 ~2 ~3")]
            )
            first = ("0" if last[0] == "/" and self.rng.random() < 0.25 else first) + "," + last
        return first + self.pick("   !")

    def command(self, depth):
        rng, roll = self.rng, self.rng.random()
        address = self.address() if rng.random() < 0.55 else ""
        if roll < 0.25:
            return address + self.substitution(rng.choice([0, 0, 1]))
        if roll < 0.37 and depth:
            return self.address() + "{" + self.commands(depth - 1, rng.randint(1, 3)) + "}"
        if roll < 0.48:
            return address + self.pick("a a i c") + " " + self.pick("X Y") + "\n"
        if roll < 0.52:
            return self.address(False) + self.pick("q Q")
        return address + self.pick(
            "n n N N N D D P p d g G G h h H x x z = bx tx tx Tx b t y/ab/ba/ y/\\n/,/"
        )

    def commands(self, depth, count):
        return "".join(self.command(depth) + ";" for _ in range(count)).replace("\n;", "\n")


def generate(rng, deep):
    scripts, roll = Scripts(rng), rng.random()
    options = "E" * scripts.extended

    def text(lines, size):
        return "".join(
            "".join(rng.choices("aaaabbbcB .", k=rng.randint(0, size))) + "\n" for _ in range(lines)
        )

    if roll < 0.003:
        line = "".join(rng.choices(["a" * 20, "aab"], [3, 1], k=4))
        return ["E", f"s/{rng.choice(SLOW)}|.{{9}}/-/g", line + "\n"]
    if roll < 0.4:
        return [options, scripts.pick("  N;") + scripts.substitution(1 + deep), text(2, 12)]
    parts = [scripts.commands(1, 1) for _ in range(rng.randint(3, 5 + 2 * deep))]
    if re.search("[btT]x;", "".join(parts)):
        parts.insert(rng.randint(0, len(parts)), ":x;")
    return [options + scripts.pick("   n"), "".join(parts).rstrip(";"), text(rng.randint(4, 7), 3)]


def answer(options, script, text):
    if len(script) > 130:
        return OUTSIDE
    # The limits end the scripts that never do.
    command = [
        "timeout",
        "0.1",
        "prlimit",
        "--as=30000000",
        "sed",
        *(f"-{o}" for o in options),
        script,
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stdin.write(text)
        process.stdin.close()
        output = process.stdout.read(71)
        process.stdout.close()
        errors = process.stderr.read()
    if "no previous regular expression" in errors:
        return None
    return OUTSIDE if process.returncode or len(output) > 70 or output in ("", text) else output


if __name__ == "__main__":
    record(__file__, generate, lambda calls: [answer(*args) for args in calls], 0.01)
