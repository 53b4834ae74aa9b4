"""Sets of files, as mappings from a POSIX path to content."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping

from pytest_codebench.suite.files import is_program

Tree = Mapping[str, bytes]
# By path, a file's new content, or None for a file that is deleted.
Changes = Mapping[str, bytes | None]

_WORD = re.compile(r"[A-Za-z0-9_]+")
# How git writes an unusual byte in a quoted path: `\303` or `\t`.
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[abtnvfr])")


class ChangedTree(Mapping[str, bytes]):
    """A tree with a few files changed. It holds the changes, and only refers to the rest."""

    def __init__(self, base: Tree, changes: Changes) -> None:
        self.base = base
        self.changes = changes

    def __getitem__(self, name: str) -> bytes:
        if name not in self.changes:
            return self.base[name]
        content = self.changes[name]
        if content is None:
            raise KeyError(name)
        return content

    def __contains__(self, name: object) -> bool:
        if isinstance(name, str) and name in self.changes:
            return self.changes[name] is not None
        return name in self.base

    def __iter__(self) -> Iterator[str]:
        for name in self.base:
            if name not in self.changes:
                yield name
        for name, content in self.changes.items():
            if content is not None:
                yield name

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __eq__(self, other: object) -> bool:
        """Two changes to one code base are compared without reading it."""
        if isinstance(other, ChangedTree) and self.base == other.base:
            return self.changes == other.changes
        return super().__eq__(other)

    def overlaid(self, overlay: Tree) -> "ChangedTree":
        """This tree under `overlay`, which wins even where one has a file, the other a folder."""
        changes = dict(self.changes)
        overlay_folders = folders_of(overlay)
        below_overlay_files = tuple(f"{name}/" for name in overlay)
        for name in self:
            if name in overlay_folders or name.startswith(below_overlay_files):
                changes[name] = None
        changes.update(overlay)
        return ChangedTree(self.base, changes)


def folders_of(names: Iterable[str]) -> set[str]:
    """Every folder on the way to these files: `a` and `a/b` for `a/b/c.py`."""
    folders: set[str] = set()
    for name in names:
        folder = name.rpartition("/")[0]
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def mentioned_files(tree: Tree, text: str) -> dict[str, bytes]:
    """The files of `tree` that a patch or a reply may name, and perhaps a few more.

    Whatever edits a file must spell out its path, so the other files need not be read at all. A
    file counts if every word of its path is in the text, which holds however the path is quoted.
    """
    words = set(_WORD.findall(text))
    words.update(_WORD.findall(_ESCAPE.sub(_unescape, text)))
    found = {}
    for name in tree:
        # Most files are ruled out by their stem alone, which is far quicker to find.
        stem = name.rpartition("/")[2].partition(".")[0]
        if stem not in words and stem.isidentifier() and stem.isascii():
            continue
        if words.issuperset(_WORD.findall(name)):
            found[name] = tree[name]
    return found


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code.isdigit() else " "


def write_tree(root: str, tree: Tree) -> None:
    """Write the files below `root`, and make the folders that they need."""
    made = set()
    for name, content in tree.items():
        path = f"{root}/{name}"
        folder = os.path.dirname(path)
        if folder not in made:
            os.makedirs(folder, exist_ok=True)
            made.add(folder)
        mode = 0o755 if is_program(content) else 0o644
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(content)
