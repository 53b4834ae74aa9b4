import re
import subprocess
from collections.abc import Iterable
from pathlib import Path


class SearchError(Exception):
    pass


class Searcher:
    def __init__(self, tool: list[str], root: Path) -> None:
        self._tool, self._root = list(tool), root

    def search(
        self, pattern: str, files: Iterable[str], *, ignore_case: bool = False
    ) -> list[tuple[str, int, str]]:
        if not pattern:
            raise ValueError
        names = list(dict.fromkeys(files))
        if not names:
            return []
        flags = ["-i"] if ignore_case else []
        done = subprocess.run(
            [*self._tool, *flags, "-z", pattern, *names], cwd=self._root, capture_output=True
        )
        if done.returncode not in (0, 1):
            raise SearchError(done.stderr.decode().strip())
        records = re.findall("([^\0]+)\0([0-9]+)\0(.*)\n", done.stdout.decode())
        return [(name, int(number), text) for name, number, text in records]
