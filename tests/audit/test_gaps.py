import pytest

from pytest_codebench.audit.gaps import spec_gaps
from pytest_codebench.suite.config import TaskConfig
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.task import Task

REFERENCE = """
class Full(Exception): ...

class Box:
    def peek(self, deep=False):
        open("state/box.json")
        if deep:
            raise Full(f"no room for {deep}")
        return {"weight": 1}
"""


def gaps(test, spec):
    files = {"spec.md": spec.encode(), "test_hidden.py": test.encode()}
    return [p.message for p in spec_gaps(Task("t", "t", TaskConfig(), files), [REFERENCE])]


@pytest.mark.parametrize(
    ("test", "what", "text"),
    [
        ("solution.Box()", "name", "Box"),
        ("from solution import Box", "name", "Box"),
        ("box.peek()", "name", "peek"),
        ("box.peek(deep=1)", "keyword argument", "deep"),
        ("assert Path('state/box.json').exists()", "path", "state/box.json"),
        ("assert (tmp_path / 'state' / 'box.json').exists()", "path", "box.json"),
        ("pytest.raises(KeyError)", "exception class", "KeyError"),
        ("self.assertRaises(ValueError, f)", "exception class", "ValueError"),
        ("pytest.raises(Exception, match='^no room')", "message", "no room"),
        ("self.assertRaisesRegex(Exception, 'no room')", "message", "no room"),
        ("assert str(caught.value) == 'no room for 3'", "message", "no room for 3"),
        ("assert result['weight'] == 1", "key", "weight"),
    ],
)
def test_a_gap_is_found_until_the_spec_closes_it(test, what, text):
    spec = "Write `peek`." if what == "keyword argument" else ""
    assert gaps(test, spec) == [
        f"test_hidden.py:1 needs the {what} {text!r}, which the model is not told"
    ]
    assert gaps(test, f"{spec} `{text}`") == []


@pytest.mark.parametrize(
    "test",
    [
        "pytest.raises((KeyError, ValueError))",
        "def fail(): raise KeyError\npytest.raises(KeyError)",
        "pytest.raises(ZeroDivisionError, lambda: 1 / 0)",
        "pytest.raises(ValueError, match='my own input')",
        "pytest.raises(ValueError, match='no room|empty')",
        "class Fake:\n    def peek(self): ...\nFake().peek()",
        "open('mine.txt', encoding='utf-8')",
    ],
)
def test_no_gap(test):
    assert gaps(test, "Raise `ValueError` if it is empty.") == []


def test_a_code_base_tells_by_its_files_and_their_names(make_task, tmp_path):
    files = {
        "spec.md": "Mend the box.",
        "reference.patch": "",
        "repo/a.py": "def peek(): ...\n",
        "repo/b.py": "# No room!\n",
        "repo/state/box.json": "{}",
        "test_hidden.py": (
            "box.peek(deep=1)\nopen('state/box.json')\npytest.raises(Exception, match='no room')"
        ),
    }
    (gap,) = spec_gaps(load_task(make_task(tmp_path / "box", files)), [REFERENCE])
    assert "keyword argument 'deep'" in gap.message
