import os
import re
import stat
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


def _read(path: Path) -> bytes:
    try:
        # Opening a pipe that somebody has planted would otherwise wait for ever.
        handle = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        return b""
    with os.fdopen(handle, "rb") as file:
        if not stat.S_ISREG(os.fstat(handle).st_mode):
            raise OSError(f"not a regular file: {path}")
        return file.read()


def _replace(path: Path, content: bytes) -> None:
    # mkstemp picks a name that nobody can have claimed, and makes the file private.
    handle, temporary = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        if path.exists():
            os.chmod(temporary, path.stat().st_mode)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def update_credentials(path: Path, changes: dict[str, str | None]) -> bool:
    for name, value in changes.items():
        if not re.fullmatch(NAME, name) or (value and re.search("[\r\n]", value)):
            raise ValueError
    old = _read(path).decode()
    new = _edit(old, changes)
    if new == old:
        return False
    _replace(path, new.encode())
    return True
