import re

from tern import (
    LoadError,
    compile_source,
    load,
    run,
    save,
)
from tern_checks import (
    check_damaged,
)


def test_damaged_programs():
    check_damaged("print([0.5][0] + 1, 1e308 * 9);")


def test_a_huge_number_in_a_saved_program():
    saved = save(compile_source("print([0.5][0] + 4321, [0.5][0] * 8765, 5678.0);"))
    for number in re.finditer(r'4321|8765|"?5678\.0"?', saved):
        try:
            code = load(saved[: number.start()] + "9" * 400 + saved[number.end() :])
        except LoadError:
            continue
        assert run(code).steps
