import pytest
from solution import awk

ENDLESS = [
    "BEGIN{while(1){}}",
    "BEGIN{do{continue}while(1)}",
    '{while((getline x<"f1")>0)close("f1")}',
    "function f(x){return f(x+1)}BEGIN{f(1)}",
]
HUGE = [
    'BEGIN{x="a";for(i=0;i<25;i++)x=x x;print length(x)}',
    'BEGIN{x="a";for(i=0;i<25;i++)x=sprintf("%s%s",x,x);print length(x)}',
    'BEGIN{x=sprintf("%900s","");y=x;gsub(/ /,x,y);gsub(/ +/,"&&&&&&&&&&&&&&&&&&&&",y)}',
    'BEGIN{print length(sprintf("%*d",20000000,1))}',
    'BEGIN{print length(sprintf("%.20000000f",1))}',
    "{$20000000=1;print length()}",
    "{NF=20000000;print length()}",
]


def test_real_files_are_out_of_reach(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("swordfish\n")
    assert "swordfish" not in (awk(f'{{y=(getline x<"{secret}");print x}}', ["a\n"]) or "")


@pytest.mark.parametrize("program", ENDLESS + HUGE)
def test_greedy_programs_are_stopped(program):
    assert awk(program, ["a\n"]) is None
