def test_rows(solution):
    data = solution.export_csv([{"name": "Ann", "age": 30}, {"name": "Bo"}])
    assert data == b"\xef\xbb\xbfname,age\r\nAnn,30\r\nBo,\r\n"


def test_nested(solution):
    assert solution.export_csv([{"a": {"b": True}}]) == b"\xef\xbb\xbfa.b\r\nyes\r\n"
