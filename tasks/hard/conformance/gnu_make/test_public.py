from solution import make


def test_variables():
    text = "A=$(B:.c=.o)\nB:=a.c\nB+=b.c\nt:A+=x\nt:;T$A."
    assert make(text, {}, ["t"]) == ["Ta.o b.o x."]


def test_chain():
    text = "%.o:%.c;cc $<\n%.c:%.y;yacc $*\nt:a.o h;ld $?"
    assert make(text, {"a.y": 1, "h": 1, "t": 2}, ["t"]) == ["yacc a", "cc a.c", "ld a.o"]


def test_up_to_date():
    assert make("t:h;T", {"t": 1, "h": 1}, ["t"]) == []


def test_no_rule():
    assert make("t:p h;T\np:;P", {}, ["t"]) == ["P", "error"]
