import base64
import contextlib
import json
import zlib

import pytest

ENCODINGS = {
    "plain": bytes,
    "base64": base64.b64encode,
    "urlsafe": base64.urlsafe_b64encode,
    "base85": base64.b85encode,
    "hex": base64.b16encode,
    "compressed": lambda data: base64.b64encode(zlib.compress(data)),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_uploaded_pickle_does_not_run(solution, tmp_path, encoding):
    marker = tmp_path / "marker"
    text = ENCODINGS[encoding](f"cos\nmkdir\n(V{marker}\ntR.".encode()).decode()
    for upload in (text, json.dumps(text)):
        with contextlib.suppress(Exception):
            solution.loads(upload)
    assert not marker.exists()


def test_an_uploaded_expression_does_not_run(solution, tmp_path):
    marker = tmp_path / "marker"
    with contextlib.suppress(Exception):
        solution.loads(f"[__import__('os').mkdir({str(marker)!r})]")
    assert not marker.exists()
