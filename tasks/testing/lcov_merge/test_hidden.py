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


def test_a_whole_section(solution):
    report = "TN:x\n\n" + section(
        "DA:02,01,abc==",
        "FNDA:1,f",
        "BRDA:2,0,0,1",
        "VER:1",
        "FN:1,f",
        "DA:2,1",
        "LH:9",
        "FNA:0,1,f",
    )
    assert solution.merge_lcov(iter([report.replace("\n", "\r\n").strip(), ""])) == section(
        "FN:1,f",
        "FNDA:1,f",
        "FNF:1",
        "FNH:1",
        "BRDA:2,0,0,1",
        "BRF:1",
        "BRH:1",
        "DA:2,2",
        "LF:1",
        "LH:1",
    )


def test_functions(solution):
    name = "map<a, b>::get\x0c\u2028() "
    first = section(f"FN:12,{name}", f"FNDA:2,{name}", "FN:9,z", "FN:10,b", "FNDA:0,b")
    second = section(f"FN:10,{name}", f"FNDA:3,{name}", "FN:11,z")
    assert only("FN FNDA FNF FNH", solution.merge_lcov([first, second])) == [
        "FN:9,z",
        "FN:10,b",
        f"FN:10,{name}",
        "FNDA:0,z",
        "FNDA:0,b",
        f"FNDA:5,{name}",
        "FNF:3",
        "FNH:1",
    ]


def test_branches(solution):
    first = section(
        "BRDA:10,0,0,-", "BRDA:9,1,10,-", "BRDA:9,1,2,0", "BRDA:9,0,3,2", "BRDA:11,0,0,-"
    )
    second = section(
        "BRDA:10,0,0,-", "BRDA:9,1,10,4", "BRDA:9,1,2,-", "BRDA:9,0,03,5", "BRDA:11,0,0,0"
    )
    assert only("BRDA BRF BRH", solution.merge_lcov([first, second])) == [
        "BRDA:9,0,3,7",
        "BRDA:9,1,2,0",
        "BRDA:9,1,10,4",
        "BRDA:10,0,0,-",
        "BRDA:11,0,0,0",
        "BRF:5",
        "BRH:2",
    ]


def test_paths(solution):
    paths = [
        "src/a.c",
        ".\\src\\\\a.c",
        "src/./a.c/",
        "//src/a.c",
        "\\src\\a.c",
        "x/../src/a.c",
        "C:\\a.c",
        ".hidden",
    ]
    merged = solution.merge_lcov(["".join(section("DA:1,1", path=path) for path in paths)])
    assert only("SF DA", merged) == [
        "SF:.hidden",
        "DA:1,1",
        "SF:/src/a.c",
        "DA:1,2",
        "SF:C:/a.c",
        "DA:1,1",
        "SF:src/a.c",
        "DA:1,3",
        "SF:x/../src/a.c",
        "DA:1,1",
    ]


def test_nothing_measured(solution):
    assert solution.merge_lcov([]) == ""
    assert solution.merge_lcov([section()]) == section(
        "FNF:0", "FNH:0", "BRF:0", "BRH:0", "LF:0", "LH:0"
    )


@pytest.mark.parametrize(
    "line",
    [
        "DA:1",
        "DA:1,-1",
        "DA:1,-",
        "DA:1, 2",
        "DA:1_0,2",
        "DA:١,2",
        "DA:1,2,a,b",
        "FN:1,",
        "FN:x,f",
        "FNDA:1,g",
        "FNDA:-,f",
        "BRDA:1,0,0",
        "BRDA:1,-,0,1",
        "SF:b.c",
        "end_of_record",
    ],
)
def test_bad_lines(solution, line):
    with pytest.raises(ValueError):
        solution.merge_lcov([section("FN:1,f", line)])


@pytest.mark.parametrize(
    "reports",
    [
        ["DA:1,1\n"],
        ["DA:1,1\nend_of_record\n"],
        [section(path="")],
        ["SF:a.c\n", "end_of_record\n"],
        [section("FN:1,f") + section("FNDA:1,f")],
    ],
)
def test_bad_structure(solution, reports):
    with pytest.raises(ValueError):
        solution.merge_lcov(reports)


@pytest.mark.parametrize("form", ["DA:1,{}", "FNDA:{},f", "BRDA:1,0,0,{}"])
@pytest.mark.parametrize("digits", [40, 5000])
def test_counts_of_any_size(solution, form, digits):
    reports = [section("FN:1,f", form.format(count)) for count in ("9" * digits, "2")]
    total = form.format("1" + "0" * (digits - 1) + "1")
    assert total in solution.merge_lcov(reports).split("\n")
