def locate(name):
    if "/" in name:
        raise ValueError("not a name")
    return f"uploads/{name}"
