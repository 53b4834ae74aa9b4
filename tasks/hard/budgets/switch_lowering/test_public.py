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


def spent(solution, targets, counts):
    return comparisons_of(targets, counts, solution.lower(targets, counts))


def test_one_label(solution):
    assert spent(solution, ("a", "a"), (3, 4)) == 0


def test_one_exception(solution):
    assert spent(solution, ("a", "b", "a"), (5, 1, 5)) == 11


def test_even_counts(solution):
    assert spent(solution, ("a", "b", "c", "d"), (1, 1, 1, 1)) == 8


def test_a_hot_value(solution):
    assert spent(solution, ("a", "b", "c"), (1, 100, 1)) == 104
