"""`codebench cache`: show what the cache holds, and empty it."""

import os
from pathlib import Path

import click

from pytest_codebench.sandbox import scratch
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.text import printable

# CODEBENCH_CACHE may name a folder that holds other things too, and only these are ours.
_PARTS = {
    "environments": "packages, builds and bytecode",
    "wheels": "uv's downloads, less what environments share with them",
    "pythons": "downloaded interpreters",
    "git": "clones and checkouts",
    "suites": "published benchmarks, imported",
    "downloads": "published benchmarks' files",
    "hypothesis": "Hypothesis's tables",
}
_MB = 1_000_000


@click.command("cache")
@click.argument("parts", metavar="[PART]...", nargs=-1, type=click.Choice(list(_PARTS)))
@click.option("--clear", is_flag=True, help="Remove them. No run may be going on.")
def command(parts: tuple[str, ...], clear: bool) -> None:
    """Show the size of each PART of the cache, or of all.

    Anything in it is made again when it is needed. Replies and grades are not here, but in the
    project's store.
    """
    root = cache_folder()
    click.echo(printable(f"The cache is {root}. CODEBENCH_CACHE names another."))
    counted: set[int] = set()
    total = 0
    for part in parts or _PARTS:
        size = size_of(root / part, counted)
        total += size
        click.echo(f"{size / _MB:>10,.0f} MB  {part:<13} {_PARTS[part]}")
        if clear:
            scratch.remove(str(root / part))
    click.echo(f"{total / _MB:>10,.0f} MB  {'removed' if clear else 'in all'}")


def size_of(folder: Path, counted: set[int]) -> int:
    """The bytes on disk. A file with several names counts once: `counted` holds their inodes."""
    total = 0
    for parent, children, names in os.walk(folder):
        for name in children + names:
            status = os.lstat(f"{parent}/{name}")
            if status.st_ino not in counted:
                counted.add(status.st_ino)
                total += status.st_blocks * 512
    return total
