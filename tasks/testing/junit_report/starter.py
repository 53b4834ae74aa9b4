_suites = {}
_TAGS = {"passed": None, "failed": "failure", "error": "error", "skipped": "skipped"}


def record(suite, name, status, millis, message="", output=""):
    cases = _suites.setdefault(suite, {})
    if status not in _TAGS or millis < 0:
        raise ValueError(status, millis)
    case = cases.setdefault(name, {"millis": 0, "runs": 0, "bad": False, "status": None})
    case["millis"] += millis
    case["runs"] += 1
    case["bad"] = case["bad"] or status in ("failed", "error")
    if status != "skipped" or case["status"] is None:
        case.update(status=status, message=message, output=output)


def _totals(cases):
    statuses = [case["status"] for case in cases]
    return 'tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"' % (
        len(cases),
        statuses.count("failed"),
        statuses.count("error"),
        statuses.count("skipped"),
        sum(case["millis"] for case in cases) / 1000,
    )


def dump():
    everything = [case for cases in _suites.values() for case in cases.values()]
    xml = "<testsuites %s>" % _totals(everything)
    for suite in sorted(_suites):
        xml += '<testsuite name="%s" %s>' % (suite, _totals(list(_suites[suite].values())))
        for name, case in _suites[suite].items():
            xml += '<testcase name="%s" time="%.3f"' % (name, case["millis"] / 1000)
            if case["runs"] > 1:
                xml += ' runs="%d"' % case["runs"]
            if case["bad"] and case["status"] == "passed":
                xml += ' flaky="true"'
            xml += ">"
            if _TAGS[case["status"]]:
                xml += '<%s message="%s"/>' % (_TAGS[case["status"]], case["message"])
            if case["output"] and case["status"] != "passed":
                xml += "<system-out><![CDATA[%s]]></system-out>" % case["output"][-2000:]
            xml += "</testcase>"
        xml += "</testsuite>"
    _suites.clear()
    return xml + "</testsuites>"
