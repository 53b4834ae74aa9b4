import gzip
import io
import itertools

def test_chunks(solution):
    assert list(solution.chunks("abcde", 2)) == [["a", "b"], ["c", "d"], ["e"]]

def test_lazy(solution):
    source = itertools.count()
    assert next(solution.chunks(source, 3)) == [0, 1, 2]
    assert next(source) <= 4

def test_lines(solution):
    stream = io.BytesIO(gzip.compress("é\nb\n".encode()))
    assert list(solution.gunzip_lines(stream)) == ["é", "b"]
    assert not stream.closed
