def power(base, exp, mod):
    out = 1 % mod
    while exp:
        if exp & 1:
            out = out * base % mod
        base, exp = base * base % mod, exp >> 1
    return out
