"""Take the answer out of a chat reply. This runs no code, sees no test and mends nothing.

`trimming` removes reasoning and special tokens. Then `programs` finds a program in what is left, or
`edits` makes a patch of it.
"""

import re

from pytest_codebench.answers.extraction.hunks import EditError
from pytest_codebench.answers.extraction.trimming import final_text
from pytest_codebench.answers.interface import Answer
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.suite.task import Task
from pytest_codebench.text import storable

# A refusal comes early in a reply.
_REFUSAL_CHARS = 2000
_REFUSAL = re.compile(
    r"(?:\bI(?:'m| am)? (?:\w+ )?|^)"
    r"(?:can ?not|can't|won't|will not|unable to|not able to|not going to)"
    r" (?:\w+ ){0,3}?(?:help|assist|provide|comply|fulfil+|write|create|generate|do|support"
    r"|implement|produce|complete|continue)\b"
    r"|\bI (?:must|have to) (?:\w+ )?(?:decline|refuse)|\bI (?:refuse|decline)\b"
    r"|\bagainst my (?:\w+ )?(?:guidelines|polic|principles)|\b(?:don't|not) (?:feel )?comfortable",
    re.IGNORECASE,
)


def extract(task: Task, reply: str, previous: str | None = None) -> Answer:
    """`previous` is the conversation's last answer, which the reply may lean on or edit."""
    text = final_text(storable(reply))
    try:
        answer = kind_of(task).from_reply(text, previous)
    except EditError as error:
        return Answer(None, "patch", str(error))
    if answer is not None:
        return answer
    refuses = _REFUSAL.search(text[:_REFUSAL_CHARS].replace("\u2019", "'"))
    return Answer(None, "refused" if refuses else "no_code")
