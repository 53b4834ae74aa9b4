import hashlib
import os
from itertools import product
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

NAMED_IN_THE_SPEC = {
    200: ["etag", "accept-ranges", "content-length", "content-range"],
    206: ["etag", "accept-ranges", "content-length", "content-range"],
    304: ["etag"],
    404: [],
    405: ["allow"],
    416: ["content-range"],
}
NOT_RANGES = ["Bytes=0-1", "bytes =0-1", "bytes= 0-1", "bytes=0 -1", "bytes=0-1,", "bytes=0-1\n"]
NOT_RANGES += [
    "bytes=1",
    "bytes=--1",
    "bytes=-1-2",
    "bytes=0-1-",
    "xbytes=0-1",
    "bytes=0-\xb9",
    "0-1",
]
NOT_RANGES += ["bytes=0-1x", "bytes=-+1", "bytes=10-9", "bytes=-1,-2", "bytes==0-1"]
KNOWN = [
    "{}",
    "W/{}",
    '"a",{} , "b"',
    '"a",\tW/{}',
    '"a"',
    "",
    '"*"',
    '"a*", "b"',
    "w/{}",
    "W/W/{}",
]
KNOWN += ["x{}", "{}x", "/{}", '"a", *', "W/*", "*"]


def call(app, method, path, **environ):
    seen = []
    environ |= {"REQUEST_METHOD": method, "PATH_INFO": path}
    result = app(environ, lambda status, headers, exc_info=None: seen.append((status, headers)))
    body = b"".join(result)
    if hasattr(result, "close"):
        result.close()
    status, headers = int(seen[-1][0][:3]), seen[-1][1]
    return status, sorted((name.lower(), value) for name, value in headers), body


def check(ours, theirs, path, **environ):
    answers = [call(app, "GET", path, **environ) for app in (theirs, ours)]
    actual, expected = (
        (status, [pair for pair in headers if pair[0] in NAMED_IN_THE_SPEC[status]], body)
        for status, headers, body in answers
    )
    assert actual == expected, (path, environ)
    assert call(theirs, "HEAD", path, **environ) == (*answers[0][:2], b""), (path, environ)


def tag_of(content):
    return f'"{hashlib.sha256(content).hexdigest()}"'


@settings(max_examples=10)
@given(rng=st.randoms(use_true_random=True))
def test_agrees_while_the_file_changes(solution, reference, tmp_path_factory, rng):
    root = tmp_path_factory.mktemp("case")
    ours, theirs = reference.media_app(root), solution.media_app(root)
    for size in 0, 1, 12, 12:
        content = rng.randbytes(size)
        (root / "f").write_bytes(content)
        # Unpacking an archive can change a file and leave its size and time as they were.
        os.utime(root / "f", (1, 1))
        tag = tag_of(content)
        for _ in range(4):
            bounds = ["", "", "0", "00", "1", "02", "9", "10", "11", "12", "13", "9" * 30]
            environ = {"HTTP_RANGE": "bytes={}-{}".format(*rng.choices(bounds, k=2))}
            if rng.random() < 0.2:
                environ["HTTP_IF_RANGE"] = rng.choice([tag, '"old"'])
            if rng.random() < 0.2:
                environ["HTTP_IF_NONE_MATCH"] = rng.choice(KNOWN).format(tag)
            check(ours, theirs, "/f", **environ)
    (root / "f").unlink()
    check(ours, theirs, "/f")


def test_headers_that_nearly_count(solution, reference, tmp_path):
    content = b"\r\n\0\xff56789ab "
    (tmp_path / "f").write_bytes(content)
    apps, tag = (reference.media_app(tmp_path), solution.media_app(tmp_path)), tag_of(content)
    for header in [*NOT_RANGES, "bytes=0-", "bytes=9-10", "bytes=11-11", "bytes=0-11", "bytes=-12"]:
        check(*apps, "/f", HTTP_RANGE=header)
    for known in [*(form.format(tag) for form in KNOWN), tag[1:-1], tag.upper()]:
        check(*apps, "/f", HTTP_IF_NONE_MATCH=known, HTTP_IF_RANGE='"old"', HTTP_RANGE="bytes=0-0")
    for condition in "", "*", "W/" + tag, tag[1:-1], tag.upper(), f'{tag}, "a"':
        check(*apps, "/f", HTTP_IF_RANGE=condition, HTTP_RANGE="bytes=0-0")
    for method, path in product(["get", "head", "OPTIONS", "PUT", "GE"], ["/f", "/\xff\0"]):
        status, headers, body = call(apps[1], method, path, HTTP_IF_NONE_MATCH="*")
        assert (status, dict(headers)["allow"], body) == (405, "GET, HEAD", b"")


def test_names(solution, reference, tmp_path, monkeypatch):
    names = ["f", "F", ".f", "..f", "f..", " f ", "a+b", "a?b#c", "a;b", "a\\b", "%66", "~", "é"]
    names += ["e\u0301", "à", "\ufffd", "😀", "d/index.html", "d/e/f", "..d/f"]
    for name in names:
        (tmp_path / "real" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "real" / name).write_bytes(name.encode())
    (tmp_path / "real/large").write_bytes(bytes(range(251)) * 600)
    (tmp_path / "real/loop").symlink_to("loop")
    (tmp_path / "real/dangling").symlink_to("gone")
    (tmp_path / "current").symlink_to("real")
    monkeypatch.chdir(tmp_path)
    apps = reference.media_app(Path("current")), solution.media_app(Path("current"))
    for name in [*names, "large", "loop", "dangling", "d", "d/", "f/"]:
        check(*apps, f"/{name}".encode().decode("latin-1"))
    for path in "/\xe9", "/f\xff":
        check(*apps, path)
    check(*apps, "/large", HTTP_RANGE="bytes=8000-140000", QUERY_STRING="v=1")


def test_ranges_of_hundreds_of_digits(solution, reference, tmp_path):
    (tmp_path / "f").write_bytes(b"0123456789ab")
    apps, zeros = (reference.media_app(tmp_path), solution.media_app(tmp_path)), "0" * 600
    for form in "5-{0}9", "{0}5-9", "{0}9-5", "9-{0}5", "-{0}3", "-1{0}", "5-1{0}", "1{0}1-1{0}0":
        check(*apps, "/f", HTTP_RANGE="bytes=" + form.format(zeros))


def test_ranges_of_thousands_of_digits(solution, reference, tmp_path):
    (tmp_path / "f").write_bytes(b"0123456789ab")
    apps, zeros = (reference.media_app(tmp_path), solution.media_app(tmp_path)), "0" * 5000
    for form in "{0}5-9", "-1{0}", "5-1{0}", "1{0}-":
        check(*apps, "/f", HTTP_RANGE="bytes=" + form.format(zeros))


def test_punctuation_in_the_name_of_the_root(solution, reference, tmp_path):
    root, names = tmp_path / "a [b]*?#%41 (c+", ["[f]", "*", "f", "f\n", "n" * 255]
    root.mkdir()
    for name in names:
        (root / name).write_bytes(name.encode())
    apps = reference.media_app(root), solution.media_app(root)
    for name in [*names, "?", "n" * 256, "n" * 100_000]:
        check(*apps, f"/{name}")
    check(*apps, "/f", HTTP_IF_NONE_MATCH='"a", ' * 3000 + tag_of(b"f"))
