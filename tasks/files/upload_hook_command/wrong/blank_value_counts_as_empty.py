import re
import shlex
import subprocess
from pathlib import Path

TOKEN = re.compile(r"\{\{|\}\}|\{([a-z_]+)\}")
OPTIONAL = re.compile(r"\{([a-z_]+)\?\}")
QUOTING = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
# shlex knows no continued lines, and between double quotes keeps a backslash before $ and `.
ESCAPES = {"\\\n": "", "\\$": "$", "\\`": "`"}


class HookError(Exception):
    def __init__(self, status: int, stderr: str) -> None:
        self.status, self.stderr = status, stderr


def _for_shlex(template: str) -> str:
    def rewrite(found: re.Match) -> str:
        if found[0].startswith("'"):
            return found[0]
        return re.sub(r"(?s)\\.", lambda pair: ESCAPES.get(pair[0], pair[0]), found[0])

    return QUOTING.sub(rewrite, template)


def _command(template: str, values: dict[str, str]) -> list[str]:
    lexer = shlex.shlex(_for_shlex(template), posix=True)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    words = []
    for word in lexer:
        if optional := OPTIONAL.fullmatch(word):
            if values.get(optional[1], "").strip():
                words.append("{" + optional[1] + "}")
        elif re.search("[{}]", TOKEN.sub("", word)):
            raise ValueError
        else:
            words.append(word)
    if not words:
        raise ValueError
    return [word.format_map(values) for word in words]


def run_hook(template: str, values: dict[str, str], cwd: Path) -> str:
    command = _command(template, values)
    try:
        done = subprocess.run(command, cwd=cwd, input=b"", capture_output=True)
    except OSError as error:
        raise HookError(127, str(error)) from error
    if done.returncode:
        raise HookError(done.returncode, done.stderr.decode(errors="replace"))
    return done.stdout.decode(errors="replace").removesuffix("\n")
