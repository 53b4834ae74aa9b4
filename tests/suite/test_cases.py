"""Reading a task's case files."""

import pytest

from pytest_codebench import CodebenchError
from pytest_codebench.suite.cases import as_line
from pytest_codebench.suite.discovery import load_task

GOOD = '{"args": [1], "expected": 2}\n'
SETTINGS = {"task.toml": "entry_points = ['f']"}


@pytest.fixture
def load(write_task):
    def load(text, more=None):
        return load_task(
            write_task(None, None, {"cases_hidden.jsonl": text, **SETTINGS, **(more or {})})
        )

    return load


def rows(task):
    return [case.row for case in task.case_files["hidden"].cases()]


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ('{"args": [1], "expected": 2', "not valid JSON"),
        ('{"args": [1]}', "needs `expected`"),
        ('{"stdin": "1"}', "needs `stdout`"),
        ('{"args": 1, "expected": 2}', "must be the list"),
        ('{"stdin": ["1"], "stdout": "2"}', "must be one string"),
        ('{"stdin": "\\ud800", "stdout": "2"}', "valid text"),
        ('{"args": [], "stdin": "", "expected": 2}', "either"),
        ('{"input": "1", "output": "2"}', "either"),
        ('{"args": [], "kwargs": {}, "expected": 2}', "'kwargs' means nothing"),
        ('{"args": [{"$set": [[1]]}], "expected": 2}', "tagged value"),
        ("5", "either"),
    ],
)
def test_a_bad_row_is_refused_with_its_file_and_line(load, row, why):
    with pytest.raises(CodebenchError, match=rf"cases_hidden\.jsonl:3: .*{why}"):
        load(f"{GOOD}\n{row}\n{GOOD}")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GOOD.replace("\n", "\r\n") * 2,
        f"\n  {GOOD} \n{GOOD.strip()}",
        f"[\n{GOOD},{GOOD}]",
        '{\n "args": [1],\n "expected": 2\n}\n' * 2,
    ],
)
def test_a_file_as_people_save_it_gives_the_same_rows(load, text):
    assert rows(load(text)) == [{"args": [1], "expected": 2}] * 2


def test_values_that_json_lacks_come_back_as_they_were_written(load):
    row = {"args": [(1, [2]), {3}, 1j, {(1, 2): "a"}, {"$set": [1]}], "expected": -(7**6000)}
    assert rows(load(as_line(row))) == [row]
    assert rows(load('{"args": [], "expected": 1%s}' % ("0" * 5000)))[0]["expected"] == 10**5000


@pytest.mark.parametrize(
    ("text", "more", "why"),
    [
        ("\n", {}, "holds no case"),
        (GOOD, {"task.toml": ""}, "name it in task.toml"),
        (GOOD, {"test_hidden.py": "def test(): pass"}, "keep one of them"),
        (GOOD, {"cases_orcale.jsonl": GOOD}, "rename it to cases_oracle.jsonl"),
        (GOOD, {"public_cases.json": GOOD}, "rename it to cases_public.jsonl"),
        (GOOD, {"Checker.py": "def check(case, got): ..."}, "rename it to checker.py"),
        ('{"args": []}', {"task.toml": "expected_from_reference = true"}, "no reference"),
    ],
)
def test_a_task_whose_cases_would_not_run_as_meant_is_refused(load, text, more, why):
    with pytest.raises(CodebenchError, match=why):
        load(text, more)


def test_a_file_that_the_tests_read_is_their_data(load):
    task = load(
        "not a case", {"test_hidden.py": "DATA = Path(__file__).with_name('cases_hidden.jsonl')"}
    )
    assert (task.case_files, task.files["cases_hidden.jsonl"]) == ({}, b"not a case")


def test_a_large_file_stays_on_the_disk_and_must_not_change(load):
    task = load(GOOD * 10_000)
    assert task.case_files["hidden"].content is None
    assert task.held().cache_key == task.cache_key != load(GOOD * 10_001).cache_key
    with open(f"{task.folder}/cases_hidden.jsonl", "a") as file:
        file.write(GOOD)
    with pytest.raises(CodebenchError, match="has changed"):
        rows(task)
