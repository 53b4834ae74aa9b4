def locate(name):
    """The path of an upload."""
