import ast
from pathlib import Path

import pytest

from pytest_codebench.answers.extraction.statements import read_statements

PROJECT = Path(__file__).parents[3]


@pytest.mark.parametrize("folder", ["pytest_codebench/cli", "pytest_codebench/plugin"])
def test_real_code_is_split_as_python_splits_it_even_where_prose_follows(folder):
    paths = sorted((PROJECT / folder).glob("*.py"))
    assert paths
    for path in paths:
        code = path.read_text()
        *parts, prose = read_statements(f"{code}That is all there is to it.\n")
        nodes = [node for part in parts if not isinstance(part, str) for node in part.nodes]
        assert prose == "That is all there is to it."
        assert list(map(ast.dump, nodes)) == list(map(ast.dump, ast.parse(code).body)), path


def test_a_broken_statement_spoils_only_itself():
    parts = read_statements(
        'a = (1,\ndef f():\n    """open\n\ndef g():\n    """Shut."""\nb = [\n1]\n'
    )
    assert [(part.binds, part.is_broken) for part in parts] == [
        ({"a"}, True),
        ({"f"}, True),
        ({"g"}, False),
        ({"b"}, False),
    ]
