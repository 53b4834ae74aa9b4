"""Each writer has a register of its own, whose current buffer carries a tag bit.

Writer 0 makes the two tags equal and writer 1 makes them differ, so the tags show whose value
counts.

Within a register, a reader raises a request and announces the buffer that it means to read. Before
it picks a buffer, a writer answers each open request with the current one. A reader that finds an
answer reads that buffer, and otherwise its announcement came in time. Six buffers are enough: the
current one, an announced and an answered one for each reader, and one to write.
"""

from collections.abc import Generator

WIDTH, BUFFERS = 6, 6
FLAG = 8  # The other three bits of a control cell are the number of a buffer.
CURRENT, ANNOUNCED, ANSWERED = 0, 1, 3
CONTROL = 5


def _cell(writer: int, offset: int) -> int:
    return writer * (CONTROL + BUFFERS * WIDTH) + offset


def _buffer(writer: int, control: int) -> range:
    start = _cell(writer, CONTROL + control % FLAG * WIDTH)
    return range(start, start + WIDTH)


def write(writer: int, value: tuple[int, ...]) -> Generator:
    current = (yield ("load", _cell(writer, CURRENT))) % FLAG
    busy = {current}
    for reader in (0, 1):
        announced = yield ("load", _cell(writer, ANNOUNCED + reader))
        answered = yield ("load", _cell(writer, ANSWERED + reader))
        if (announced ^ answered) & FLAG:
            answered = announced & FLAG | current
            yield ("store", _cell(writer, ANSWERED + reader), answered)
        busy |= {announced % FLAG, answered % FLAG}
    free = min(set(range(BUFFERS)) - busy)
    for place, address in enumerate(_buffer(writer, free)):
        yield ("store", address, value[place])
    other = yield ("load", _cell(1 - writer, CURRENT))
    yield ("store", _cell(writer, CURRENT), (other & FLAG ^ writer * FLAG) | free)


def read(reader: int) -> Generator:
    first = yield ("load", _cell(0, CURRENT))
    second = yield ("load", _cell(1, CURRENT))
    writer = (first ^ second) // FLAG
    request = ~(yield ("load", _cell(writer, ANSWERED + reader))) & FLAG
    yield ("store", _cell(writer, ANNOUNCED + reader), request)
    current = (yield ("load", _cell(writer, CURRENT))) % FLAG
    yield ("store", _cell(writer, ANNOUNCED + reader), request | current)
    answered = yield ("load", _cell(writer, ANSWERED + reader))
    value = []
    for address in _buffer(writer, answered if answered & FLAG == request else current):
        value.append((yield ("load", address)))
    return tuple(value)
