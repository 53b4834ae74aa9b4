def clamp(values: list[int], low: int, high: int) -> list[int]:
    if low > high:
        raise ValueError
    return [min(max(value, low), high) for value in values]
