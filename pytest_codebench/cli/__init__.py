"""The `codebench` command. Each subcommand is the `command` of the module with its name."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from pytest_codebench.errors import CodebenchError
from pytest_codebench.text import printable

# Their modules' names end in an underscore, since Python has a use for these words.
_RESERVED_NAMES = ("import", "list")


class _BadInput(click.ClickException):
    """An error that the user can mend. click prints it with no traceback."""

    # 1 is left to the commands that gate on a result.
    exit_code = 2


class _Commands(click.Group):
    """Imports a subcommand only when it is needed, so that none pays for another's imports."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.rstrip("_") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = f"{cmd_name}_" if cmd_name in _RESERVED_NAMES else cmd_name
        command: click.Command = import_module(f"{__name__}.{module}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # An OSError too, but click ends quietly on it, as after `| head`.
            raise
        except (CodebenchError, OSError) as error:
            raise _BadInput(printable(str(error))) from None


@click.group(cls=_Commands)
@click.version_option(package_name="pytest-codebench")
def main() -> None:
    """Make, import and audit suites, and work with reports. To grade, run pytest."""
