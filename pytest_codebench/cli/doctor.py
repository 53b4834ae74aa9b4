"""`codebench doctor`."""

import platform
import sys
from contextlib import closing

import click

from pytest_codebench.errors import CodebenchError


@click.command()
def command() -> None:
    """Try each of the sandbox's protections on this machine. Exits 1 if any does not hold."""
    if sys.platform == "win32":
        raise CodebenchError("the sandbox needs Linux or macOS; on Windows, run inside WSL 2")
    from pytest_codebench.grading.runners.pytest_runner.execution import Bench
    from pytest_codebench.sandbox.host.probes import PROTECTIONS, probe
    from pytest_codebench.sandbox.host.sandbox import CellFault
    from pytest_codebench.sandbox.policy import Policy

    try:
        with closing(Bench(Policy())) as bench:
            found = probe(bench.cell, bench.cell.nurseries["candidate"])
    except CellFault as fault:
        raise CodebenchError(f"the sandbox does not start: {fault}") from None
    click.echo(f"{platform.system()} {platform.release()}, Python {platform.python_version()}")
    click.echo(f"In use: {', '.join(found.mechanisms) or 'nothing'}\n")
    for name, deed in PROTECTIONS.items():
        state, verb = ("MISSING", "can") if name in found.missing else ("holds", "cannot")
        click.echo(f"  {state:8} {name:14} a candidate {verb} {deed}")
    for mechanism, advice in _ADVICE.items():
        if sys.platform == "linux" and mechanism not in found.mechanisms:
            click.echo(f"\nNo {mechanism}: {advice}")
    if found.is_none:
        click.echo("\nNothing is confined here, so a run needs --codebench-unconfined.")
    sys.exit(bool(found.missing))


_ADVICE = {
    "landlock": "it needs Linux 5.13 or later, with `landlock` in /sys/kernel/security/lsm.",
    "seccomp": "it needs the system's libseccomp (Debian and Ubuntu: libseccomp2).",
    "namespaces": "tasks that ask for a loopback of their own are unscored here.",
}
