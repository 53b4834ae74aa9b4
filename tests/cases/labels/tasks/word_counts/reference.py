import copy
def counts(texts):
    out = {}
    for w in " ".join(texts).lower().split():
        out[w] = out.get(w, 0) + 1
    return out
def moved(point, dx):
    new = copy.deepcopy(point)
    new.x += dx
    return new
