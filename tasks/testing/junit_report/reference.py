import re
from collections import namedtuple
from xml.etree import ElementTree

Run = namedtuple("Run", "suite name status millis message output")
TAGS = {"passed": None, "failed": "failure", "error": "error", "skipped": "skipped"}
TOTALS = {"failures": "failed", "errors": "error", "skipped": "skipped"}
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
REPLACEMENT = "\ufffd"


class Report:
    def __init__(self):
        self._runs = []

    def record(self, suite, name, status, millis, message="", output=""):
        if status not in TAGS or millis < 0:
            raise ValueError
        self._runs.append(Run(suite, name, status, millis, message, output))

    def __add__(self, other):
        both = Report()
        both._runs = self._runs + other._runs
        return both

    def to_xml(self):
        suites = {}
        for run in self._runs:
            suites.setdefault(run.suite, {}).setdefault(run.name, []).append(run)
        everything = [runs for cases in suites.values() for runs in cases.values()]
        root = ElementTree.Element("testsuites", _totals(everything))
        for name, cases in sorted(suites.items()):
            suite = ElementTree.SubElement(root, "testsuite", _totals(cases.values()), name=name)
            suite.extend([_case(runs) for runs in cases.values()])
        return NOT_XML.sub(REPLACEMENT, ElementTree.tostring(root, "unicode"))


def _verdict(runs):
    return next((run for run in reversed(runs) if run.status != "skipped"), runs[0])


def _seconds(runs):
    return f"{sum(run.millis for run in runs) / 1000:.3f}"


def _totals(cases):
    statuses = [_verdict(runs).status for runs in cases]
    counts = {name: str(statuses.count(status)) for name, status in TOTALS.items()}
    return {"tests": str(len(cases)), **counts, "time": _seconds(r for runs in cases for r in runs)}


def _case(runs):
    verdict = _verdict(runs)
    case = ElementTree.Element("testcase", name=verdict.name, time=_seconds(runs))
    if len(runs) > 1:
        case.set("runs", str(len(runs)))
    if verdict.status != "passed":
        ElementTree.SubElement(case, TAGS[verdict.status], message=verdict.message)
        if verdict.output:
            ElementTree.SubElement(case, "system-out").text = verdict.output[-2000:]
    elif any(run.status in ("failed", "error") for run in runs):
        case.set("flaky", "true")
    return case
