SRT = "1\n00:00:05,000 --> 00:00:06,500\nHello\n"


def test_converts(solution):
    assert solution.recut(SRT, []) == "WEBVTT\n\n00:00:05.000 --> 00:00:06.500\nHello\n"


def test_cut(solution):
    assert solution.recut(SRT, [(0, 2000)]) == "WEBVTT\n\n00:00:03.000 --> 00:00:04.500\nHello\n"
