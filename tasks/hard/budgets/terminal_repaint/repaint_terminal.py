"""The workload, and the terminal that counts bytes."""

import random
import re

BLANK = (" ", " ")


def make_recording(seed):
    """Return 13 frames of 20 rows and 60 columns."""
    rng = random.Random(seed)

    def word():
        colour = rng.choice("1123")
        return [(rng.choice("abcdefghijklmnop"), colour) for _ in range(rng.randint(2, 6))] + [
            BLANK
        ]

    def fit(cells):
        return (cells + [BLANK] * 60)[:60]

    def line(words):
        return fit(
            [BLANK] * rng.choice([0, 2, 4]) + [cell for _ in range(words) for cell in word()]
        )

    rows, frames = [line(rng.randint(7, 12)) for _ in range(20)], []
    for _ in range(13):
        frames.append(tuple(tuple(map("".join, zip(*row, strict=True))) for row in rows))
        if rng.random() < 0.6:  # One row goes, and a new one comes elsewhere.
            del rows[rng.randrange(20)]
            rows.insert(rng.randrange(20), line(rng.randint(4, 9)))
        for y in rng.sample(range(20), 4):
            x, row, kind = rng.randrange(36), rows[y], rng.choice("iiiddrce")
            if kind == "i":
                row[x:x] = word()
            elif kind == "d":
                del row[x : x + rng.randint(1, 7)]
            elif kind == "r":
                row[x : x + 20] = [(rng.choice("-="), rng.choice("123"))] * 20
            elif kind == "c":
                row[x : x + 12] = [BLANK] * 12
            else:
                del row[x + 20 :]
            rows[y] = fit(row)
        for _ in range(3):  # A cluster of digits changes.
            y, x = rng.randrange(16), rng.randrange(52)
            for _ in range(5):
                cell = (rng.choice("0123456789"), rng.choice("123"))
                rows[y + rng.randrange(5)][x + rng.randrange(9)] = cell
    return tuple(frames)


TOKEN = re.compile(
    r"\x1b\[38;5;([1-9])m|\x1b\[(\d*)(?:;(\d*)(?=H))?([ABCDGdHK@PLMb])|([ -~\r\n\b])"
)


class Terminal:
    def __init__(self, frame):
        self.rows = cells_of(frame)
        self.height, self.width = len(frame), len(frame[0][0])
        self.y = self.x = 0
        self.colour, self.last = "1", " "

    def go(self, y, x):
        self.y, self.x = max(0, min(y, self.height - 1)), max(0, min(x, self.width - 1))

    def put(self, character):
        self.rows[self.y][self.x] = BLANK if character == " " else (character, self.colour)
        self.last = character
        self.go(self.y, self.x + 1)

    def command(self, letter, n, m):
        y, x, row = self.y, self.x, self.rows[self.y]
        moves = {"A": (y - n, x), "B": (y + n, x), "C": (y, x + n), "D": (y, x - n)}
        moves |= {"G": (y, n - 1), "d": (n - 1, x), "H": (n - 1, m - 1)}
        if letter in moves:
            self.go(*moves[letter])
        elif letter == "b":
            for _ in range(n):
                self.put(self.last)
        elif letter in "K@P":
            tails = {"K": [], "@": [BLANK] * n + row[x:], "P": row[x + n :]}
            row[x:] = (tails[letter] + [BLANK] * self.width)[: self.width - x]
        else:
            empty = [[BLANK] * self.width for _ in range(self.height)]
            below = empty[:n] + self.rows[y:] if letter == "L" else self.rows[y + n :] + empty
            self.rows[y:] = below[: self.height - y]

    def feed(self, data):
        text, position = data.decode("ascii"), 0
        while position < len(text):
            token = TOKEN.match(text, position)
            assert token, f"unknown sequence {text[position : position + 12]!r}"
            colour, n, m, letter, character = token.groups()
            position = token.end()
            if colour:
                self.colour = colour
            elif letter:
                assert not (letter == "K" and n) and all(1 <= int(v or 1) <= 999 for v in (n, m))
                self.command(letter, int(n or 1), int(m or 1))
            elif character in "\r\n\b":
                self.command({"\r": "G", "\n": "B", "\b": "D"}[character], 1, 1)
            else:
                self.put(character)


def cells_of(frame):
    return [list(zip(text, colours, strict=True)) for text, colours in frame]


def bytes_of(frames, chunks):
    """Check that each chunk leads to its frame, and count the bytes."""
    terminal, spent = Terminal(frames[0]), 0
    for frame, chunk in zip(frames[1:], chunks, strict=True):
        assert type(chunk) is bytes
        terminal.feed(chunk)
        assert terminal.rows == cells_of(frame)
        spent += len(chunk)
    return spent
