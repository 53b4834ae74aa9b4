import re

TIME = r"([0-9]{2}):([0-5][0-9]):([0-5][0-9]),([0-9]{3})"
BLOCK = re.compile(rf"(?s)(?:[0-9]+\n)?{TIME} --> {TIME}\n(.+)")
MARKUP = re.compile(r"</?[ibuIBU]>|[&<>]")
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def recut(srt: str, cuts, speed=1) -> str:
    moved = [
        (_move(start, cuts, speed), _move(end, cuts, speed), text)
        for start, end, text in _read(srt)
    ]
    cues = []
    for start, end, text in sorted(moved, key=lambda cue: cue[0]):
        if start == end:
            continue
        if cues and start <= cues[-1][1] and text == cues[-1][2]:
            cues[-1][1] = max(end, cues[-1][1])
        else:
            cues.append([start, end, text])
    return "WEBVTT\n" + "".join(
        f"\n{_stamp(start)} --> {_stamp(end)}\n{text}\n" for start, end, text in cues
    )


def _read(srt):
    lines = [line.rstrip(" \t") for line in re.split(r"\r?\n", srt.removeprefix("\ufeff"))]
    for number, block in enumerate(re.findall(r".+(?:\n.+)*", "\n".join(lines)), 1):
        found = BLOCK.fullmatch(block)
        if not found:
            raise ValueError(number)
        *digits, text = found.groups()
        start, end = _milliseconds(*map(int, digits[:4])), _milliseconds(*map(int, digits[4:]))
        if end < start:
            raise ValueError(number)
        yield start, end, MARKUP.sub(lambda mark: ENTITIES.get(mark[0], mark[0].lower()), text)


def _milliseconds(hours, minutes, seconds, rest):
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + rest


def _move(moment, cuts, speed):
    left, reached = moment, 0
    for start, end in sorted(cuts):
        left -= max(0, min(end, moment) - max(start, reached))
        reached = max(reached, end)
    return int(left / float(speed) + 0.5)


def _stamp(time):
    seconds, rest = divmod(time, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02}.{rest:03}"
