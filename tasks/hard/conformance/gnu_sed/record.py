"""Records the cases from GNU sed 4.9 on glibc 2.36. Run `PYTHONPATH=.. python record.py` here."""

import re
import subprocess
import tempfile
from pathlib import Path

from case_recording import OUTSIDE, record

ATOMS = [*"aaaabbbc..B ", "[ab]", "[^a]", "[a-c]", "[^b\\n]", "\\w", "\\W", "\\s", "\\n", "\\."]
ATOMS += ["[[:upper:]]", "[^[:space:]]", "[].]", "\\S", "\\t", "\\*", "[*+^-]", "[\\.]", "\\$"]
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
        if not self.extended and rng.random() < 0.1:
            text, nullable = "*", False
        for _ in range(rng.choice([1, 1, 2, 2, 3])):
            atom, empty = rng.choice(ATOMS), False
            if rng.random() < 0.12:
                atom = self.pick("\\+ \\? \\( \\^" if self.extended else "+ + ? ( a^ $a")
            if depth and rng.random() < 0.5:
                self.groups += 1
                inner, empty = self.alternatives(depth - 1)
                atom = self.spell("(") + inner + self.spell(")")
            repeat = "" if empty else self.pick("      * * * + ? ? {2} {1,2} {2,} {,2}")
            text += atom + self.spell(repeat)
            nullable &= empty or repeat in ("*", "?", "{,2}")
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
        branches = [self.branch(depth)[0] for _ in range(rng.choice([1, 1, 1, 2]))]
        # glibc misplaces groups when alternatives that tie end in anchors.
        ends = "" if self.groups and branches[1:] else "       $ $ \\b \\> \\'"
        branches = [
            self.pick(" ^" if text[0] == "*" else "       ^ ^ \\b \\< \\`") + text + self.pick(ends)
            for text in branches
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
            "\\t",
            "\\\\",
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
        flags = self.pick("   g g g 2 2g p gp 3") + self.pick("     I M MI")
        flags += "w /dev/stdout\n" * (rng.random() < 0.08)
        return "s" + self.delimit(regex, replacement) + flags

    def delimit(self, *parts):
        delimiter = self.pick("/ / / / , | + ?")
        if any(delimiter in found for found in re.findall(r"\[.*\]", parts[0])):
            delimiter = "/"
        for part in parts:
            if delimiter in re.findall(r"\\(.)", part):
                delimiter = "/"
        return delimiter + "".join(
            p.replace(delimiter, "\\" + delimiter) + delimiter for p in parts
        )

    def address(self, ranges=True):
        def pattern():
            simple = self.pick("a b c ^a b$ ^$ \\n B a.*b ")
            text = self.delimit(simple if self.rng.random() < 0.8 else self.regex(0))
            return text if text[0] == "/" else "\\" + text

        def flagged():
            text = pattern()
            return text + self.pick("     I M") * (
                text[-1] != text[-2] or text[-3:-2] not in ("", "\\")
            )

        first = self.rng.choice(
            [flagged(), flagged(), self.pick("1 2 2 3 4"), self.pick("$ 1~2 0~3 2~2")]
        )
        if ranges and self.rng.random() < 0.55:
            last = self.rng.choice(
                [flagged(), self.pick("1 2 3 4 5"), self.pick("$ +0 +1 +2 ~2 ~3")]
            )
            first = ("0" if last[0] in "/\\" and self.rng.random() < 0.25 else first) + "," + last
        return first + self.pick("   !")

    def command(self, depth):
        rng, roll = self.rng, self.rng.random()
        address = self.address() if rng.random() < 0.55 else ""
        if roll < 0.17:
            return address + self.substitution(rng.choice([0, 0, 1]))
        if roll < 0.28 and depth:
            return self.address() + "{" + self.commands(depth - 1, rng.randint(1, 3)) + "}"
        if roll < 0.37:
            text = rng.choice([" X", " Y", " X;}", "\\\n Y", "\\\nX\\\nY"])
            return address + self.pick("a a i c c") + text + "\n"
        if roll < 0.48:
            target = rng.choice(["r f2", "r f3", "R f1", "R f1", "R f2", "R f3", "w", "W"])
            return address + target + " /dev/stdout" * (target in "wW") + "\n"
        if roll < 0.485:
            return "#p;}\n"
        if roll < 0.52:
            return self.address(False) + self.pick("q Q")
        return address + self.pick(
            "n n N N N D D P p d g G G h h H x x z = bx tx tx Tx b t y/ab/ba/ y/\\n/,/ "
            "F l l2 l5 l0 l3 x g y,a\\,,\\t\\\\,"
        )

    def commands(self, depth, count):
        return "".join(self.command(depth) + ";" for _ in range(count)).replace("\n;", "\n")


def generate(rng, deep):
    scripts, roll = Scripts(rng), rng.random()
    options = "E" * scripts.extended

    def text(lines, size):
        letters = (
            "aaaaaabbbbccB .\t" + "*+^$|?(," * (rng.random() < 0.4) + "\n\n" * ("z" in options)
        )
        end = "\0" if "z" in options else "\n"
        whole = "".join(
            "".join(rng.choices(letters, k=rng.randint(0, size))) + end for _ in range(lines)
        )
        return whole[:-1] if rng.random() < 0.45 else whole

    if roll < 0.002:
        line = "".join(rng.choices(["a" * 20, "aab"], [3, 1], k=4))
        return ["E", f"s/{rng.choice(SLOW)}|.{{9}}/-/g", [line + "\n"]]
    if roll < 0.3:
        return [options, scripts.pick("  N;") + scripts.substitution(1 + deep), [text(2, 12)]]
    options += scripts.pick("    n") + scripts.pick("  s") + scripts.pick("     z")
    parts = [scripts.commands(1, 1) for _ in range(rng.randint(4, 6 + 2 * deep))]
    if re.search("[btT]x;", "".join(parts)):
        parts.insert(rng.randint(0, len(parts)), ":x;")
    files = [text(rng.choice([0, 1, 2, 2, 3, 3, 4]), 3) for _ in range(rng.randint(2, 3))]
    return [options, "".join(parts).rstrip(";"), files]


def answer(options, script, files):
    if len(script) > 150 or ("z" in options and "M" in script):
        return OUTSIDE
    if "M" in script and re.search(r"\\[`']", script):
        return OUTSIDE
    names = [f"f{number + 1}" for number in range(len(files))]
    # The limits end the scripts that never do.
    command = ["timeout", "0.15", "prlimit", "--as=30000000", "sed"]
    command += [*(f"-{option}" for option in options), script, *names]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip(names, files, strict=True):
            Path(folder, name).write_text(text)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, cwd=folder, env={"LC_ALL": "C"}, stdout=pipe, stderr=pipe, text=True
        ) as process:
            output = process.stdout.read(91)
            process.stdout.close()
            errors = process.stderr.read()
    if "no previous regular expression" in errors:
        return None
    dull = output in ("", "".join(files))
    return OUTSIDE if process.returncode or len(output) > 90 or dull else output


if __name__ == "__main__":
    record(__file__, generate, lambda calls: [answer(*args) for args in calls], 0.01, 2.4)
