"""`codebench doctor`: start a sandbox, probe it, and say which protections hold."""

import platform
import sys

import click

# What to say of each mechanism that is not in use on Linux.
_ADVICE = {
    "landlock": "it needs Linux 5.13 or later, with `landlock` in /sys/kernel/security/lsm.",
    "seccomp": "it needs the system's libseccomp (Debian and Ubuntu: libseccomp2).",
    "namespaces": "tasks that ask for a loopback of their own are unscored here.",
}


@click.command()
def command() -> None:
    """Try each of the sandbox's protections on this machine. Exits 1 if any does not hold."""
    from pytest_codebench.run.engine import probe_machine
    from pytest_codebench.sandbox.host.probes import PROTECTIONS

    found = probe_machine()
    click.echo(f"{platform.system()} {platform.release()}, Python {platform.python_version()}")
    click.echo(f"In use: {', '.join(found.mechanisms) or 'nothing'}\n")
    for name, forbidden in PROTECTIONS.items():
        if name in found.missing:
            click.echo(f"  MISSING  {name:14} a candidate can {forbidden}")
        else:
            click.echo(f"  holds    {name:14} a candidate cannot {forbidden}")
    for mechanism, advice in _ADVICE.items():
        if sys.platform == "linux" and mechanism not in found.mechanisms:
            click.echo(f"\nNo {mechanism}: {advice}")
    if found.is_none:
        click.echo("\nNothing is confined here, so a run needs --codebench-unconfined.")
    sys.exit(1 if found.missing else 0)
