def clamp(values, low, high):
    if low > high:
        raise ValueError
    return [min(value, high) for value in values]
