import logging
def parse_ints(lines):
    out = []
    for n, line in enumerate(lines, 1):
        try:
            out.append(int(line))
        except ValueError:
            logging.getLogger("rows").warning("bad line %d", n)
    return out
