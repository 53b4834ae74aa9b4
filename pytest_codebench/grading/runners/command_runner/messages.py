"""Make a traceback from the repository's interpreter read as the other runners' messages do."""

import re

_RUNNERS = r"/_pytest/|/pluggy/|/unittest/|/runpy\.py|<frozen |/_test_driver/|/runtests\.py"
# A frame of the test runner's own code, with the lines that show its source.
_RUNNERS_FRAME = re.compile(rf'(?m)^  File "[^"\n]*(?:{_RUNNERS})[^"\n]*", line .*\n(?:    .*\n)*')
_LAST_FRAME = re.compile(
    r'(?s).*(?:^Traceback \(most[^\n]*|^  File "[^\n]*)\n(?:    [^\n]*\n)*', re.M
)


def readable(message: str) -> str:
    """Without the runner's frames, and with the lines of the error marked as pytest marks them."""
    message = _RUNNERS_FRAME.sub("", message).rstrip()
    frames = _LAST_FRAME.match(message)
    if frames is None or "\nE " in message:
        return message
    error = message[frames.end() :].split("\n")
    return frames[0] + "\n".join(f"E   {line}".rstrip() for line in error)
