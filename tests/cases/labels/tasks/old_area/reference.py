import warnings
def area(w, h):
    if w < 0 or h < 0:
        warnings.warn("negative sides are deprecated", DeprecationWarning, stacklevel=2)
    return abs(w * h)
