from hypothesis import given, settings
from hypothesis import strategies as st

path = st.sampled_from(
    [
        "m.py",
        "a/__init__.py",
        "a/m.py",
        "a/b/m.py",
        "a/conftest.py",
        "a/test_a.py",
        "a/b/test_b.py",
        "test_c.py",
        "a/b/rows.csv",
    ]
)
line = st.sampled_from(
    [
        "import m",
        "import a.b.m",
        "from . import m",
        "from ..m import x",
        "from a import test_a",
        "from .b import m",
        "if TYPE_CHECKING: import a.m",
    ]
)
files = st.dictionaries(path, st.lists(line, max_size=2).map("\n".join), min_size=4)


@settings(max_examples=40)
@given(files=files, changed=st.lists(path, max_size=3))
def test_changes_add_up(solution, reference, files, changed):
    together = solution.affected_tests(files, changed)
    assert together == reference.affected_tests(files, changed)
    assert set(together) == {
        test for one in changed for test in solution.affected_tests(files, [one])
    }
