from hypothesis import given, settings
from hypothesis import strategies as st
from solution import update_credentials

pieces = st.sampled_from(["A=1", " B =2", "#", "\n", "\n", "\r\n", "\x85"])


@settings(max_examples=50)
@given(
    text=st.lists(pieces, max_size=8).map("".join),
    changes=st.dictionaries(st.sampled_from("ABC"), st.sampled_from([None, "", "1"])),
)
def test_agrees_and_is_idempotent(reference, tmp_path_factory, text, changes):
    root = tmp_path_factory.mktemp("case")
    for name in "ours", "theirs":
        (root / name).write_bytes(text.encode())
    assert update_credentials(root / "ours", dict(changes)) == reference.update_credentials(
        root / "theirs", changes
    )
    assert (root / "ours").read_bytes() == (root / "theirs").read_bytes()
    assert update_credentials(root / "ours", changes) is False
