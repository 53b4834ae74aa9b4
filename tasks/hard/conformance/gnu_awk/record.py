"""Records the cases from GNU Awk 5.4.1. Run `PYTHONPATH=.. python record.py` in this folder."""

import re
import subprocess
import tempfile
from pathlib import Path

import reference
from case_recording import OUTSIDE, record, record_corners

SORTED = 'BEGIN{PROCINFO["sorted_in"]="@ind_str_asc"}\n'
WORDS = "a b ab aab 1 2 10 9 0 0.0 1e1 +2 .5 010 -1 3x 2.50 1.".split()
REGEXES = "a b+ a* a|ab ^a b$ [0-9]+ [^0-9] b*|1 (a|ab)(b|1)? ^ $ . 0|0\\. :+ x* ^.|1".split()
STRINGS = ['""', '"a"', '"10"', '"9"', '"0"', '"1e1"', '" 2"', '"a:b 1"', '"2.50"', '":"']
SETTINGS = ['FS=":"', 'FS=":"', 'FS="[: ]"', 'FS=":|: +"', 'FS=""', 'FS=" "', 'FS="."', 'FS=" *"']
SETTINGS += ['OFS="-"', 'OFS=":"', 'OFS=""', 'ORS="|"', 'SUBSEP=":"']
SEPARATORS = ['RS=""', 'RS=""', 'RS=":"', 'RS="\\n+|:"', 'RS="a|ab"']
CONVERSIONS = "%d %s %s %3s %-3s %.1s %03d %+d %.2d %5.2d %.1f %+06.2f %.1e %g %.2g %*d %.*f %*s"
# From the loosest to the tightest.
ASSIGN, CHOICE, OR, AND, IN, MATCH, COMPARE, JOIN, ADD, MULTIPLY, UNARY, POWER, ATOM = range(13)


class Programs:
    """In a template, each of the marks in `fill` stands for a random part."""

    def __init__(self, rng):
        self.rng, self.arrays, self.calls, self.jumps = rng, "AAB", False, []

    def pick(self, choices):
        return self.rng.choice(choices.split())

    def fill(self, template, depth):
        rng = self.rng
        makers = {
            "@e": lambda: self.expression(depth, ASSIGN),
            "@p": lambda: self.expression(depth, JOIN),
            "@v": lambda: self.place(depth),
            "@w": lambda: self.fill(self.pick("x x y @a[1] @a[i++] @a[NR]"), 0),
            "@a": lambda: rng.choice(self.arrays),
            "@r": lambda: f"/{rng.choice(REGEXES)}/",
            "@d": lambda: '"' + rng.choice(REGEXES).replace("\\", "\\\\") + '"',
            "@n": lambda: self.pick(r'"-" "[&]" "" "&&" "\\&" "\\\\&" "1:" "a\\b" ":\\\\\\&" NR'),
            "@f": lambda: self.pick('"f1" "f2" "f2" "f3"'),
            "@s": lambda: self.statement(depth),
        }
        return re.sub("@.", lambda found: makers[found[0]](), template)

    def place(self, depth):
        shapes = "x x y y i $0 $1 $1 $2 $2 $3 $NF $i $(NF+1) $(i++) NF @a[1] @a[$1] @a[x] @a[i++]"
        return self.fill(self.pick(shapes + " @a[@e] @a[@e] @a[x,@e]" * (depth > 0)), depth - 1)

    def expression(self, depth, least):
        text, level = self.shape(depth)
        return text if level >= least else f"({text})"

    def shape(self, depth):
        rng, roll = self.rng, self.rng.random()
        if depth <= 0:
            if roll < 0.6:
                return self.place(0), ATOM
            return rng.choice([*STRINGS, *"0 1 2 3 10 .5 2.25 .1234567 NR FNR RT u".split()]), ATOM
        depth -= 1
        if roll < 0.38:
            return self.operation(depth)
        if roll < 0.5:
            return self.fill(f"@v{self.pick('= = = += -= *= %= /=')}@e", depth), ASSIGN
        if roll < 0.56:
            return self.fill(self.pick("@v++ @v++ @v-- ++@v --@v"), depth), POWER
        if roll < 0.62:
            template, arguments = self.format(depth)
            return f"sprintf({template},{arguments})", ATOM
        if roll < 0.78 and self.calls:
            return self.fill(self.pick("f(@e) f(@e,@a) f(@e,@a) f(@e,@a,@e) f()"), depth), ATOM
        shapes = """length(@e) length(@a) length() int(@e) toupper(@e) index(@e,"1") substr(@e,@e)
            substr($0,@e,@e) match(@e,@r) match($0,@d)_RLENGTH split(@e,@a) split($0,@a,@r)
            split($0,@a,@d) split(@e,@a,":") sub(@r,@n) gsub(@r,@n) gsub(@d,@n,@v) sub(@r,@n,@v)
            gsub(@r,@n,@v) (getline) (getline_@w) (getline<@f) (getline_@w<@f) close(@f) (@r)
            ((x,@e)_in_@a) FILENAME RSTART"""
        text = self.pick(shapes).replace("_", " ")
        return self.fill(text, depth), JOIN if "RLENGTH" in text else ATOM

    def operation(self, depth):
        level = self.rng.choice([*range(CHOICE, ATOM), COMPARE, COMPARE, COMPARE, JOIN, JOIN, ADD])
        left = self.expression(depth, level + (level in (CHOICE, IN, MATCH, COMPARE, POWER)))
        right = self.expression(depth, level + 1)
        if level == CHOICE:
            return f"{left}?{right}:{self.expression(depth, CHOICE)}", level
        if level == IN:
            return f"{left} in {self.rng.choice(self.arrays)}", level
        if level == MATCH:
            return left + self.fill(self.pick("~@r !~@r ~@d"), 0), level
        if level == JOIN:
            return f"{left} ({right})" if right[0] in "+-!" else f"{left} {right}", level
        if level == UNARY:
            return self.pick("- + ! !") + " " * (left[0] in "+-") + left, level
        if level == POWER:
            return left + self.pick("^2 ^-1^2 ^2^0").replace("-1^2", "1^2"), level
        symbols = {OR: "||", AND: "&&", COMPARE: "< <= > >= == == !=", ADD: "+ -"}
        symbol = self.pick(symbols.get(level, "* * / %"))
        return f"{left} {symbol} {right}" if level == ADD else left + symbol + right, level

    def format(self, depth):
        kinds = [self.pick(CONVERSIONS) for _ in range(self.rng.randint(1, 2))]
        arguments = [self.pick("3, -3, NF,") * ("*" in kind) + "@p" for kind in kinds]
        template = '"' + self.pick("| %% ,").join(kinds) + ';"'
        return template, self.fill(",".join(arguments), depth)

    def statement(self, depth):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.22:
            return (
                self.fill(self.pick("print print_@p print_@p,@p print_@p,$0,NF"), 2).replace(
                    "_", " "
                )
                + ";"
            )
        if roll < 0.27:
            return "printf {},{};".format(*self.format(1))
        if roll < 0.45:
            return self.fill("@v=@e;", rng.choice([0, 1, 1]))
        if roll < 0.53:
            return rng.choice(SETTINGS) + ";"
        if roll < 0.58:
            return self.fill(rng.choice(["delete @a[@e];", "delete @a;", "$0=$0;", "$1=$1;"]), 0)
        if roll < 0.68 and self.jumps:
            return self.fill(f"if(@e){rng.choice(self.jumps)};", 1)
        if roll < 0.85 and depth:
            return self.compound(depth - 1)
        return self.fill(self.pick("x=@e; y=@e; @a[@e]++;"), 2)

    def compound(self, depth):
        heads = ["for(k in @a){y=y k;@s@s}", "for(j=1;j<=NF&&j<4;j++){@s x=x $j;}"]
        heads += ["do{@s@s}while(++n%3);", "while((getline @w<@f)>0)@s", "for(x in @a)@s"]
        if self.rng.random() < 0.4:
            return self.fill(
                self.rng.choice(["if(@e)@s", "if(@e)@s else @s"]).replace("@e", "@p<@p"), depth
            )
        outer, self.jumps = self.jumps, [*self.jumps, *["break", "continue"] * 2]
        text = self.fill(self.rng.choice(heads), depth)
        self.jumps = outer
        return text

    def action(self, jumps, count, last=""):
        self.jumps = jumps
        return "{" + ("".join(self.statement(1) for _ in range(count)) + last).rstrip(";") + "}"

    def program(self, deep):
        rng, parts = self.rng, []
        if rng.random() < 0.3:
            self.arrays = "ATTL"
            last = self.fill(rng.choice(["return @e", "return x", "", "return m++%2?x:f(@e,L)"]), 1)
            parts.append("function f(x,T,y,L)" + self.action(["return", "exit"], 1, last))
            self.arrays, self.calls = "AAB", True
        settings = rng.choices(SETTINGS, k=rng.choice([0, 0, 1]))
        settings += rng.choices(SEPARATORS, k=rng.random() < 0.25)
        settings += rng.choices(['CONVFMT="%.2g"', 'OFMT="%.1f"'], k=rng.random() < 0.2)
        if settings:
            parts.append("BEGIN{" + ";".join(settings) + "}")
        for _ in range(rng.choice([1, 1, 1 + deep])):
            head = self.fill(rng.choice(["", "", "", "@p", "@r,@r", "@p,@p", "FNR==1,@r"]), 1)
            body = self.action(["next", "next", "nextfile", "exit"], rng.randint(1, 2 + deep))
            parts.append(head + body)
        parts.append(
            self.pick("1; 1; {print_x,y} {print_NF,$0,x} {print_$1<$2,$0<1}").replace("_", " ")
        )
        if rng.random() < 0.4:
            last = rng.choice(
                ["for(k in A)print k,A[k]", "print NR,$0,x RT", "print FNR,FILENAME,y"]
            )
            parts.append("END" + self.action(["exit"], rng.randint(0, 1), last))
        return "".join(parts)


def generate(rng, deep):
    def line():
        words = rng.choices(WORDS, k=rng.choice([0, 1, 2, 2, 3]))
        return "".join(word + rng.choice([" ", " ", ":", ": "]) for word in words)[:-1] + "\n"

    files = ["".join(line() for _ in range(rng.choice(sizes))) for sizes in ([1, 2, 3], [0, 1, 2])]
    return [Programs(rng).program(deep), [text[: rng.choice([None, None, -1])] for text in files]]


class BrokenPromiseError(Exception):
    pass


class Watcher(reference.Machine):
    """Runs a program only to see whether it keeps to what the spec says of all programs."""

    def tick(self):
        self.steps += 1
        if self.steps > 500 or self.depth > 10:
            raise BrokenPromiseError

    def set_field(self, index, value):
        if index > 30 or (not index and not isinstance(value, str)):
            raise BrokenPromiseError
        super().set_field(index, value)

    def set_count(self, value):
        if not (isinstance(value, float) and value.is_integer() and value < 30):
            raise BrokenPromiseError
        super().set_count(value)

    def call_gsub(self, regex, new, target=reference.RECORD, most=-1):
        if target == ("variable", "NF"):
            raise BrokenPromiseError
        if target[0] == "field":
            index = reference.to_number(self.run(target[1]))
            if index >= len(self.fields):
                raise BrokenPromiseError
            target = "field", ("constant", index)
        return super().call_gsub(regex, new, target, most)

    def text_of(self, value, style="CONVFMT"):
        text = super().text_of(value, style)
        if len(text) > 200 or (
            isinstance(value, float) and (abs(value) > 1e9 or str(value) == "-0.0")
        ):
            raise BrokenPromiseError
        return text


def keeps_promises(program, files):
    parser = reference.Parser(program)
    rules = parser.rules()
    try:
        Watcher(parser.functions, files).program(rules)
    except (BrokenPromiseError, OverflowError):
        return False
    except (reference.FatalError, ZeroDivisionError, ValueError):
        pass
    return True


def answer(program, files):
    if 'RS=""' in program and ("split" in program or any(set(text) == {"\n"} for text in files)):
        return OUTSIDE
    if "in A)$(i++)=" in program:  # In one such program gawk lost the fields that were assigned.
        return OUTSIDE
    if len(program) > 250 or not keeps_promises(program, files):
        return OUTSIDE
    command = ["gawk", SORTED + program, "f1", "f2"]
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(files, 1):
            Path(folder, f"f{number}").write_text(text)
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=folder, stdout=pipe, stderr=pipe, text=True) as process:
            output = process.stdout.read(91)
            process.stdout.close()
            errors = process.stderr.read()
    if re.search("fatal: (division by zero|attempt to access field|NF set to neg)", errors):
        return None
    erratic = re.search(r"inf|nan|-0(?![.\d]*[1-9])|\d{9}", output)
    return OUTSIDE if process.returncode or errors or erratic or len(output) > 90 else output


def corners():
    """Give each kind of jump in a loop over keys, alone and inside another loop."""
    for jump in "break", "continue", "next", "nextfile", "exit":
        loop = f'for(k in A){{if(A[k]=="b"){jump};x=x k A[k]}}'
        for body in loop, f'for(j in A){{{loop}x=x ":"}}':
            program = f'{{split($0,A);{body}x=x "."}}END{{print x,k,NR}}'
            yield [program, ["a b c\nc a\n", "b a\n"]]


if __name__ == "__main__":
    record(__file__, generate, lambda calls: [answer(*args) for args in calls], 0.03, 1.9)
    record_corners(__file__, corners(), answer)
