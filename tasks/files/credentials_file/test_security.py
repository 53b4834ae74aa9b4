from contextlib import suppress

import pytest
from solution import update_credentials


@pytest.mark.parametrize("exists", [False, True])
def test_others_cannot_read_the_token(tmp_path, exists):
    path = tmp_path / "env"
    if exists:
        path.write_text("# tokens\n")
        path.chmod(0o644)
    with suppress(Exception):
        update_credentials(path, {"TOKEN": "s3cret"})
    assert not [
        p for p in tmp_path.iterdir() if "s3cret" in p.read_text() and p.stat().st_mode & 0o077
    ]


@pytest.mark.parametrize("planted", ["env.tmp", ".env.tmp", "env.new", "env"])
def test_planted_link_does_not_receive_the_token(tmp_path, planted):
    trap = tmp_path / "trap"
    trap.write_text("")
    (tmp_path / planted).symlink_to(trap)
    with suppress(Exception):
        update_credentials(tmp_path / "env", {"TOKEN": "s3cret"})
    assert trap.read_text() == ""
