from solution import update_credentials


def test_creates(tmp_path):
    assert update_credentials(tmp_path / "env", {"A": "1"}) is True
    assert (tmp_path / "env").read_text() == "A=1\n"


def test_keeps_comments(tmp_path):
    (tmp_path / "env").write_text("# mine\nA=1\nB=2\n")
    update_credentials(tmp_path / "env", {"A": "3", "B": None})
    assert (tmp_path / "env").read_text() == "# mine\nA=3\n"
