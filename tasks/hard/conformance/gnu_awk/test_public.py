from solution import awk


def test_fields():
    assert awk('BEGIN{OFS="-"}{$3=$1+$2}1;', ["1 2\n", "10 .5"]) == "1-2-3\n10-.5-10.5\n"


def test_comparisons():
    assert awk('{print $1<$2,$1<"9"}', ["10 9\n"]) == "0 1\n"


def test_arrays_and_functions():
    program = "function f(x,T){T[x]++}{f($1,A)}END{for(k in A)print k,A[k]}"
    assert awk(program, ["b\na\nb\n"]) == "a 1\nb 2\n"


def test_longest_match():
    assert awk('{print gsub(/a|ab/,"[&]"),$0}', ["aab\n"]) == "2 [a][ab]\n"


def test_error():
    assert awk("{print 1/$2}", ["a\n"]) is None
