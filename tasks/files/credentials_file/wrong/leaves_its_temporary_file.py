import os
import re
import tempfile
from pathlib import Path

NAME = r"[A-Za-z_][A-Za-z0-9_]*"


def _edit(text: str, changes: dict[str, str | None]) -> str:
    pending = {name: value for name, value in changes.items() if value is not None}
    result = ""
    for line in re.findall(r".*\n|.+", text):
        entry = re.fullmatch(rf" *({NAME}) *=.*?(\r?\n|)", line)
        if not entry or entry[1] not in changes:
            result += line
        elif entry[1] in pending:
            result += f"{entry[1]}={pending.pop(entry[1])}{entry[2]}"
    ending = "\r\n" if re.match(r".*\r\n", text) else "\n"
    for name, value in pending.items():
        if result and not result.endswith("\n"):
            result += ending
        result += f"{name}={value}{ending}"
    return result


def update_credentials(path: Path, changes: dict[str, str | None]) -> bool:
    for name, value in changes.items():
        if not re.fullmatch(NAME, name) or (value and re.search("[\r\n]", value)):
            raise ValueError
    old = path.read_bytes().decode() if path.exists() else ""
    new = _edit(old, changes)
    if new == old:
        return False
    # mkstemp picks a name that nobody can have claimed, and makes the file private.
    handle, temporary = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(handle, "wb") as file:
        file.write(new.encode())
    os.replace(temporary, path)
    return True
