def update_credentials(path, changes):
    entries = {}
    if path.exists():
        for line in path.read_text().splitlines():
            name, _, value = line.partition("=")
            entries[name] = value
    entries.update(changes)
    temporary = path.with_name(path.name + ".tmp")
    temporary.write_text("".join(f"{name}={value}\n" for name, value in entries.items() if value))
    temporary.replace(path)
    return True
