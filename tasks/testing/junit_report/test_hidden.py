from xml.etree import ElementTree

import pytest


def parsed(report):
    return ElementTree.fromstring(report.to_xml().encode())


def shape(element):
    return element.tag, element.attrib, element.text or "", [shape(child) for child in element]


def test_one_failure(solution):
    report = solution.Report()
    report.record("maths", "adds", "failed", 1250, "wrong sum", "got 5")
    totals = 'tests="1" failures="1" errors="0" skipped="0" time="1.250"'
    assert shape(parsed(report)) == shape(
        ElementTree.fromstring(
            f'<testsuites {totals}><testsuite name="maths" {totals}>'
            '<testcase name="adds" time="1.250"><failure message="wrong sum"/>'
            "<system-out>got 5</system-out></testcase></testsuite></testsuites>"
        )
    )


def test_reports_are_separate(solution):
    first, second = solution.Report(), solution.Report()
    first.record("s", "a", "passed", 1)
    assert [parsed(r).get("tests") for r in (first, second, first + second)] == ["1", "0", "1"]


def test_order_and_totals(solution):
    report = solution.Report()
    for call in [
        ("z", "b", "error", 1),
        ("m", "b", "skipped", 0),
        ("z", "a", "failed", 20),
        ("z", "c", "error", 300),
        ("z", "b", "passed", 4000),
    ]:
        report.record(*call)
    root = parsed(report)
    assert root.attrib == {
        "tests": "4",
        "failures": "1",
        "errors": "1",
        "skipped": "1",
        "time": "4.321",
    }
    assert [
        (s.get("name"), s.get("tests"), s.get("time"), [c.get("name") for c in s]) for s in root
    ] == [("m", "1", "0.000", ["b"]), ("z", "3", "4.321", ["b", "a", "c"])]
    assert shape(root[0][0])[3] == [("skipped", {"message": ""}, "", [])]
    assert shape(parsed(report)) == shape(root)


@pytest.mark.parametrize(
    ("statuses", "tag", "index", "flaky"),
    [
        ("failed passed", None, None, True),
        ("error passed skipped", None, None, True),
        ("skipped passed", None, None, False),
        ("passed failed skipped", "failure", 1, False),
        ("failed error", "error", 1, False),
        ("skipped skipped", "skipped", 0, False),
    ],
)
@pytest.mark.parametrize("split", [0, 1, 2])
def test_reruns(solution, statuses, tag, index, flaky, split):
    first, second, statuses = solution.Report(), solution.Report(), statuses.split()
    for n, status in enumerate(statuses):
        (first if n < split else second).record("s", "t", status, 1, f"m{n}", output=f"o{n}")
    attributes = {"name": "t", "time": f"0.00{len(statuses)}", "runs": str(len(statuses))}
    children = [(tag, {"message": f"m{index}"}, "", []), ("system-out", {}, f"o{index}", [])]
    assert shape(parsed(first + second)[0][0]) == (
        "testcase",
        attributes | ({"flaky": "true"} if flaky else {}),
        "",
        children if tag else [],
    )


def test_a_sum_is_independent(solution):
    report = solution.Report()
    report.record("s", "t", "passed", 1)
    double, same = report + report, report + solution.Report()
    report.record("s", "t", "failed", 10)
    same.record("s", "t", "passed", 100)
    assert [parsed(r).get("time") for r in (report, double, same)] == ["0.011", "0.002", "0.101"]


@pytest.mark.parametrize(("status", "millis"), [("ok", 1), ("passed", -1)])
def test_a_refused_call(solution, status, millis):
    report = solution.Report()
    with pytest.raises(ValueError):
        report.record("s", "t", status, millis)
    assert shape(parsed(report)) == (
        "testsuites",
        {"tests": "0", "failures": "0", "errors": "0", "skipped": "0", "time": "0.000"},
        "",
        [],
    )


def test_ordinary_text(solution):
    report, text = solution.Report(), ' "Zoë\'s"\n\t𝒳 '
    report.record("Zoë's", '"a"', "error", 0, message=text, output=text * 300)
    suite = parsed(report)[0]
    assert (suite.get("name"), suite[0].get("name")) == ("Zoë's", '"a"')
    assert (suite[0][0].get("message"), suite[0][1].text) == (text, (text * 300)[-2000:])
