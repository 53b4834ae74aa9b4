import numpy as np
def ratio(a, b):
    return np.array([x / y if y else 0.0 for x, y in zip(a, b)])
