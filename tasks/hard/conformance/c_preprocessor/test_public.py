from solution import preprocess


def test_macros():
    assert preprocess("#define A 1+A\n#define F(x,y) x##y y\nF(a,A)\n", {}) == ["aA", "1", "+", "A"]


def test_string():
    assert preprocess('#define S(x) #x\nS( a  +"b")\n', {}) == ['"a +\\"b\\""']


def test_condition():
    assert preprocess("#if -1 < 0u\na\n#else\nb\n#endif\n", {}) == ["b"]


def test_header():
    assert preprocess('#include "h"\nA\n', {"h": "#define A __LINE__\nA\n"}) == ["2", "2"]


def test_error():
    assert preprocess("#define F(x) x\nF(1,2)\n", {}) is None
