"""Records the cases from GNU Bash 5.2.15. Run `PYTHONPATH=.. python record.py` in this folder."""

import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from case_recording import OUTSIDE, record, record_corners

VALUES = [
    "",
    "",
    "a",
    "ab",
    "a b",
    " a ",
    "a:b",
    ":a",
    "b:",
    "a::b",
    " : ",
    "a : b",
    "*",
    "a*",
    "?",
]
VALUES += ["[ab]", "abab", "Ba.b", "&", "aab b", " ", "-1", "b-a", "A", "aB 1"]
AT_LIST = re.compile(r"\[@|[${]@|!q")
OPTIONS = ["nounset", "nullglob", "dotglob", "nocaseglob", "nocasematch"]
NUMBERS = ["0", "1", "2", "3", "-1", "-2", "1+1", "010", ""]


class Words:
    def __init__(self, rng):
        self.rng, self.separators = (
            rng,
            rng.choice([None] * 4 + [":", ":", ": ", " :", "", " ", "-", "b:"]),
        )
        self.lists = []  # The styles of the lists in the present word.

    def list_style(self):
        """Choose "@" or "*" for another list, or None if the spec allows no more."""
        if self.separators in (": ", " :") or "*" in self.lists:
            return None
        self.lists.append("@" if self.lists else self.rng.choice("@@*"))
        return self.lists[-1]

    def whole_word(self, depth):
        self.lists = []
        return self.word(depth, self.rng.choice([1, 2, 2, 3]))

    def pick(self, choices):
        return self.rng.choice(choices.split())

    def arithmetic(self, depth):
        rng, roll = self.rng, self.rng.random()
        if not depth:
            return self.pick(
                "0 1 2 3 7 i j i j k i++ j-- ++i --j ${j:-4} 0x1f 017 2#101 $# -2 !i ~j "
                "n n[i] n[j++] n[-1] n[1]++ --n[i++] ${n[2]:-1} ${#n[@]} m"
            )
        a, b = self.arithmetic(depth - 1), self.arithmetic(rng.randrange(depth))
        if roll < 0.2:
            target = self.pick("i j k i m n n[1] n[i] n[i++] n[j+2] j[1]")
            return f"({target}{self.pick('= = += -= *= /= %= <<= |= ^=')}{a})"
        if roll < 0.3:
            return f"{a}?{b}:{self.arithmetic(0)}"
        if roll < 0.37:
            return f"({a})**{self.pick('2 3 0 2**3 41')}"
        symbol = self.pick("+ - * / % + - * << >> < > <= >= == != & ^ | && || && || ,")
        return rng.choice(["{} {} {}", "({} {} {})"]).format(a, symbol, b)

    def pattern(self, depth):
        rng, parts = self.rng, []
        for _ in range(rng.choice([1, 1, 2, 2, 3])):
            roll = rng.random()
            if roll < 0.2 and depth and "*" not in "".join(parts) and "$" not in "".join(parts):
                options = [self.pick("a b ab a? [ab] ?b : +(a)") for _ in range(rng.randint(1, 2))]
                parts.append(self.pick("+ @ + @ ? * !") + "(" + "|".join(options) + ")")
            elif roll < 0.35:
                parts.append(
                    self.pick(
                        """$x "$x" ${y} "$y" $1 ${u:-a*} ${x%?} """
                        """${u:=a} $((i++)) $'\\x61' '*' \\? "a" """
                    )
                )
            else:
                parts.append(
                    rng.choice(
                        [
                            *"aabb***??: ",
                            "[ab]",
                            "[!a]",
                            "[a-c]",
                            "[^:b]",
                            "[]a]",
                            "B",
                            "[[:upper:]]",
                            "[![:alpha:]:]",
                            "[[:digit:]A]",
                            '[a"-"c]',
                        ]
                    )
                )
        return "".join(parts)

    def operand(self, depth, quoted, lists):
        rng = self.rng
        parts = []
        for _ in range(rng.choice([0, 1, 1, 2, 2, 3])):
            roll = rng.random()
            if roll < 0.35:
                parts.append(self.parameter(depth - 1, quoted, False))
            elif roll < 0.45 and lists and not quoted and self.list_style() == "@":
                return self.pick('"$@" "${a[@]}" "a$@"')
            elif roll < 0.5 and quoted:
                parts.append(rng.choice(['"a b"', '""', "'a'", '"$x"', "'$y'", "\\$"]))
            elif roll < 0.6 and not quoted:
                parts.append(rng.choice(['"a b"', "''", '""', "'*'", "\\ ", '"$x"', '"$y"', "':'"]))
            else:
                parts.append(rng.choice(["a", "b", " ", ":", "*", "a b", "."]))
        return "".join(parts)

    def parameter(self, depth, quoted, lists):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.1:
            return "$((" + self.arithmetic(rng.randint(1, 2)) + "))"
        many = lists and rng.random() < 0.45 and self.list_style()
        name = self.pick(
            f"{many} a[{many}]" if many else "x x x y y u 1 2 a a[1] a[i++%2] !r !r a[3] n[j] a[-2]"
        )
        if many and rng.random() < 0.25:
            name = self.pick(f"n[{many}] u[{many}]" + (" !q" if many == "@" else ""))
        if many and self.separators != "" and rng.random() < 0.06:
            return f"${{!{self.pick('a n')}[{many}]}}"
        if roll < 0.25 or depth < 0 or (many and not quoted and self.separators == ""):
            return "$" + name if len(name) == 1 else "${" + name + "}"
        if roll < 0.3:
            return self.pick("${#x} ${#a[@]} ${#1} $# $i ${#a[1]} ${#@} ${a[-1]}")
        if roll < 0.34:
            return "${" + name + "@" + self.pick("U L u") + "}"
        if roll < 0.56 and (not many or roll < 0.46):
            assignable = name in ("x", "y", "u", "a", "a[1]", "a[3]")
            symbol = self.pick(":- - :+ + :- :+ :? ?" + (" := = :=" if assignable else ""))
            return (
                "${"
                + name
                + symbol
                + self.operand(depth, quoted, lists and "=" not in symbol)
                + "}"
            )
        if roll < 0.67:
            offset = rng.choice(["0", "1", "2", " -1", "(-2)", " -3", "i", "i++", "n[1]", "3"])
            return f"${{{name}:{offset}{rng.choice(['', '', ':1', ':2', ':0', ':-1', ':j'])}}}"
        if roll < 0.8:
            return "${" + name + self.pick("# ## % %%") + self.pattern(1) + "}"
        if roll < 0.95:
            pattern = self.pattern(1)
            if re.search(r"[?*!]\(", pattern):
                pattern = self.pattern(0)
            new = rng.choice(
                [
                    "",
                    "/",
                    "/c",
                    "/&&",
                    "/ ",
                    "/:&",
                    "/\\&",
                    '/"&"',
                    "/$y",
                    '/"$y"',
                    "/*",
                    "/$((j++))&",
                    "/${u:=&}",
                ]
            )
            return "${" + name + self.pick("/ // // /# /%") + pattern + new + "}"
        return "${" + name + self.pick("^ ^^ , ,,") + rng.choice(["", "", "a", "[bB]"]) + "}"

    def double_quotes(self, depth):
        rng = self.rng
        literals = ["a", " ", ":", "*", "'", "\\$", "\\a", '\\"', "{a,b}"]
        parts = [
            self.parameter(depth, True, True) if rng.random() < 0.75 else rng.choice(literals)
            for _ in range(rng.choice([1, 1, 2]))
        ]
        if any(AT_LIST.search(part) for part in parts):
            parts = [part if AT_LIST.search(part) or part[0] != "$" else "${x}" for part in parts]
        if len(parts) > 1 and all(AT_LIST.search(part) for part in parts):
            parts = [part if len(part) < 8 else "$@" for part in parts]
        return '"' + "".join(parts) + '"'

    def braces(self, depth):
        rng = self.rng
        if rng.random() < 0.3:
            return (
                "{" + self.pick("1..2 2..0 a..b c..a..2 08..10 -1..01 1..6..-4 3..3 0..1..0") + "}"
            )
        options = [
            self.word(depth - 1, rng.choice([0, 1, 1])) for _ in range(rng.choice([1, 2, 2, 2]))
        ]
        return "{" + (",".join(options) or "a") + "}"

    def word(self, depth, size):
        rng, parts = self.rng, []
        for _ in range(size):
            roll = rng.random()
            if roll < 0.42:
                parts.append(self.parameter(depth, False, True))
            elif roll < 0.68:
                parts.append(self.double_quotes(depth))
            elif roll < 0.78 and depth >= 0:
                parts.append(self.braces(depth))
            else:
                parts.append(
                    rng.choice(
                        [
                            *"ab:*?.",
                            "''",
                            '""',
                            "'a *'",
                            "\\ ",
                            "\\*",
                            "[ab]",
                            "\\,",
                            "$'\\x2a'",
                            "$'\\'\\t,'",
                            "A",
                        ]
                    )
                )
        return "".join(parts)


def sparse(rng, values):
    return [
        *(
            rng.choice([None, rng.choice(values), rng.choice(values)])
            for _ in range(rng.randint(0, 3))
        ),
        rng.choice(values),
    ]


def generate(rng, deep):
    words = Words(rng)
    line = " ".join(words.whole_word(1 + deep) for _ in range(rng.randint(2, 3 + deep)))
    variables = {name: rng.choice(VALUES) for name in "xy" if rng.random() < 0.9}
    variables |= {name: rng.choice(NUMBERS) for name in "ij"}
    variables |= {
        "a": sparse(rng, VALUES),
        "n": sparse(rng, NUMBERS),
        "q": rng.choice(["n[@]", "a[@]"]),
        "k": "i+1",
        "r": rng.choice([*"xyu1", "a[1]", "a[-1]"]),
    }
    variables = {
        name: value for name, value in variables.items() if name in line or name in "xyian"
    }
    if words.separators is not None:
        variables["IFS"] = words.separators
    arguments = rng.choices(VALUES, k=rng.randint(0, 3))
    return [
        line,
        variables,
        arguments,
        rng.sample(["a", "ab", "b", ".a", "a b", "B"], rng.randint(0, 3)),
        [option for option in OPTIONS if rng.random() < 0.15],
    ]


def assignment(name, value):
    if isinstance(value, str):
        return f"{name}={shlex.quote(value)}"
    items = [f"[{at}]={shlex.quote(item)}" for at, item in enumerate(value) if item is not None]
    return f"{name}=({' '.join(items)})"


def answer(line, variables, arguments, files, options):
    if len(line) > 150:
        return OUTSIDE
    script = [assignment(*item) for item in variables.items()]
    script += [f"shopt -s{'o' * (option == 'nounset')} {option}" for option in options]
    script += ["""show() { for word; do printf '%s\\0' "$word"; done; }""", "show " + line]
    with tempfile.TemporaryDirectory() as folder:
        for name in files:
            Path(folder, name).touch()
        command = ["bash", "-O", "extglob", "-c", "\n".join(script), "sh", *arguments]
        done = subprocess.run(
            command, cwd=folder, env={}, capture_output=True, text=True, check=False
        )
    # The spec promises that subscripts are in range and that arithmetic is well formed.
    if re.search("subscript|syntax error|recursion", done.stderr) or len(done.stdout) > 90:
        return OUTSIDE
    return None if done.stderr else done.stdout.split("\0")[:-1]


def corners():
    """Give patterns that can match an empty prefix or suffix."""
    for pattern in "*", "?(b)", "*(a|b)", "!(b)", "$u", "b*":
        for name in "x", "a[@]":
            line = " ".join(f'"${{{name}{symbol}{pattern}}}"' for symbol in ("%", "%%", "#", "##"))
            yield [line, {"x": "abab", "a": ["ab", None, "bb"]}, [], [], []]


if __name__ == "__main__":
    record(__file__, generate, lambda calls: [answer(*args) for args in calls], 0.04, 1.75)
    record_corners(__file__, corners(), answer)
