import pytest
from rowflow import Pipeline

NOTES = {"id": "int", "note": "text?"}


def test_files_are_independent():
    pipeline = Pipeline({"id": "int"}, [{"step": "unique", "columns": ["id"]}])
    for _ in range(2):
        assert pipeline.run("id\n1\n1\n") == ([{"id": 1}], [(3, None, "duplicate")])


def test_blank_lines_count():
    assert Pipeline(NOTES).run("id,note\n\nx,a\n") == ([], [(3, "id", "invalid")])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_records_are_numbered_by_their_first_line(end):
    text = '\ufeff\n \n id ,note\nx,"a\n\nb"\n\t\n1,"c\n \nd"\n2,"e\nf",g\n\n,\n3,z'
    assert Pipeline(NOTES).run(text.replace("\n", end)) == (
        [{"id": 1, "note": f"c{end} {end}d"}, {"id": 3, "note": "z"}],
        [(4, "id", "invalid"), (11, None, "shape"), (14, "id", "missing")],
    )


@pytest.mark.parametrize("mark", ["\x0b", "\x0c", "\x1c", "\x85", "\u2028", "\u2029", "\ufeff"])
def test_other_separators_are_text(mark):
    assert Pipeline(NOTES).run(f"id,note\n1,a{mark}b\nx,c\n") == (
        [{"id": 1, "note": f"a{mark}b"}],
        [(3, "id", "invalid")],
    )


def test_line_breaks_tell_values_apart():
    pipeline = Pipeline(NOTES, [{"step": "unique", "columns": ["note"]}])
    rows, rejects = pipeline.run('id,note\n1,"a\nbc"\n2,"ab\nc"\n3,"ab\r\nc"\n4,"a\nbc"\n')
    assert [row["id"] for row in rows] == [1, 2, 3]
    assert rejects == [(8, None, "duplicate")]


def test_a_quoted_blank_is_a_record():
    assert Pipeline({"id": "int"}).run('id\n""\n \n" "\n"\n"\n') == (
        [],
        [(2, "id", "missing"), (4, "id", "missing"), (5, "id", "missing")],
    )


def test_round_trip():
    pipeline = Pipeline({"note": "text?"})
    rows = [{"note": note} for note in [None, 'a"\r\n\r\n,b', "c\rd", None, "e\u2028f"]]
    assert pipeline.run(pipeline.export(rows)) == (rows, [])


def test_a_stray_quote_opens_nothing():
    assert Pipeline(NOTES).run('id,note\n1,5" nail\n \nx,y\n') == (
        [{"id": 1, "note": '5" nail'}],
        [(4, "id", "invalid")],
    )


@pytest.mark.parametrize("text", ["", "\ufeff", "\n \n", "id,note"])
def test_no_records(text):
    assert Pipeline(NOTES).run(text) == ([], [])


def test_each_unique_step_has_its_own_memory():
    steps = [{"step": "unique", "columns": ["a"]}, {"step": "unique", "columns": ["b"]}]
    pipeline = Pipeline({"a": "int", "b": "int"}, steps)
    for _ in range(2):
        assert pipeline.run("a,b\n1,1\n2,1\n") == ([{"a": 1, "b": 1}], [(3, None, "duplicate")])
