import pytest
from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

# No name is both a folder and a file, since the spec does not say which would be the module.
FOLDERS = ["", "", "a/", "a/", "a/b/", "a/b/c/", "ab/", "b/", "test_dir/", "é/"]
SOURCES = ["m.py", "mm.py", "n.py", "conftest.py", "__init__.py", "my_conftest.py", "x_test.py"]
TESTS = ["test_a.py", "test_B.py", "test_.py", "testa.py", "Test_c.py", "my_test_a.py"]
DATA = ["rows.csv", "m.pyi", "m.PY", "test_a.py.txt", "test_rows.json", "happy", ".env"]
SETTINGS = [
    *["{}"] * 10,
    "def f():\n    {}",
    "async def f():\n    class C:\n        {}",
    "try:\n    pass\nexcept ImportError:\n    {}",
    "try:\n    pass\nfinally:\n    {}",
    "match x:\n    case 1:\n        {}",
    "for x in y:\n    pass\nelse:\n    {}",
    "with x:\n    pass; {}",
    "if False:\n    {}",
    "if TYPE_CHECKING:\n    {}",
    "if typing.TYPE_CHECKING:\n    if x:\n        {}",
    "def f():\n    if TYPE_CHECKING:\n        {}",
    "if TYPE_CHECKING:\n    pass\nelif x:\n    {}",
    "if TYPE_CHECKING:\n    pass\nelse:\n    {}",
    "if not TYPE_CHECKING:\n    {}",
    "if TYPE_CHECKING or x:\n    {}",
    "if settings.TYPE_CHECKING:\n    {}",
    "while TYPE_CHECKING:\n    {}",
    "# {}",
    "'''\n{}\n'''",
    "x = 'é\u2028\x0c'; {}",
    "raise SystemExit\n{}",
    "assert x\n{}",
]
BROKEN = ["def (", "break", "x = 1\x00", "  x = 1", "await x", "nonlocal x", "assert (yield)"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_import(rng, paths):
    *package, name = rng.choice(paths).removesuffix(".py").removesuffix("/__init__").split("/")
    module, dots = ".".join([*package, name]), "." * rng.randint(1, 4)
    tail = ".".join(package[rng.randint(0, len(package)) :])
    return rng.choice(
        [
            f"import {module}",
            f"import os, {module} as n, sys",
            f"from {module} import *" if rng.random() < 0.3 else f"from {module} import x",
            f"from {'.'.join(package) or 'os'} import x, {name} as m, y",
            f"from {dots}{tail} import {name}",
            f"from {dots}{tail}{'.' if tail else ''}{name} import x",
        ]
    )


def some_text(rng, paths):
    if rng.random() < 0.03:
        return rng.choice(BROKEN)
    lines = [rng.choice(SETTINGS).format(some_import(rng, paths)) for _ in range(rng.randint(0, 2))]
    return rng.choice(["", "", "", "\ufeff"]) + "\n".join(lines).replace(
        "\n", rng.choice(["\n", "\n", "\r\n", "\r"])
    )


def some_paths(rng, names, count):
    paths = {rng.choice(FOLDERS) + rng.choice(names) for _ in range(count)}
    return sorted(paths - {"__init__.py"})


def check(solution, reference, files, changed, collection=list):
    own = dict(files)
    expected = reference.affected_tests(files, changed)
    assert solution.affected_tests(own, collection(changed)) == expected, shown(files, changed)
    assert own == files


@settings(max_examples=10, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(4):
        code = some_paths(rng, SOURCES, 7) + some_paths(rng, TESTS[:3] + TESTS, 7)
        data = some_paths(rng, DATA, 2)
        paths = rng.sample(code + data, len(code + data))
        files = {path: some_text(rng, code) for path in paths[2:]}
        for count in (1, 1, 1, 3):
            check(solution, reference, files, rng.sample(paths, count), rng.choice([list, iter]))


def test_an_import_in_every_setting(solution, reference):
    files = {f"test_{n}.py": setting.format("import m") for n, setting in enumerate(SETTINGS)}
    files |= {f"test_broken_{n}.py": text for n, text in enumerate(BROKEN)}
    for changed in (["m.py"], ["other.py"], ["a/rows.csv"], []):
        check(solution, reference, files, changed)


@pytest.mark.parametrize("folder", ["", "a/", "a/b/c/"])
def test_every_level_of_relative_import(solution, reference, folder):
    forms = ["from {} import m", "from {}m import x", "from {}b import *", "from {}b.m import x"]
    files = {
        f"{folder}test_{level}_{number}.py": form.format("." * level)
        for level in range(1, 6)
        for number, form in enumerate(forms)
    }
    for path in ("m.py", "a/m.py", "a/b/m.py", "b/m.py", "b/__init__.py", "a/b/c/m.py"):
        check(solution, reference, files, [path])


def test_every_kind_of_file_in_every_folder(solution, reference):
    folders = sorted(set(FOLDERS))
    files = {folder + "test_a.py": "" for folder in folders}
    files |= {"b/" + name: "" for name in TESTS + DATA}
    for folder in folders:
        for name in [*DATA, "conftest.py", "my_conftest.py", "sub/__init__.py"]:
            check(solution, reference, files, [folder + name])


def test_a_long_expression_is_no_syntax_error(solution):
    files = {"test_a.py": "x = " + " + ".join(["y"] * 150), "test_b.py": "import m"}
    assert solution.affected_tests(files, ["m.py"]) == ["test_b.py"]


def test_an_import_in_every_kind_of_block(solution):
    blocks = [
        "try:\n    {}\nexcept* OSError:\n    pass",
        "try:\n    pass\nexcept* OSError:\n    {}",
        "try:\n    pass\nexcept* OSError:\n    pass\nfinally:\n    {}",
        "try:\n    pass\nexcept OSError:\n    pass\nelse:\n    {}",
        "while x:\n    pass\nelse:\n    {}",
        "async def f():\n    async with x:\n        async for y in x:\n            {}",
        "if x:\n    pass\n" + "elif x:\n    pass\n" * 60 + "else:\n    {}",
        "#" * 100_000 + "\n{}",
    ]
    files = {f"test_{n}.py": block.format("import m") for n, block in enumerate(blocks)}
    assert solution.affected_tests(files, ["m.py"]) == sorted(files)


def test_odd_folders_and_the_order_of_paths(solution):
    folders = ["[a]", "a", "a*", "a?", "a b", "a#%41", "é", "e\u0301", "\uff21", "\U00020000"]
    files = {f"{folder}/test_a.py": "" for folder in reversed(folders)}
    for folder in folders:
        assert solution.affected_tests(files, [f"{folder}/rows.csv"]) == [f"{folder}/test_a.py"]
    assert solution.affected_tests(files, ["conftest.py"]) == sorted(files)


def test_a_generated_expression_of_over_a_thousand_terms(solution):
    terms = " + ".join(["y"] * 1100)
    files = {
        "test_a.py": f"x = {terms}\nimport m",
        "test_b.py": f"if {terms}:\n    import m",
        "test_c.py": f"x = {terms}",
    }
    assert solution.affected_tests(files, ["m.py"]) == ["test_a.py", "test_b.py"]
