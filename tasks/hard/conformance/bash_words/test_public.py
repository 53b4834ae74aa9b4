from solution import expand


def test_splitting():
    assert expand('$x "$x"c', {"x": "a b"}, [], [], []) == ["a", "b", "a bc"]


def test_lists_and_braces():
    assert expand('{1..2}"${@%b}"', {}, ["ab", "c d"], [], []) == ["1a", "c d", "2a", "c d"]


def test_arithmetic_and_files():
    assert expand("$((i+=2)) $i ${u:-a*}", {"i": "1"}, [], ["b", "ab"], []) == ["3", "3", "ab"]


def test_arrays_and_options():
    assert expand("${!a[@]} b* ${a[-1]@U}", {"a": [None, "c"]}, [], [], ["nullglob"]) == ["1", "C"]


def test_failure():
    assert expand("${u?}", {}, [], [], []) is None
