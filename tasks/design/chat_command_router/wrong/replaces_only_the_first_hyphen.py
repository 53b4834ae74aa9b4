import re
import shlex

INTEGER = re.compile("-?[0-9]{1,9}")
PARAMETER = re.compile(r"(\w+):(int|str)([?*]?)")
SHOWN = {"": "<{}>", "?": "[{}]", "*": "[{}...]"}


class Router:
    def __init__(self, commands):
        self._commands = commands

    def dispatch(self, line):
        try:
            words = shlex.split(line[1:]) if line.startswith("!") else []
        except ValueError:
            return "bad quoting"
        if not words:
            return None
        name = words.pop(0).lower()
        if name not in self._commands.usage:
            return f"unknown command: {name}"
        parameters = PARAMETER.findall(self._commands.usage[name])
        try:
            arguments = _bind(parameters, words)
        except ValueError:
            shown = [SHOWN[mark].format(parameter) for parameter, _, mark in parameters]
            return " ".join([f"usage: !{name}", *shown])
        result = getattr(self._commands, name.replace("-", "_", 1))(**arguments)
        return None if result is None else str(result)


def _bind(parameters, words):
    arguments = {}
    for name, kind, mark in parameters:
        if mark == "*":
            return arguments | {name: [_read(kind, word) for word in words]}
        if words:
            arguments[name] = _read(kind, words.pop(0))
        elif not mark:
            raise ValueError
    if words:
        raise ValueError
    return arguments


def _read(kind, word):
    if kind == "str":
        return word
    if not INTEGER.fullmatch(word):
        raise ValueError
    return int(word)
