"""The tasks that BigCodeBench mended after June 2024, and how to tell an unmended copy.

Their faults fail right programs, so an unmended copy is left unscored. A file does not say which
release it is, so each is told by the part of its text that the mend changed.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Fault(NamedTuple):
    """What is wrong with a task, and the text that shows a copy to be unmended."""

    what: str
    mended_in: str
    # In an unmended row, this field holds one text and perhaps lacks another.
    field: str
    holds: str
    lacks: str | None = None


_UNSTATED_TITLE = "its tests want a plot title that its prompt does not give"
_NO_STATUS = "its tests' mock response has no status code"
_DEAD_LINK = "its tests depend on a download that was later replaced"
# By the task's number.
_FAULTS = {
    16: Fault(
        "its tests want a full stop that its prompt lacks",
        "v0.1.2",
        field="test",
        holds="to backup.",
    ),
    37: Fault(
        "its prompt does not import pandas",
        "v0.1.2",
        field="code_prompt",
        holds="sklearn",
        lacks="pandas",
    ),
    178: Fault(
        "its prompt has a misleading import", "v0.1.1", field="code_prompt", holds="from urllib"
    ),
    211: Fault(_NO_STATUS, "v0.1.4", field="test", holds="MOCK_CONTENT", lacks="status_code"),
    215: Fault(_NO_STATUS, "v0.1.4", field="test", holds="mock_response.text", lacks="MOCK_TEXT"),
    241: Fault(
        _UNSTATED_TITLE,
        "v0.1.2",
        field="complete_prompt",
        holds="normalized arrays",
        lacks="a title of",
    ),
    267: Fault(_UNSTATED_TITLE, "v0.1.2", field="complete_prompt", holds="FFT", lacks="a title of"),
    760: Fault(
        "its prompt imports the wrong `datetime`",
        "v0.1.1",
        field="code_prompt",
        holds="from datetime",
    ),
    1005: Fault(_DEAD_LINK, "v0.1.3", field="test", holds="sample-2.zip"),
    1006: Fault(_DEAD_LINK, "v0.1.1", field="test", holds="sample-1.zip"),
}


def known_fault(task_id: str, row: Mapping[str, str]) -> str | None:
    """Why this copy of the task cannot be scored, or None."""
    number = task_id.removeprefix("BigCodeBench/")
    if not number.isdecimal() or int(number) not in _FAULTS:
        return None
    fault = _FAULTS[int(number)]
    text = row[fault.field]
    if fault.holds not in text:
        return None
    if fault.lacks and fault.lacks in text:
        return None
    return (
        f"{fault.what}; BigCodeBench mended that in {fault.mended_in}, "
        "so import that release or a later one to grade it"
    )
