import io
import pytest

@pytest.mark.parametrize("text, want", [("1 2\n3 4 5\n", "3\n12\n"), ("-1\n", "-1\n"), ("", "")])
def test_sums(solution, monkeypatch, capsys, text, want):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert solution.main() == text.count("\n")
    assert capsys.readouterr().out == want
