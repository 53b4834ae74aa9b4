import ast
import gc

from pytest_codebench import syntax


def test_a_parse_survives_another_that_runs_in_its_middle():
    source = "x = [1, 2]\n" * 2000
    interruptions = []

    def interrupt(phase, info):
        if not interruptions:
            interruptions.append(ast.parse("y"))

    gc.collect()
    gc.callbacks.append(interrupt)
    try:
        tree = syntax.parse(source)
    finally:
        gc.callbacks.remove(interrupt)
    assert (len(tree.body), len(interruptions)) == (2000, 1)
