def test_one_chunk(solution):
    assert solution.Redactor(["hunter2"]).feed("pw=hunter2;") == "pw=***;"


def test_across_chunks(solution):
    redactor = solution.Redactor(["hunter2"])
    assert [redactor.feed("pw=hun"), redactor.feed("ter2;"), redactor.close()] == [
        "pw=",
        "***;",
        "",
    ]
