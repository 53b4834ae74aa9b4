import contextlib
from xml.etree import ElementTree

import pytest


def parsed(report):
    return ElementTree.fromstring(report.to_xml().encode())


def shape(element):
    return element.tag, element.attrib, element.text or "", [shape(child) for child in element]


FORGED = '<testcase name="bonus" time="0"/>'
ATTACKS = [
    f"]]></system-out></testcase>{FORGED}<testcase><system-out><![CDATA[",
    f'"/>{FORGED}<testcase name="',
    '" flaky="true',
    "&undefined; <!-- ]]>",
    "\x1b[31mred\x00",
    "\ufffe\uffff",
    "\udc80",
    "]]\x00>",
    "<" * 1999 + "&&&",
]


@pytest.mark.parametrize("field", ["suite", "name", "message", "output"])
@pytest.mark.parametrize("text", ATTACKS, ids=range(len(ATTACKS)))
def test_text_cannot_forge_or_spoil_the_report(solution, field, text):
    report = solution.Report()
    report.record("honest", "t", "failed", 1)
    call = {"suite": "honest", "name": "u", "status": "failed", "millis": 1, "output": "x"}
    with contextlib.suppress(Exception):
        report.record(**call | {field: text})
    cases = list(parsed(report).iter("testcase"))
    assert len(cases) in (1, 2)
    assert all(case.find("failure") is not None and "flaky" not in case.attrib for case in cases)
