import gzip
def chunks(items, n):
    part = []
    for x in items:
        part.append(x)
        if len(part) == n:
            yield part
            part = []
    if part:
        yield part
def gunzip_lines(stream):
    return gzip.decompress(stream.read()).decode().splitlines()
