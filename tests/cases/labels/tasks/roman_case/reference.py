def to_roman(n):
    if not isinstance(n, int):
        raise TypeError(n)
    if not 0 < n < 4000:
        raise ValueError(n)
    out = ""
    for v, s in zip([1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1], "M CM D CD C XC L XL X IX V IV I".split()):
        out, n = out + s * (n // v), n % v
    return out
