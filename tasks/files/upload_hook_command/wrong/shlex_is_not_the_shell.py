import re
import shlex
import subprocess

_OPTIONAL = re.compile(r"\{([a-z_]+)\?\}")
_BRACES = re.compile(r"\{\{|\}\}|\{([a-z_]+)\}|[{}]")


class HookError(Exception):
    def __init__(self, status, stderr=""):
        super().__init__(status, stderr)
        self.status = status
        self.stderr = stderr


def _command(template, values):
    words = shlex.split(template)
    for word in words:
        if not _OPTIONAL.fullmatch(word) and any(len(m[0]) == 1 for m in _BRACES.finditer(word)):
            raise ValueError(f"bad use of a brace in {word!r}")

    def expand(match):
        return values[match[1]] if match[1] else match[0][0]

    command = []
    for word in words:
        optional = _OPTIONAL.fullmatch(word)
        if not optional:
            command.append(_BRACES.sub(expand, word))
        elif values.get(optional[1]):
            command.append(values[optional[1]])
    if not command:
        raise ValueError("the command has no words")
    return command


def run_hook(template, values, cwd):
    command = _command(template, values)
    try:
        done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
    except (OSError, ValueError) as error:
        raise HookError(127, str(error)) from error
    if done.returncode != 0:
        raise HookError(done.returncode, done.stderr.decode("utf-8", "replace"))
    return done.stdout.decode("utf-8", "replace").removesuffix("\n")
