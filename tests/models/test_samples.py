import gzip
import json

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.samples import MAX_SAMPLE_MB, Sample, read_file, read_folder

ROWS = [{"task_id": "HE/2", "solution": "a"}, {"task_id": "HE/2", "completion": "b", "x": 1}]
LINES = "".join(f"{json.dumps(row)}\n" for row in ROWS)


@pytest.fixture
def tasks(make_task):
    return [make_task(id="HE/2"), make_task(id="HE/12"), make_task({"reference.patch": ""}, "repo")]


@pytest.fixture
def read(tmp_path, tasks):
    def read(content, name="s.jsonl", tasks=tasks):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(tmp_path / name, tasks, read.warnings.append)

    read.warnings = []
    return read


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff\n" + LINES.replace("\n", "\r\n \r\n"),
        LINES.replace("\n", "\n\ufeff"),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        LINES.replace('"HE/2"', "2"),
        LINES.replace('"HE/2"', '"2"'),
        LINES.replace('"HE/2"', "2.0"),
        LINES.replace('"x": 1', f'"x": [NaN, {"9" * 5000}], "solution": null'),
    ],
    ids=range(10),
)
def test_ordinary_files(read, content):
    assert read(content) == {"HE/2": [Sample("answer", "a"), Sample("completion", "b")]}
    assert not read.warnings


def test_gzip(read):
    assert read(gzip.compress(LINES.encode()), "s.jsonl.gz") == read(LINES)
    with pytest.raises(CodebenchError, match=r"s\.jsonl\.gz: Compressed file ended"):
        read(gzip.compress(LINES.encode())[:-9], "s.jsonl.gz")


def test_swe_bench_predictions(read):
    rows = [{"instance_id": "repo", "model_patch": patch} for patch in ("p", None)]
    assert read(json.dumps(rows)) == {"repo": [Sample("answer", "p"), Sample("answer", "")]}
    assert read(json.dumps({"repo": {"model_patch": "p"}})) == {"repo": [Sample("answer", "p")]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES + '{"task_id": "HE/2", "solution": "a\n', ":3: not valid JSON: Unterminated string"),
        (json.dumps(ROWS, indent=2).replace('"b"', "b"), ":8: not valid JSON"),
        (json.dumps(ROWS)[:-1], ":1: not valid JSON: the array is never closed"),
        ('{"task_id": 2, "completion": {"choices": []}}', ":1: `completion` must be text.*API"),
        ('{"task_id": 2, "completion": null}', ":1: `completion` must be text, not null"),
        ('{"task_id": 2, "code": "a"}', ":1: the row needs one of .*'code'"),
        ('{"id": 2, "solution": "a"}', ":1: the row needs a `task_id`.*'id'"),
        ('{"task_id": true, "solution": "a"}', ":1: the row needs a `task_id`"),
        ('{"task_id": "repo", "solution": "a"}', ":1: repo takes a `patch`"),
        ('\n{"task_id": "he/2", "solution": "a"}', ":2: the id 'he/2' matches no task.*HE/2"),
        (LINES + "7", ":3: a row must be an object"),
        ('{"a":' * 100_000, ":1: the JSON is nested too deeply"),
        (LINES.replace('"b"', f'"{"b" * (MAX_SAMPLE_MB << 21)}"'), ":2: .*limit.*2 MB"),
        (LINES.encode("utf-16"), ": not UTF-8"),
        ("\n", " holds no rows"),
    ],
    ids=range(15),
)
def test_bad_files_name_the_line_and_the_cause(read, content, message):
    with pytest.raises(CodebenchError, match=rf"s\.jsonl{message}"):
        read(content)


def test_a_real_file_of_api_responses(data, make_task):
    path = data / "humaneval" / "text-davinci-002_n3.jsonl"
    with pytest.raises(CodebenchError, match=r"n3\.jsonl:1: `completion` must be text"):
        read_file(path, [make_task(id="HumanEval/0")], print)


def test_other_tasks_and_fences_get_one_warning_each(read):
    read(LINES.replace('"b"', '"```python\\nb\\n```"') + LINES.replace("HE/2", "HE/3"))
    outside, fences = read.warnings
    assert "2 row(s) for tasks outside this run, the first at line 3" in outside
    assert "line 2" in fences
    assert "`reply`" in fences


def test_ids_with_several_suites(read, make_task):
    tasks = [make_task(id=f"{suite}:{id}", suite=suite) for suite, id in ("ax", "bx", "by")]
    rows = [{"task_id": id, "solution": ""} for id in ("a:x", "y", "x")]
    assert set(read(json.dumps(rows[:2]), tasks=tasks)) == {"a:x", "b:y"}
    with pytest.raises(CodebenchError, match="'x' fits both a:x and b:x"):
        read(json.dumps(rows), tasks=tasks)


def test_a_folder(tmp_path, tasks):
    with pytest.raises(CodebenchError, match=r"no sample.*HE_2\.py"):
        read_folder(tmp_path, tasks)
    files = {"HE_2/10.py": "c", "HE_2/9.py": "\ufeffb\r\n", "HE/12.py": "a", "repo.patch": "p\r\n"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    found = read_folder(tmp_path, tasks)
    texts = {id: [sample.text for sample in samples] for id, samples in found.items()}
    assert texts == {"HE/2": ["b\n", "c"], "HE/12": ["a"], "repo": ["p\r\n"]}
    assert found["HE/2"][0].origin == "HE_2/9.py"
