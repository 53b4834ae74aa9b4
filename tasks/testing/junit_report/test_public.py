from xml.etree import ElementTree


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
