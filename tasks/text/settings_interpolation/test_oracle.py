from hypothesis import given, settings
from hypothesis import strategies as st

NAMES = ["a", "A", "b", "ab", "0", "_", "PATH"]
TEXT = ["x", " ", "0", "$$", "$}", "$ ", "$a", "{", "{a$}", ":-", "\n", "\\1", "é", "\0", "$${a$}"]
FAULTS = ["${", "${}", "${a", "${a:}", "${a-x}", "${a:=x}", "${ a}", "${a }", "${a\n}", "${a.b}"]
FAULTS += ["${a٣}", "${\u212a}", "${:-x}", "${a:-", "${a$}", "${${a}}", "${a:-${b}", "${a:-$}"]


def value(rng, names, depth=0):
    parts = []
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        roll = rng.random()
        if roll < 0.3 and depth < 3:
            name = rng.choice([*names, "no"])
            parts.append("${" + name + ":-" + value(rng, names, depth + 1) + "}")
        elif roll < 0.55 and names:
            parts.append("${" + rng.choice(names) + "}")
        else:
            parts.append(rng.choice(TEXT if depth else [*TEXT, "}", "}", "$"]))
    return "".join(parts)


def outcome(module, pairs):
    given = dict(pairs)
    try:
        result = module.expand(given)
    except (SyntaxError, KeyError, ValueError) as error:
        kinds = [kind for kind in (SyntaxError, KeyError, ValueError) if isinstance(error, kind)]
        seen = kinds, error.args
    else:
        seen = list(result.items())
    assert list(given.items()) == pairs
    return seen


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(50):
        names = rng.sample(NAMES, rng.randint(0, 6))
        # Most pipelines refer only to settings that exist, and have no cycle.
        sound = rng.random() < 0.6
        pairs = [(name, value(rng, names[:n] if sound else NAMES)) for n, name in enumerate(names)]
        for key in rng.sample(["", "a b", "é", "${a}"], rng.choice([0, 0, 1, 2])):
            pairs.append((key, value(rng, names) + rng.choice(["", rng.choice(FAULTS)])))
        rng.shuffle(pairs)
        assert outcome(solution, pairs) == outcome(reference, pairs), pairs


def test_each_fault_used_or_not(solution, reference):
    for fault in FAULTS:
        for text in fault, "${a:-" + fault + "}":
            pairs = [("first", "${b}${no}"), ("z", text), ("b", text), ("a", "x")]
            assert outcome(solution, pairs) == outcome(reference, pairs), pairs


def test_long_chains_through_defaults(solution):
    chain = {str(n): f"${{no:-${{{n + 1}:-}}}}" for n in range(2000)}
    nested = "${no:-" * 20 + "x" + "}" * 20
    assert set(solution.expand(chain | {"2000": nested}).values()) == {"x"}
    pairs = [(str(n), f"${{{n + 1}}}") for n in range(1500)] + [("1500", "${7}")]
    assert outcome(solution, pairs) == ([ValueError], ("7",))


def test_just_under_a_million_characters(solution):
    # A limit must count each character once, however many defaults it has come through.
    pipeline = {"big": "${no:-" * 19 + "${part}" * 998 + "}" * 19, "part": "é" * 1000}
    for _ in range(2):
        assert [len(text) for text in solution.expand(pipeline).values()] == [998_000, 1000]


def test_large_values_that_are_passed_along_a_chain(solution):
    # A limit must not count a setting again because it was reached before its own turn.
    for links, parts in (2, 330), (30, 31):
        pairs = [(str(n), f"${{{n + 1}}}") for n in range(links)]
        pairs += [(str(links), "${part}" * parts), ("part", "x" * 1000)]
        for order in pairs, pairs[::-1]:
            sizes = sorted(map(len, solution.expand(dict(order)).values()))
            assert sizes == [1000] + [1000 * parts] * (links + 1)


def test_long_names_and_long_defaults(solution):
    name, default = "n" * 15_000, "e\u0301" * 10_000
    pipeline = {name + "a": "1", name + "b": "2", "c": f"${{{name}b}}${{no:-{default}}}\n"}
    same = solution.expand(pipeline) == pipeline | {"c": f"2{default}\n"}
    assert same
