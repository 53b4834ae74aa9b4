"""Records the cases from jq 1.7.1. Run `PYTHONPATH=.. python record.py` in this folder."""

import json
import re
import subprocess
from typing import NamedTuple

from case_recording import OUTSIDE, record, record_corners

# Hides the wording of jq's own errors, as the spec says.
HIDE_MESSAGE = 'catch (if type == "string" or (.__jq? // false) then "E" end | '


class Context(NamedTuple):
    variables: tuple = ()
    filters: tuple = ()
    labels: tuple = ()


class Programs:
    def __init__(self, rng):
        self.rng = rng

    def pick(self, choices):
        return self.rng.choice(choices.split())

    def fill(self, template, depth, context):
        """Replace each capital letter: Expression, Term, Path, Key, Condition, Source, Number."""
        makers = {"E": self.expression, "T": self.term, "P": self.path, "C": self.condition}
        makers |= {"K": self.key, "S": self.source, "N": lambda *_: self.pick("0 1 1 2 2 3 1,2")}
        return "".join(
            makers[c](self.rng.randint(depth - 1, depth), context) if c in makers else c
            for c in template
        )

    def key(self, *_):
        return self.pick('0 0 1 -1 2 -2 0,1 1,0 "a","b" 1: :1 :-1 1:2 -2: 2:1 (0,1):(1,2) 0,"a"')

    def source(self, depth, context):
        return self.fill(
            self.pick(
                ".[] .[] .[] .[]? (..) inputs (input,T) limit(2;inputs) range(N) "
                "range(1;4) (T,T) (P) range(N;0;-1)"
            ),
            depth - 1,
            context,
        )

    def condition(self, depth, context):
        shapes = (
            '. .>1 .<2 .==1 .!=null type=="array" type=="number" length>1 .a? '
            ".[]? T>T T==T T<=T T>=T true,false input"
        )
        return self.fill(
            self.rng.choice([*shapes.split(), "T and T", "T or T", "T|not"]), depth - 1, context
        )

    def path(self, depth, context):
        if depth <= 0:
            shapes = (
                ".a .b .c .[] .[] .[]? .[K] .[K] .[K]? .a[K] .a[] .[][]? "
                ".[].a? .b.a .a? .. .[K][K] .[][K]?"
            )
            if self.rng.random() < 0.1:
                shapes = '(.a?//null) (.[]?|null) (.[K]?|not) false (.c?|input) (..|.==1) ("a")'
            return self.fill(self.pick(shapes.replace("?//", "?|.//")), 0, context)
        shapes = (
            "P,P P,P P|P P|select(C) ..|select(C) (P)//(P) first(P) "
            "limit(N;P) (P)? (P)[K]? .[]|select(C)"
        )
        shapes = [
            *shapes.split(),
            "if C then P else P end",
            'getpath(["a",1],["b"])',
            "S as $x|P",
            "def p:P;p|p?",
            "try (P,error) catch (null)",
            "try (P|P) catch (empty),P",
            "label $o|P|.,(select(C)|break $o)",
            "limit(3;recurse(P;C))",
            "(P)//null|P",
            ".[input|length]?",
        ]
        return "(" + self.fill(self.rng.choice(shapes), depth - 1, context) + ")"

    def term(self, depth, context):
        rng = self.rng
        if depth > 0:
            return f"({self.expression(depth, context)})"
        if context.labels and rng.random() < 0.2:
            return f"(.,break {rng.choice(context.labels)})"
        if (context.variables or context.filters) and rng.random() < 0.55:
            return rng.choice(context.variables + context.filters)
        if rng.random() < 0.3:
            return f"({self.path(0, context)})".replace("(.a)", ".a").replace("(.[])", ".[]")
        atoms = (
            '. . . . 1 2 0 (-1) "a" null false [] [1] [.] {} {a:.} '
            "(1,2) (null,3) empty error length input input (input?) (input,0) [inputs]"
        )
        return self.pick(atoms + " type keys add tojson tostring flatten to_entries paths")

    def binding(self, depth, context):
        rng = self.rng
        pattern = self.pick("$x $x $x $y $y [$x,$y] {a:$x,$b} {a:[$y]}")
        if rng.random() < 0.5:
            pattern = "?//".join(
                rng.sample(["$x", "$y", "[$x]", "[$y,$x]", "{a:$y}", "{$b}"], rng.choice([2, 2, 3]))
            )
        if rng.random() < 0.3:
            keyed = """{("a","b"):$x} {(keys[]):$y} {$b:[$x]} {"a":$y,(keys[]):[$x]} {a:{$b},(K):$x}
                [{(keys[]):$x},{(keys[]):$y}] {(input|length):$x} [{(0,1):$y},$x]"""
            pattern = self.pick(keyed.replace("K", '"b",0')) + rng.choice(["", "?//$y", "?//[$x]"])
        names = tuple(name for name in ("$x", "$y", "$b") if name in pattern)
        inner = context._replace(variables=context.variables + names)
        head = f"{self.source(depth, context)} as {pattern}"
        if rng.random() < 0.45:
            body = self.fill(
                rng.choice(["E", "{" + names[0] + ",a:T}", "[E]", names[-1]]), depth, inner
            )
            around = self.pick("@ @ (@)|E first(@) [limit(2;@)] (@)?|T T+(@)")
            return self.fill(around, 0, context).replace("@", f"{head}|{body}")
        start, step = rng.choice(
            [("0", ".+T"), ("[]", ".+[E]"), (".", "E"), ("null", "E"), ("0", ".+1,E")]
        )
        word, extract = rng.choice(
            [("reduce", ""), ("reduce", ""), ("foreach", ""), ("foreach", ";[.,E]")]
        )
        return f"{word} {head} ({start};{self.fill(step + extract, depth, inner)})"

    def definition(self, depth, context):
        head, variables, filters, call = self.rng.choice(
            [
                ("f", (), (), "f"),
                ("f(g)", (), ("g",), "f(E)"),
                ("f(g)", (), ("g", "(g|g)"), "f(P)"),
                ("f($x;g)", ("$x",), ("g", "x"), "f(E;E)"),
                ("f($x;$y)", ("$x", "$y"), (), "f(E;E)"),
            ]
        )
        visible = tuple(name for name in context.filters if name != "f")
        inner = context._replace(variables=context.variables + variables, filters=visible + filters)
        body = self.expression(depth, inner)
        if head == "f(g)" and self.rng.random() < 0.3:
            body = self.fill('if type=="array" then .[]|f([g]) else E end', depth, inner)
        rest = self.rng.choice(["{}", "T as $x|{}", "[{}]", "P|{}", "def g:T;{}"]).format(call)
        outer = context._replace(filters=tuple(name for name in visible if "g" not in name))
        return f"def {head}:{body};{self.fill(rest, depth, outer)}"

    def expression(self, depth, context):
        rng, roll = self.rng, self.rng.random()
        if depth <= 0:
            return self.term(0, context)
        depth -= 1
        if roll < 0.22:
            symbol = self.pick("|= |= |= |= = = += -= *= %= //=")
            return self.fill(f"P{symbol} T", depth + (rng.random() < 0.3), context)
        if roll < 0.4:
            return self.binding(depth, context)
        if roll < 0.47:
            return self.definition(depth, context)
        if roll < 0.56:
            shapes = [
                "try T",
                "T?",
                "try (E,error(E)) catch (E)",
                "try T catch ([.])",
                "(try T catch (0))|T",
            ]
            return self.fill(rng.choice(shapes), depth, context)
        if roll < 0.6:
            name = self.pick("$l $m")
            inner = context._replace(labels=(*context.labels, name))
            return f"label {name}|" + self.fill(
                f"S|if C then E,break {name} else E end", depth, inner
            )
        shapes = """E|E E|E P|E E,E T+T T+T T-T T*T T%T T//T T//T,T//T T+T*T [E] {a:T,b:T}
            {(S|tojson):T} {b,a:T} "\\(E)-\\(E)" del(P) del(P) del(P,P) [path(P)] path(P) pick(P)
            map(E) map_values(E) walk(E) sort_by(E) group_by(C) unique_by(E) min_by(E) max_by(C)
            first(E) last(E) limit(N;E) isempty(E) any(S;C) all(S;C) has("a",0) setpath(path(P);E)
            delpaths([paths][N:]) [limit(3;recurse(P))] select(C) C T[K]?"""
        if roll < 0.74:
            shapes = """[paths(C)] [limit(4;recurse(S;C))] [limit(3;while(length<3;[.[]?,T]))]
                until(length<2;.[1:],.[2:]) nth(N;E,S) nth(-1,0;S) in(S;T) index(S;E) [tostream][N:]
                with_entries(select(.value|C)|.key|=tostring) with_entries(.value|=T)
                [S]|join("-",T)
                [T,T]|transpose [[S],[T]]|combinations fromstream(T|tostream) contains(T) [S][[T]]
                fromstream(tostream|select(.[1]|C)) [S]|contains([T]) [S]|@csv T|@sh @sh"a\\(E)"
                fromstream(tostream|select(.[0]|length>1)|.[0]|=.[1:]) @json"\\(E)\\(T)" {(T):T}?
                tojson|gsub("(?<a>[0-9])|(?<b>[a-z]+)";.a,.b|select(.)) @csv"\\([S])" [S]|transpose
                tojson|sub("(?<a>[12]+)",",";T|tojson) tojson|gsub("(?<a>[^a-z0-9]+)";T)
                tojson|gsub("(?<a>[0-9])";.a|select(.>"1"),"-") combinations"""
            text = self.fill("(" + self.pick(shapes) + ")", depth, context)
            return re.sub(r"\b(in|index)\(", lambda found: found[0].upper(), text)
        conditionals = ["if C then E end", "if C then E elif C then E else E end"]
        return self.fill(rng.choice(shapes.split() + conditionals), depth, context)

    def value(self, depth):
        rng, roll = self.rng, self.rng.random()
        if depth == 0 or (depth == 1 and roll < 0.4):
            return rng.choice(
                [0, 1, 1, 2, 3, -2, None, None, False, True, "a", "bc", [], [1, 2], {"a": 1}]
            )
        if roll < 0.7 - 0.2 * (depth == 2):
            return [self.value(depth - 1) for _ in range(rng.randint(2, 3))]
        return {key: self.value(depth - 1) for key in rng.sample("ab", 2)}


def operations(programs):
    """Apply operators to all pairs of a few values, since random programs seldom fit the types."""
    rng = programs.rng
    kinds = [
        "0 3 5 -7 -2 2",
        '"ab" "" 2 0 -1',
        "[1,2,1] [1] [true] [[1]] []",
        "null false true 1 0",
    ]
    kinds.append('{"a":{"b":1}} {"a":{"a":2,"b":0}} {"b":1,"a":2} {"a":2,"b":1} {"a":null} {}')
    values = rng.sample(rng.choice(kinds).split(), 2) + rng.sample(rng.choice(kinds).split(), 1)
    symbol = programs.pick("+ - * * % % < <= == != >= //")
    shapes = [
        "[(.[0],.[2]) as $x|.[1]|($x@.)?,(.@$x)?]",
        "[.[:2][] as $x|.[]|try ($x@.) catch (.)]",
    ]
    shapes += [
        '[.[]|(has(0,-1)?,has("a")?,length?,false@null)]?',
        "(.[0]@.[1]),(.[1]@.[0]),sort_by(.)[0]",
    ]
    shapes.append("(try (.[2][-2]=1) catch (.)),(.[0]@.[2])")
    return [rng.choice(shapes).replace("@", symbol), "[" + ",".join(values) + "]"]


def late_errors(programs):
    """Put producers that handle errors in front of consumers that raise them."""
    producers = ["(T)?", "try (T,T) catch (7)", "((T?,T)|T?)?", "T//T", "first(T,T)", "limit(2;S)"]
    producers += ["S as [$x]?//$x|$x", "S as {a:$x}?//[$y]?//$x|[$x,$y]?", "label $l|T,break $l"]
    producers += ["foreach S as [$x]?//$x (0;.+$x;.,-1)", "reduce S as $x?//[$x] (1;.+$x)"]
    producers = [text for text in producers for _ in range(1 + ("?//" in text))]
    producers += ["S as {(keys[]):$x}?//$x|$x", "nth(N;S as [$x]?//$x|$x,T)", "inputs"]
    producers += ["path(P)", "tostream", "isempty(S as [$x]?//$x|T)"]
    consumers = [".+1", "if C then error else . end", "length", "keys", "(.[0])?", ".,error"]
    stages = [
        programs.rng.choice(choices) for choices in (producers, producers + consumers, consumers)
    ]
    around = programs.rng.choice(["@", "[(@)?]", "try (@) catch ([.])", "first(@)", "[limit(3;@)]"])
    chain = "|".join(f"({stage})" for stage in stages[programs.rng.randint(0, 1) :])
    return programs.fill(around.replace("@", chain), 0, Context())


def generate(rng, deep):
    programs, roll = Programs(rng), rng.random()
    if roll < 0.02:
        return operations(programs)
    values = [
        programs.value(depth) for depth in (2, *rng.choices([0, 1, 1, 2], k=rng.randint(1, 3)))
    ]
    text = "\n".join(json.dumps(value, separators=(",", ":")) for value in values)
    return [
        late_errors(programs) if roll < 0.18 else programs.expression(2 + deep, Context()),
        text,
    ]


def answer(program, text):
    if not 30 < len(program) < 170:
        return OUTSIDE
    if "?//" in program and re.search(r"\|=|[-+*%/]=|walk|map_values", program):
        return OUTSIDE
    command = ["prlimit", "--as=100000000", "jq", "-c", "--unbuffered"]
    command.append(program.replace("catch (", HIDE_MESSAGE))
    try:
        done = subprocess.run(
            command,
            input=text + "\n",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
            timeout=0.5,
        )
    except subprocess.TimeoutExpired:
        return OUTSIDE
    lines = ["error" if line[:3] == "jq:" else line for line in done.stdout.splitlines()]
    output = "".join(lines)
    if done.returncode not in (0, 5) or len(output) > 110 or "-0" in output:
        return OUTSIDE
    dull = set(lines) <= {"error", "null", "[]", '"E"', '["E"]'} or lines == text.splitlines()
    return OUTSIDE if dull and len(program + text) % 29 else lines


def corners():
    """Give `contains` on pairs of types, at the top and deeper down."""
    for whole in "true", "false", "null", "1", '"a"':
        for test in "contains($x)", "[.]|contains([$x])", "{a:.}|contains({a:$x})":
            yield [f'[(true,false,null,1,0,"a") as $x|try ({test}) catch (.)]', whole]


if __name__ == "__main__":
    record(__file__, generate, lambda calls: [answer(*args) for args in calls], scale=1.4)
    record_corners(__file__, corners(), answer)
