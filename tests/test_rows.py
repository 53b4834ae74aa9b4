"""The two ways to read a file of rows. The tests of samples and of importers cover the limits."""

import gzip
import json

import pytest

from pytest_codebench import rows
from pytest_codebench.errors import CodebenchError
from pytest_codebench.rows import RowsById, read_rows, stream_rows

ROWS = [{"id": 1}, {"id": 2}]


def read_whole(path):
    return read_rows(path, max_mb=2)


either_way = pytest.mark.parametrize("read", [read_whole, stream_rows])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rows.jsonl"


@either_way
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('{"id": 1}\n{"id": 2}', [1, 2]),
        ('\ufeff\r\n{"id": 1},\r\n\r\n\ufeff{"id": 2}\r\n', [2, 4]),
        ('{"id": 1}{"id": 2}', [1, 1]),
        ('[{"id": 1}]\n[{"id": 2},]', [1, 2]),
        (json.dumps(ROWS, indent=2), [2, 5]),
    ],
)
def test_each_layout_gives_the_rows_and_their_lines(read, path, text, lines):
    packed = path.with_suffix(".gz")
    path.write_bytes(text.encode())
    packed.write_bytes(gzip.compress(text.encode()))
    assert list(read(path)) == list(read(packed)) == list(zip(lines, ROWS, strict=True))


@either_way
def test_a_line_that_was_cut_short_is_blamed_and_not_the_next(read, path):
    path.write_text('{"id": 1}\n{"id": "cut\n{"id": 3}\n')
    with pytest.raises(CodebenchError, match=r":2: not valid JSON: Unterminated .* column 8"):
        list(read(path))


def test_an_object_holds_rows_by_id_only_if_the_caller_allows_it(path):
    document = {"a": {"patch": "p"}}
    path.write_text(json.dumps(document))
    assert list(read_whole(path)) == list(stream_rows(path)) == [(1, document)]
    by_id = RowsById(marker="patch", id_key="id")
    assert list(stream_rows(path, by_id=by_id)) == [(1, {"patch": "p", "id": "a"})]


def test_a_file_that_is_read_whole_has_only_its_own_limit(path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROW_MB", 1)
    row = {"text": "é" * (3 << 19)}
    path.write_bytes(json.dumps(row, ensure_ascii=False).encode())
    assert list(read_whole(path)) == [(1, row)]


def test_a_file_that_is_read_whole_has_no_integer_rounded(path):
    """An importer would write the rounded number into a task's tests."""
    path.write_text(f'{{"input": {"9" * 5000}}}')
    with pytest.raises(CodebenchError, match=r":1: not valid JSON: .*digits"):
        list(read_whole(path))
