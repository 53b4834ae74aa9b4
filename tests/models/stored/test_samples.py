import gzip
import json

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored import MAX_SAMPLE_MB, Sample, read_file, read_folder

ROWS = [{"task_id": "HE/2", "solution": "a"}, {"task_id": "HE/2", "completion": "b", "x": 1}]
LINES = "".join(f"{json.dumps(row)}\n" for row in ROWS)


@pytest.fixture
def tasks(make_task):
    return [make_task(id="HE/2"), make_task(id="HE/12"), make_task({"reference.patch": ""}, "repo")]


@pytest.fixture
def read(tmp_path, tasks):
    def read(content, name="s.jsonl", tasks=tasks, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        [samples] = read_file(tmp_path / name, tasks, read.warnings.append, **options).values()
        return samples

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
        LINES.replace("HE/2", "HE_2"),
        LINES.replace("HE/2", "he/2"),
        LINES.replace("HE/2", "\uff28\uff25/2"),
        LINES.replace("HE/2", " he-002 "),
        LINES.replace('"x": 1', '"solution": NaN'),
        LINES.replace('"x": 1', f'"x": [NaN, {"9" * 5000}], "solution": null'),
    ],
    ids=range(15),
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
        ('{"task_id": 2, "completion": {"code": "a"}}', ":1: `completion` must be text.*'code'"),
        ('{"task_id": 2, "completion": ["a"]}', ":1: .* give each sample a row of its own"),
        (LINES.replace('"a"', r'"\"a\\nb\""').split("\n")[0], ":1: .* escaped twice"),
        (r'{"task_id": "HE/2", "solution": "def f():\\n    pass"}', ":1: .* escaped twice"),
        ('{"task_id": 2, "completion": null}', ":1: `completion` must be text, not null"),
        ('{"task_id": 2, "code": "a"}', ":1: the row needs one of .*'code'"),
        ('{"id": 2, "solution": "a"}', ":1: the row needs a `task_id`.*'id'"),
        ('{"task_id": true, "solution": "a"}', ":1: the row needs a `task_id`"),
        ('{"task_id": "repo", "solution": "a"}', ":1: repo takes a `patch`"),
        ('\n{"task_id": "MB/2", "solution": "a"}', ":2: the id 'MB/2' matches no task.*HE/2"),
        (LINES + "7", ":3: a row must be an object"),
        ('{"a":' * 100_000, ":1: the JSON is nested too deeply"),
        (LINES.replace('"b"', f'"{"b" * (MAX_SAMPLE_MB << 21)}"'), ":2: .*limit.*2 MB"),
        (LINES.encode("utf-16"), ": not UTF-8"),
        ("\n", " holds no rows"),
    ],
    ids=range(18),
)
def test_bad_files_name_the_line_and_the_cause(read, content, message):
    with pytest.raises(CodebenchError, match=rf"s\.jsonl{message}"):
        read(content)


def test_rows_of_any_length_are_read_across_the_pieces_of_a_large_file(read):
    texts = ["\u00e9\n" * (n * n) for n in range(0, 300, 17)]
    rows = [{"task_id": "HE/2", "x": [-1.5e-7] * 999, "solution": text} for text in texts]
    lines = [json.dumps(row) for row in rows]
    for content in (json.dumps(rows), json.dumps(rows, indent=1), "\n".join(lines), "".join(lines)):
        assert [sample.text for sample in read(content)["HE/2"]] == texts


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


def test_a_folder_with_other_spellings_and_the_litter_of_other_programs(tmp_path, tasks):
    litter = ["he-2/._0.py", "he-2/.ipynb_checkpoints/0-checkpoint.py", "._he_12.py"]
    for name in ["he-2/0.py", "he-2/1.PY", "he_12.Py", *litter]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"\0\5\x16\7\xff" if name in litter else b"a")
    found = read_folder(tmp_path, tasks)
    origins = [sample.origin for samples in found.values() for sample in samples]
    assert origins == ["he-2/0.py", "he-2/1.PY", "he_12.Py"]
    assert len(read_folder(tmp_path, tasks, count=1)["HE/2"]) == 1


def test_litter_is_no_wrong_solution(make_task):
    names = ["a.py", "._a.py", ".ipynb_checkpoints/a-checkpoint.py"]
    assert [*make_task({f"wrong/{name}": "" for name in names}).wrong] == ["wrong/a.py"]


def test_a_suite_is_not_a_folder_of_samples(cases, make_task):
    with pytest.raises(CodebenchError, match=r"merge_ranges is a task.*model=reference"):
        read_folder(cases, [make_task(id="merge_ranges")])


def test_a_spelling_that_fits_two_tasks_is_refused(read, make_task):
    tasks = [make_task(id="a_b"), make_task(id="A-B")]
    assert set(read('{"task_id": "a_b", "solution": ""}', tasks=tasks)) == {"a_b"}
    with pytest.raises(CodebenchError, match="'a-b' fits both a_b and A-B"):
        read('{"task_id": "a-b", "solution": ""}', tasks=tasks)


class TestLimits:
    def test_only_the_samples_to_grade_take_room(self, read, monkeypatch):
        monkeypatch.setattr("pytest_codebench.models.stored.sample._memory", lambda: 4 << 20)
        monkeypatch.setattr("pytest_codebench.models.stored.sample._free_disk", lambda: 0)
        rows = [{"task_id": "HE/2", "solution": f"{n}" * 100_000} for n in range(20)]
        assert read(json.dumps(rows), count=1) == {"HE/2": [Sample("answer", "0" * 100_000)]}
        with pytest.raises(CodebenchError, match=r"limit of 1 MB.*--codebench-samples=N"):
            read(json.dumps(rows))

    def test_the_memory_bounds_the_number_of_samples_and_not_their_text(self, read, monkeypatch):
        monkeypatch.setattr("pytest_codebench.models.stored.sample._memory", lambda: 20 << 10)
        rows = [{"task_id": "HE/2", "solution": f"{n}" * 100_000} for n in range(21)]
        kept = read(json.dumps(rows[:20]))["HE/2"]
        assert [sample.text for sample in kept] == [row["solution"] for row in rows[:20]]
        with pytest.raises(CodebenchError, match=r"limit of 20, .*--codebench-samples=N"):
            read(json.dumps(rows))

    @pytest.mark.parametrize(
        ("limit", "value", "message"),
        [
            ("rows.MAX_FILE_GB", 0, "over the limit of 0 GB"),
            ("rows.ANY_UNPACKED_MB", 1, "unpacks to over the limit of 1 MB"),
            ("rows.MAX_ROWS", 2, "over the limit of 2 rows"),
            ("rows.MAX_ROW_MB", 1, ":1: the row is over the limit of 1 MB"),
            ("models.stored.kept.MAX_MODELS", 2, "limit of 2 models"),
        ],
    )
    def test_a_file_past_a_limit(self, read, monkeypatch, limit, value, message):
        monkeypatch.setattr(f"pytest_codebench.{limit}", value)
        rows = [ROWS[0] | {"model": name, "log": "x" * (2 << 20)} for name in "abc"]
        with pytest.raises(CodebenchError, match=message):
            read(gzip.compress(json.dumps(rows).encode(), 1), "s.jsonl.gz")
