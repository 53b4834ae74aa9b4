"""Files whose rows could be taken for something else: whose answer, which model, which task."""

import json

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.loading import ModelLoader
from pytest_codebench.models.options import Options
from pytest_codebench.models.stored import Sample, read_file

STARTER = 'def total(numbers):\n    """Add them up."""\n'
RIGHT = "    sum = 0\n    for number in numbers:\n        sum += number\n    return sum\n"
WRONG = RIGHT.replace("    return", "        return")
OWN = "    kept = list(numbers)\n    return sum(kept)\n"
MBPP = "def similar_elements(a, b):\n    return tuple(set(a) & set(b))\n"


@pytest.fixture
def tasks(make_task):
    files = {"starter.py": STARTER, "reference.py": STARTER + RIGHT}
    programs = [make_task(files, f"HE/{n}", entry_points=["total"]) for n in (2, 3)]
    return [*programs, make_task({"reference.patch": "+right\n"}, "repo")]


@pytest.fixture
def write(tmp_path):
    def write(*rows):
        lines = [json.dumps({"task_id": "HE/2"} | row) for row in rows]
        (tmp_path / "s.jsonl").write_text("\n".join(lines))
        return tmp_path / "s.jsonl"

    return write


@pytest.fixture
def read(write, tasks):
    def read(*rows, **options):
        [samples] = read_file(write(*rows), tasks, read.warnings.append, **options).values()
        return [sample for each in samples.values() for sample in each]

    read.warnings = []
    return read


@pytest.mark.parametrize("solution", [STARTER + RIGHT, RIGHT])
@pytest.mark.parametrize("key", ["completion", "reply"])
def test_a_data_sets_solution_is_graded_in_no_row(read, solution, key):
    # Alone, neither of the first two rows would show whose the solution is.
    texts = ["", RIGHT + "print(junk)\n", WRONG]
    rows = [{"solution": solution, key: text} for text in texts]
    assert read(*rows) == [Sample(key, text) for text in texts]
    [warning] = read.warnings
    assert f":3: `solution` is the data set's own answer, so `{key}` is graded" in warning
    assert read(*rows, count=1) == [Sample(key, "")]


def test_a_data_sets_patch_is_not_graded(read):
    row = {"task_id": "repo", "patch": "+right\n"}
    assert read(row | {"model_patch": "+mine\n"}) == [Sample("answer", "+mine\n")]
    assert read(row | {"model_patch": None}) == [Sample("answer", "")]
    assert read(row | {"reply": "No idea."}) == [Sample("reply", "No idea.")]
    assert read(row) == [Sample("answer", "+right\n")]


@pytest.mark.parametrize("body", [OWN, RIGHT])
def test_a_solution_that_was_made_from_the_models_text_is_graded(read, body):
    solution = STARTER + body
    sources = [
        {"raw_solution": f"Here:\n```python\n{solution}```"},
        {"completion": body},
        {"completion": body.strip()},
        {"completion": body.replace("\n", "  # Why.\n")},
        {"completion": body.replace("    ", "\t")},
        {"completion": f"{body}\n\nprint(total([1]))\ndef cut_off(:"},
        {"completion": f"Sure!\n```python\nimport math\n{solution}```\nDone."},
        {"reply": f"```python\n{solution}```"},
        {"completion": ""},
        {"completion": None},
        {"output": "passed"},
        {"response": f"```python\n{solution}```"},
        {"prompt": STARTER, "canonical_solution": RIGHT, "test": "def check(f):\n    return f"},
    ]
    found = read(*({"solution": solution} | source for source in sources))
    assert found == [Sample("answer", solution)] * len(sources)
    assert not read.warnings


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"solution": OWN, "completion": WRONG}], ":1: .*different answers.*remove from every"),
        (
            [{"solution": RIGHT, "completion": WRONG}, {"solution": OWN, "completion": OWN}],
            ":2: `solution` is not the task's reference here, but at line 1",
        ),
        (
            [{"solution": RIGHT, "completion": None}, {"solution": RIGHT, "completion": WRONG}],
            ':1: the row has no `completion`.*write ""',
        ),
        ([{"solution": RIGHT, "completion": ""}], ":1: .*`completion` is empty"),
        (
            [{"solution": RIGHT, "completion": RIGHT}, {"solution": RIGHT, "completion": ""}],
            ":2: .*`completion` is empty",
        ),
        ([{"solution": RIGHT, "canonical": RIGHT, "gpt4": WRONG}], ":1: .*`gpt4`.*rename it"),
        ([{"solution": RIGHT, "code": STARTER + OWN}], ":1: .*`code`.*rename it"),
        ([{"solution": OWN, "response": STARTER + WRONG}], ":1: .*`response` hold different"),
        ([{"solution": RIGHT, "generation": WRONG}], ":1: .*`generation`.*rename it to `reply`"),
        ([{"solution": RIGHT, "responses": [WRONG]}], ":1: .*`responses`.*rename it to `reply`"),
    ],
    ids=range(10),
)
def test_a_file_that_does_not_show_whose_the_solution_is(read, rows, message):
    with pytest.raises(CodebenchError, match=message):
        read(*rows)


@pytest.mark.parametrize(
    "row",
    [
        {"solution": MBPP},
        {"completion": MBPP},
        {"reply": f"```python\n{MBPP}```\nThat is the total."},
        {"completion": "    return tuple(set(a) & set(b))\n"},
        {"completion": "", "test_list": ["assert similar_elements((1,), (1,)) == (1,)"]},
    ],
    ids=range(5),
)
def test_another_data_sets_numbers_are_refused(read, row):
    with pytest.raises(CodebenchError, match=r":1: the id '2' is only a number.*`total`.*'HE/2'"):
        read(row | {"task_id": 2}, row | {"task_id": 600})
    assert len(read(row)) == 1


def test_a_weak_model_may_use_numbers(read):
    texts = [MBPP, "I do not know.", WRONG, ""]
    found = read(*({"task_id": 2, "completion": text} for text in texts))
    assert [sample.text for sample in found] == texts


@pytest.mark.parametrize("key", ["model", "model_name", "model_name_or_path", "engine"])
def test_each_model_of_a_file_is_scored_apart(write, tasks, store, tmp_path, key):
    def planned(*names):
        path = write(*({key: name, "completion": OWN} for name in names))
        models = ModelLoader(Options([str(path)]), tmp_path, tasks, store, warnings.append).open()
        return {model.name: model.samples(tasks[0]) for model in models}

    warnings = []
    assert planned("a", None, "A ") == {"s": 3}
    assert not warnings
    assert planned("a", "org/b:7", "a", None) == {"s/a": 2, "s/org/b-7": 1, "s": 1}
    assert "the rows name 3 models" in warnings[0]


def test_the_count_of_samples_is_each_models_own(write, tasks):
    path = write(*({"model": text[0], "solution": text} for text in ("a1", "a2", "b1", "b2")))
    found = read_file(path, tasks, print, count=1)
    assert found == {name: {"HE/2": [Sample("answer", f"{name}1")]} for name in "ab"}
