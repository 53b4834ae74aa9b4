from solution import run


def test_generators():
    assert run("(1,2)+(10,20)", "null") == ["11", "12", "21", "22"]


def test_update():
    assert run(".a[]|=select(.>1)*2", '{"b":0,"a":[1,2,3]}') == ['{"b":0,"a":[4,6]}']


def test_reduce():
    assert run('reduce .[] as [$x,$y] ("";"\\(.)\\($x+$y)")', "[[1,2],[4]]") == ['"34"']


def test_inputs():
    assert run("[.,input]", "1\n2\n3") == ["[1,2]", "error"]


def test_errors():
    assert run("(try .a catch (.)),.a,1", "5") == ['"E"', "error"]
