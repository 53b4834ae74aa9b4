def mean(numbers):
    n = total = 0
    for x in numbers:
        n, total = n + 1, total + x
    if not n:
        raise ValueError("empty")
    return total / n
