from rowflow import Pipeline

NOTES = {"id": "int", "note": "text?"}


def test_files_are_independent():
    pipeline = Pipeline({"id": "int"}, [{"step": "unique", "columns": ["id"]}])
    for _ in range(2):
        assert pipeline.run("id\n1\n1\n") == ([{"id": 1}], [(3, None, "duplicate")])


def test_blank_lines_count():
    assert Pipeline(NOTES).run("id,note\n\nx,a\n") == ([], [(3, "id", "invalid")])
