from pathlib import Path

def test_names(solution, tmp_path):
    for n in ("b.txt", "a.txt", "c.md"):
        (tmp_path / n).touch()
    here = Path().resolve()
    assert solution.text_files(tmp_path) == ["a.txt", "b.txt"]
    assert Path().resolve() == here
