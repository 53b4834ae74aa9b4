from solution import image


def test_padding():
    assert image("struct{char a;short b;} x={1,-2};") == "0100feff"


def test_designators():
    assert image('struct{char a[3];char b;} x[]={[1].a[2]=1,2,[0]="A"};') == "4100000000000102"


def test_bit_fields():
    assert image("struct{char a:3;int b:7;} PACKED x={1,sizeof(int)*8};") == "0101"


def test_union():
    assert image("union{short a;char b;} x={-1,.b=2};") == "0200"
