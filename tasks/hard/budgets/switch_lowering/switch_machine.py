"""The machine that runs a tree of comparisons."""


def comparisons_of(targets, counts, tree):
    """Check that every value reaches its label, and count the comparisons on the profile."""
    spent = 0
    for value, count in enumerate(counts):
        node, depth = tree, 0
        while not isinstance(node, str):
            test, constant, yes, no = node
            depth += 1
            assert test in ("<", "==") and type(constant) is int and depth <= 200
            node = yes if (value < constant if test == "<" else value == constant) else no
        assert node == targets[value], f"{value} reaches the wrong label"
        spent += count * depth
    return spent
