def test_private(solution, tmp_path):
    (tmp_path / "before").write_text("")
    solution.save_private(tmp_path / "k", "s")
    (tmp_path / "after").write_text("")
    assert (tmp_path / "k").read_text() == "s"
    assert (tmp_path / "k").stat().st_mode & 0o077 == 0
    assert (tmp_path / "after").stat().st_mode == (tmp_path / "before").stat().st_mode
