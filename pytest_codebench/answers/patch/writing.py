"""Write the difference between two sets of files as one git-style patch."""

import difflib
import re
from collections.abc import Iterator, Mapping

from pytest_codebench.answers.patch.reading import read_path
from pytest_codebench.text import storable


def split_lines(text: str) -> list[str]:
    """At line feeds only, as git does."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def as_text(files: Mapping[str, bytes]) -> dict[str, str]:
    """The files that a text patch can change."""
    texts = {name: content.decode(errors="replace") for name, content in files.items()}
    return {n: text for n, text in texts.items() if "\0" not in text and text.encode() == files[n]}


def make_patch(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    changed = (name for name in sorted({*old, *new}) if old.get(name) != new.get(name))
    return storable("".join(s for n in changed for s in _file_patch(n, old.get(n), new.get(n))))


def replay(files: Mapping[str, str], patch: str) -> dict[str, str]:
    """The files after a patch that `make_patch` wrote against them."""
    changed = dict(files)
    for section in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, *hunks = re.split(r"(?m)^@@ -(\d+)(,0)?.*\n", section)
        names = header.partition("\n")[0]
        name = (read_path(names[: len(names) // 2]) or "")[2:]
        old, new, taken = split_lines(changed.pop(name, "")), [], 0
        for number, is_empty, body in zip(hunks[::3], hunks[1::3], hunks[2::3], strict=True):
            start = int(number) - (not is_empty)
            lines = re.findall(r"(?m)^([ +-])(.*)(\n\\ .*)?", body)
            new += old[taken:start]
            new += [text if bare else f"{text}\n" for sign, text, bare in lines if sign != "-"]
            taken = start + sum(sign != "+" for sign, _, _ in lines)
        if "\ndeleted file" not in header:
            changed[name] = "".join(new + old[taken:])
    return changed


def _file_patch(name: str, old: str | None, new: str | None) -> Iterator[str]:
    before, after = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    yield f"diff --git {before} {after}\n"
    if old is None:
        yield "new file mode 100644\n"
    elif new is None:
        yield "deleted file mode 100644\n"
    for line in difflib.unified_diff(
        split_lines(old or ""),
        split_lines(new or ""),
        "/dev/null" if old is None else before,
        "/dev/null" if new is None else after,
    ):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    if re.fullmatch(r"[\w./+@=,-]+", path, re.ASCII):
        return path
    raw = path.encode(errors="surrogateescape")
    escaped = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in raw)
    return f'"{"".join(escaped)}"'
