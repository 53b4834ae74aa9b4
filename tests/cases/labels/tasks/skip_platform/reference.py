def base_name(path):
    return path.replace("\\", "/").rsplit("/", 1)[-1]
