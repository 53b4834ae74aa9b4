import pytest


def section(*lines, path="a.c"):
    return "".join(f"{line}\n" for line in [f"SF:{path}", *lines, "end_of_record"])


def only(kinds, text):
    return [line for line in text.split("\n") if line.partition(":")[0] in kinds.split()]


def test_lines_add_up(solution):
    reports = [section("DA:10,1", "DA:9,0"), section("DA:10,2", "LF:1")]
    assert solution.merge_lcov(reports) == section(
        "FNF:0", "FNH:0", "BRF:0", "BRH:0", "DA:9,0", "DA:10,3", "LF:2", "LH:1"
    )


def test_an_open_section(solution):
    with pytest.raises(ValueError):
        solution.merge_lcov(["SF:a.c\nDA:1,1\n"])
