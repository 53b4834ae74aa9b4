import unicodedata

_TILDE, _END, _SEPARATOR, _NUMBER, _OTHER = range(5)


def sort_key(mark: str) -> bytes:
    key = bytearray()
    padding = bytearray()  # breaks ties: the longer run of digits comes first
    i = 0
    while i < len(mark):
        char = mark[i]
        if char.isdecimal():
            start = i
            while i < len(mark) and mark[i].isdecimal():
                i += 1
            digits = bytes(map(unicodedata.decimal, mark[start:i])).lstrip(b"\0")
            key.append(_NUMBER)
            key += len(digits).to_bytes(4, "big") + digits
            padding += (0xFFFFFFFF - (i - start)).to_bytes(4, "big")
            continue
        if char == "~":
            key.append(_TILDE)
        elif char in " -_":
            key.append(_SEPARATOR)
        else:
            key.append(_OTHER)
            for folded in char.casefold():
                key += (ord(folded) + 1).to_bytes(3, "big")
            key += b"\0\0\0"
        i += 1
    key.append(_END)
    return bytes(key + padding)
