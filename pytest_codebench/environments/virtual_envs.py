"""Write a virtual environment that holds almost nothing, and refers to a folder of packages."""

import re
from collections.abc import Iterable
from pathlib import Path

from pytest_codebench.environments.interpreters import Interpreter

# The first line of a script that uv has made, or its three lines where the path is unusual.
_SHEBANG = re.compile(rb"#!/bin/sh\n'''exec' .*\n' '''\n|#!.*python.*\n")
_LARGEST_SCRIPT_BYTES = 1 << 20


def write(
    folder: Path, interpreter: Interpreter, sites: Iterable[Path], sources: Iterable[Path] = ()
) -> Path:
    """Make the environment in the empty `folder`, and return its `python`.

    It imports from `sources` and then from `sites`, which are folders of installed packages. So
    does any Python that a test starts, whatever variables that is given.
    """
    programs = folder / "bin"
    own_site = folder / f"lib/python{interpreter.release}/site-packages"
    programs.mkdir()
    own_site.mkdir(parents=True)
    home = Path(interpreter.executable).parent
    settings = f"home = {home}\ninclude-system-site-packages = false\n"
    (folder / "pyvenv.cfg").write_text(f"{settings}version = {interpreter.version}\n", "utf-8")
    python = programs / "python"
    for name in "python", "python3", f"python{interpreter.release}":
        (programs / name).symlink_to(interpreter.executable)

    # In ASCII, since an old Python reads this file in the locale's encoding.
    lines = [f"import sys; sys.path.append({str(source)!a})" for source in sources]
    for site in sites:
        lines.append(f"import site; site.addsitedir({str(site)!a})")
        for script in sorted(site.glob("bin/*")):
            _add_program(programs / script.name, script, python)
    (own_site / "environment.pth").write_text("\n".join(lines) + "\n", "ascii")
    return python


def _add_program(path: Path, script: Path, python: Path) -> None:
    """Have a package's script start this environment's `python`, and not the one that made it."""
    if path.exists() or script.is_symlink() or not script.is_file():
        return
    is_small = script.stat().st_size <= _LARGEST_SCRIPT_BYTES
    content = script.read_bytes() if is_small else b""
    if shebang := _SHEBANG.match(content):
        path.write_bytes(b"#!" + bytes(python) + b"\n" + content[shebang.end() :])
        path.chmod(0o755)
    else:
        path.symlink_to(script)
