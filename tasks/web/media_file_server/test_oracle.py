from hypothesis import given, settings
from hypothesis import strategies as st
from solution import media_app


def call(app, method="GET", path="/", **environ):
    seen = []
    result = app(
        {"REQUEST_METHOD": method, "PATH_INFO": path, **environ},
        lambda status, headers, exc_info=None: seen.append((status, headers)),
    )
    body = b"".join(result)
    if hasattr(result, "close"):
        result.close()
    status, headers = seen[-1]
    return int(status[:3]), {name.lower(): value for name, value in headers}, body


def site(root):
    (root / "f").write_bytes(b"0123456789")
    return media_app(root)


bound = st.just("") | st.integers(0, 12).map(str)


@settings(max_examples=50)
@given(first=bound, last=bound)
def test_same_part(reference, tmp_path_factory, first, last):
    root = tmp_path_factory.mktemp("case")
    ours, theirs = (
        call(app, path="/f", HTTP_RANGE=f"bytes={first}-{last}")
        for app in (site(root), reference.media_app(root))
    )
    assert ours[::2] == theirs[::2]
    assert theirs[1].items() <= ours[1].items()
