import random
def noise(n, seed):
    r = random.Random(seed)
    return [r.random() for _ in range(n)]
