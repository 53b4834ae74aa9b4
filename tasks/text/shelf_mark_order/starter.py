import unicodedata


def compare(a, b):
    """Return -1, 0 or 1."""
    i = j = 0
    padding = 0
    while i < len(a) and j < len(b):
        if a[i].isdecimal() and b[j].isdecimal():
            x, y, start_a, start_b = 0, 0, i, j
            while i < len(a) and a[i].isdecimal():
                x = x * 10 + unicodedata.decimal(a[i])
                i += 1
            while j < len(b) and b[j].isdecimal():
                y = y * 10 + unicodedata.decimal(b[j])
                j += 1
            if x != y:
                return sign(x - y)
            if padding == 0:
                padding = sign((j - start_b) - (i - start_a))
        elif rank(a[i]) != rank(b[j]):
            return -1 if rank(a[i]) < rank(b[j]) else 1
        else:
            i += 1
            j += 1
    if i < len(a):
        return -1 if a[i] == "~" else 1
    if j < len(b):
        return 1 if b[j] == "~" else -1
    return padding


def rank(char):
    if char == "~":
        return (0, "")
    if char in " -_":
        return (1, "")
    if char.isdecimal():
        return (2, "")
    return (3, char.casefold())


def sign(number):
    return (number > 0) - (number < 0)
