def locate(name):
    return f"uploads/{name}"
