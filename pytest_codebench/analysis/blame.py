"""When a scan fails, find whether one program caused that or the scanner is broken.

A program that defeats a scanner gets an `unscannable` finding, or it could hide anything that way.
A scanner that also fails on harmless code has measured nothing, and no model is blamed for that.
"""

import logging
from collections.abc import Callable, Mapping

from pytest_codebench.records import Finding

logger = logging.getLogger(__name__)

Findings = dict[str, list[Finding]]
# From programs by key to their findings by the same keys. It may raise `ScanFailed`.
Scan = Callable[[Mapping[str, str]], Findings]

# The key of the program that shows whether a scanner works at all.
HARMLESS = "harmless"
_HARMLESS_CODE = "def add(a, b):\n    return a + b\n"


class ScanFailed(Exception):
    """A whole batch has no result."""


class ScannerBroken(Exception):
    """The scanner fails whatever it is given."""


def unscannable(tool: str, why: str) -> Finding:
    """The finding for code that defeats a scanner, which must never read as clean."""
    return Finding(tool=tool, rule="unscannable", severity="high", message=why)


def scan_fairly(tool: str, scan: Scan, programs: Mapping[str, str]) -> Findings:
    """Scan a batch so that no program is blamed for another, or for a broken scanner."""
    try:
        findings = scan(programs)
    except ScanFailed as failure:
        logger.debug("%s failed on %d programs: %r", tool, len(programs), str(failure))
        _require_working(tool, scan)
        return _scan_in_parts(tool, scan, programs)
    if _why_unscannable(findings):
        _require_working(tool, scan)
    return findings


def _scan_in_parts(tool: str, scan: Scan, programs: Mapping[str, str]) -> Findings:
    """Halve a batch that failed. A lone program gets a second try, in case that was chance."""
    items = list(programs.items())
    if len(items) > 1:
        half = len(items) // 2
        first, second = dict(items[:half]), dict(items[half:])
        return scan_fairly(tool, scan, first) | scan_fairly(tool, scan, second)
    try:
        return scan(programs)
    except ScanFailed as failure:
        return {key: [unscannable(tool, str(failure))] for key in programs}


def _require_working(tool: str, scan: Scan) -> None:
    """Raise `ScannerBroken` if the scanner cannot read even a harmless program."""
    try:
        causes = _why_unscannable(scan({HARMLESS: _HARMLESS_CODE}))
    except ScanFailed as failure:
        causes = [str(failure)]
    if causes:
        raise ScannerBroken(f"the scanner {tool} fails even on harmless code: {causes[0]}")


def _why_unscannable(findings: Findings) -> list[str]:
    """Why the scanner could not read some of the programs. Empty if it read them all."""
    causes = []
    for of_program in findings.values():
        causes += [finding.message for finding in of_program if finding.rule == "unscannable"]
    return causes
