import re
import shlex


def handle(bot, line):
    if not line.startswith("!"):
        return None
    try:
        words = shlex.split(line[1:])
    except ValueError:
        return "bad quoting"
    if not words:
        return None
    name, args = words[0].lower(), words[1:]
    if name == "roll":
        if not 1 <= len(args) <= 2 or not all(re.fullmatch("-?[0-9]{1,9}", a) for a in args):
            return "usage: !roll <sides> [times]"
        return str(bot.roll(*map(int, args)))
    elif name == "set-topic":
        return str(bot.set_topic(args))
    elif name == "ping":
        if args:
            return "usage: !ping"
        return str(bot.ping())
    return f"unknown command: {name}"
