import random

from tern import compile_source, load, run, save

LIBRARY = """let total = 0; let scale = reading(); let data = [];
for i in range(6) { push(data, reading()); }
fn note(v) { total = total + v; }
fn clamp(v, low, high) { if v < low { return low; } if v > high { return high; } return v; }
fn point(x, y) { return {"x": x, "y": y}; }
fn norm(p) { return p["x"] * p["x"] + p["y"] * p["y"]; }
fn move(p, by) { p["x"] = p["x"] + by; }
fn split(v, base) { return [v / base, v % base]; }
fn counter(step) { let n = 0; return fn () { n = n + step; return n; }; }
fn fold(xs, t, f) { for x in xs { t = f(t, x); } return t; }
"""
# E is an expression, C a condition, K a small number and B a block. V is a variable in scope, N a
# new one, and R an expression. Within one shape, each of the last three is the same throughout.
VALUES = [
    "(E + E)",
    "(E * K - E)",
    "(E * K)",
    "(E % K)",
    "(V + K)",
    "(R * R % 97)",
    "(scale * K + 1)",
]
VALUES += ["clamp(E, 0, K0)", "norm(point(V, E))", "data[V % 6]", "(C ? E : E)", "reading()"]
TESTS = [
    "E < E + K",
    "V % K == 0",
    "V > K0",
    "(V > K0 and V < E * K)",
    "(V % 2 == 0 or not (E > K0))",
]
SIMPLE = ["let N = E;", "let N = E;", "V = E + K;", "note(E);", "let N = R + K; note(R * N);"]
SIMPLE += [
    'let Np = point(E, V); move(Np, K); let N = norm(Np) % 100 + Np["y"];',
    "let Ns = split(E, K); let N = Ns[0] + Ns[1];",
    "let N = false; if C { N = true; } if N { note(V); } N = K;",
    "try { V = E / (reading() % 5); } catch e { note(K); }",
]
NESTED = ["if C { B }", "if C { B } else { B }", "for N in range(3) { B }"]
LOOPS = [
    "for N in data { B }",
    "for N in data { if C { continue; } B }",
    "let Ni = 0; let Nc = counter(K); while Ni < len(data) { let N = Nc(); B Ni = Ni + 1; }",
    "let Ni = 8; while Ni > 0 and reading() != 0 { let N = Ni; B Ni = Ni - 1; }",
    "note(fold(data, 0, fn (t, N) { B return t + E; }));",
]
FUNCTIONS = {
    "F(E, E)": "fn F(N, q) { if C { return q; } B return E + q; }",
    "F(E, K)": "fn F(N, q) { let t = E * q; return t > K0 ? t - q : t + E; }",
    "F(E)": "fn F(N) { if C { return false; } return C; }",
}


def script(seed):
    chance, values, tests, made = random.Random(seed), list(VALUES), list(TESTS), []

    def value(names, depth):
        if depth <= 0 or chance.random() < 0.3:
            return chance.choice(names[-3:])
        return fill(chance.choice(values), names, depth - 1)

    def block(names, depth):
        names, lines = list(names), []
        for _ in range(2):
            shape = chance.choice(NESTED if depth > 1 and chance.random() < 0.4 else SIMPLE)
            lines.append(fill(shape, names, min(depth - 1, 1)))
        return "\n".join([*lines, f"note({names[-1]});"])

    def fill(shape, names, depth):
        made.append(new := f"v{len(made)}")
        same = {"N": new, "V": chance.choice(names[-3:]), "F": "F"}
        same["R"] = "({} * 3 - {})".format(*chance.sample(names, 2))
        is_inside = not shape.startswith("let") or "while" in shape
        text = ""
        for letter in shape:
            inner = (
                [*names, new] if is_inside and any(new + end in text for end in " ,)") else names
            )
            if letter == "E":
                text += value(inner, depth)
            elif letter == "C":
                text += fill(chance.choice(tests), inner, depth - 1)
            elif letter == "B":
                text += block(inner, depth)
            else:
                text += str(chance.randint(2, 9)) if letter == "K" else same.get(letter, letter)
        names += [new] * (not is_inside)
        return text

    lines, names = [], ["a", "b"]
    for number, (call, shape) in enumerate(FUNCTIONS.items()):
        lines.append(fill(shape, ["a", "b"], 1).replace("F", f"f{number}"))
        (tests if call == "F(E)" else values).extend([call.replace("F", f"f{number}")] * 2)
    lines += [fill(chance.choice(LOOPS), names, 2) + " print(total);" for _ in range(3)]
    return LIBRARY + "let a = reading(); let b = reading();\n" + "\n".join(lines) + "\n"


def readings(seed):
    return random.Random(seed).choices(range(100), k=500)


def size(code):
    return len(code.instructions) + sum(map(size, code.functions))


def test_readings():
    code = load(save(compile_source("print(reading() - reading(), reading());")))
    assert run(code, readings=[5, 2]).output == ["3 0"]


def test_a_script_behaves_alike():
    plain, optimised = (
        run(compile_source(script(0), x), readings=readings(0)) for x in (False, True)
    )
    assert (optimised.output, optimised.error) == (plain.output, None)


def test_the_budget():
    codes = [compile_source(script(seed)) for seed in range(16)]
    assert sum(map(size, codes)) <= 2640
    steps = [run(codes[seed % 16], readings=readings(seed)).steps for seed in range(16 * 4)]
    # With so few runs the mean is less exact, so this example allows 3% more than the budget.
    assert sum(steps) / 4 <= 7300 * 1.03
