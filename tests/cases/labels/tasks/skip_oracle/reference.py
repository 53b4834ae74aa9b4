def middle(xs):
    return sorted(xs)[(len(xs) - 1) // 2]
