"""The checks that the two tasks on the optimiser share. Programs run on `tern_device`."""

import random
import re

import tern_device
from tern import compile_source, save
from tern_model import TooBig, predict
from tern_workload import readings, script

SCRIPTS = 16
ODD_VALUES = ["nil", "0", '"s"', "data", "total", "scale", "[1, 2]", "true", "note(1)", "-1"]
ODD_STATEMENTS = [
    "data[1] = total;",
    "push(data, 1); pop(data);",
    "scale = scale + 1;",
    "scale = nil;",
    "total = 1;",
    "print(total, scale);",
    "if total % 3 == 0 { throw total; }",
    "if total % 7 == 0 { return 1; }",
    "NAME = total;",
    "push(kept, NAME);",
    "push(kept, fn () { return NAME; });",
    "push(kept, fn () { NAME = 5; });",
    "if len(kept) > 0 and type(kept[0]) == type(len) { print(kept[0]()); }",
]
ENDING = "for k in kept { print(type(k) == type(len) ? k() : k); }\n"


def size(code):
    return len(code.instructions) + sum(map(size, code.functions))


def for_device(source):
    code = tern_device.load(save(compile_source(source)))
    assert size(code) <= 10 * len(source) + 10
    return code


def check_run(code, source, values):
    """It does on a device what the model says, in no more depth. Gives the steps."""
    model = predict(source, 20_000, values)
    tern_device.connect(values)
    outcome = tern_device.run(code, 1_000_000, model.depth)
    assert outcome.output == model.output, source
    assert (outcome.error, outcome.line) == (model.error, model.line), source
    return outcome.steps


def check(source, seed=0):
    check_run(for_device(source), source, readings(seed))


def measure(runs):
    """The workload's instructions, and its steps with each script run once, on average."""
    instructions = steps = 0
    for seed in range(SCRIPTS):
        source = "\n" + script(seed)
        code = for_device(source)
        instructions += size(code)
        check_run(code, source, readings(7000 + seed))
        for run in range(runs):
            tern_device.connect(readings(1000 * run + 500 + seed))
            steps += tern_device.run(code).steps
    return instructions, steps / runs


def disturbed(seed):
    """A script like the workload's in which things fail, change behind its back, and escape."""
    chance = random.Random(seed)
    head, body = script(SCRIPTS + seed).split("let a = reading(); ")
    head = head.replace("let data = [];", "let data = []; let kept = [];")

    def value(match):
        return chance.choice(ODD_VALUES) if chance.random() < 0.012 else match[0]

    def statement(match):
        odd = chance.choice(ODD_STATEMENTS).replace("NAME", match[1])
        return match[0] + f" {odd}" * (chance.random() < 0.3)

    body = re.sub(r"\b\d+\b", value, body)
    body = re.sub(r"let (v\d+[psc]?) = [^;]*;", statement, body)
    body = re.sub(r" (?=[-+*/%<>] )", lambda _: chance.choice("   \n"), body)
    *loops, _ = body.split(" print(total);")
    guarded = f"try {{ {loops[1]} }} catch e {{ print(e); }} print(total);"
    text = f"{head}let a = reading(); {loops[0]} {guarded} {ENDING}{loops[2]} print(total);\n"
    try:
        predict(text, 20_000, readings(0))
    except TooBig:
        return disturbed(seed + 1)
    return text + ENDING
