import json

import pytest
from tern import LoadError, compile_source, load, run, save

SOURCE = """
    let total = 0;
    fn add(n) { total = total + 6 / n; }
    for n in [2, 0] {
        try { add(n); } catch e { print(e); }
    }
    throw total;
"""


def test_a_saved_program_runs_the_same():
    code = compile_source(SOURCE)
    before, after = run(code), run(load(save(code)))
    assert (after.output, after.error, after.line) == (["division by zero"], "3", 7)
    assert after.steps == before.steps


def test_text_that_is_no_program():
    for text in "", "[]", "{}", '{"tern": 0}', save(compile_source(""))[:-5]:
        with pytest.raises(LoadError):
            load(text)


def test_unsafe_functions():
    saved = save(compile_source(SOURCE))
    for field, value in (
        ("slots", -1),
        ("cells", 0),
        ("params", 1),
        ("captures", [["slot", 0]]),
        ("constants", []),
        ("functions", []),
        ("instructions", []),
    ):
        document = json.loads(saved)
        document["main"][field] = value
        with pytest.raises(LoadError):
            load(json.dumps(document))


def test_an_unbalanced_stack():
    document = json.loads(save(compile_source("print(1);")))
    del document["main"]["instructions"][0]
    with pytest.raises(LoadError):
        load(json.dumps(document))
