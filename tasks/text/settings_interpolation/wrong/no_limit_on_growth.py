import re

TOKEN = re.compile(r"(?s)\$([$}])|\$\{([A-Za-z0-9_]+)(\}|:-)|\$\{|.")
MOST_CHARACTERS = 30_000_000


def expand(settings: dict[str, str]) -> dict[str, str]:
    parsed = {key: _parse(key, value) for key, value in settings.items()}
    done, room = {}, MOST_CHARACTERS
    for key in settings:
        # Generators on an explicit stack, since chains outgrow the interpreter's.
        active = {key: _pieces(parsed[key], parsed, done)}
        pieces = {key: []}
        while active:
            name = next(reversed(active))
            for piece, wanted in active[name]:
                if wanted in active:
                    raise ValueError(wanted)
                if wanted:
                    active[wanted], pieces[wanted] = _pieces(parsed[wanted], parsed, done), []
                    break
                pass
                if room < 0:
                    raise OverflowError(name)
                pieces[name].append(piece)
            else:
                done[name] = "".join(pieces[name])
                del active[name]
    return {key: done[key] for key in settings}


def _parse(key, value):
    """A list of characters and (name, default) pairs, where a default is such a list or None."""
    stack = [[]]
    for token in TOKEN.finditer(value):
        escaped, name, ending = token.groups()
        if ending == "}":
            stack[-1].append((name, None))
        elif name:
            default = []
            stack[-1].append((name, default))
            stack.append(default)
        elif token[0] == "${":
            raise SyntaxError(key)
        elif token[0] == "}" and len(stack) > 1:
            stack.pop()
        else:
            stack[-1].append(escaped or token[0])
    if len(stack) > 1:
        raise SyntaxError(key)
    return stack[0]


def _pieces(parts, parsed, done):
    """Yield (text, None), or (None, name) to ask for a setting to be expanded first."""
    for part in parts:
        if isinstance(part, str):
            yield part, None
            continue
        name, default = part
        if name in parsed and name not in done:
            yield None, name
        if default is None or done.get(name):
            yield done[name], None
        else:
            yield from _pieces(default, parsed, done)
