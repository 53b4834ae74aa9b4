from solution import query


def test_affinity():
    assert query("SELECT i,b FROM t WHERE i='2'") == ["2,'a'", "2,1"]


def test_join_and_collation():
    sql = "SELECT x,count(s) FROM u LEFT JOIN t ON s=x GROUP BY x"
    assert query(sql) == ["'1.0',0", "'2',0", "'a',2", "'b',1"]


def test_window():
    assert query("SELECT k,total(k) OVER(ORDER BY k DESC) FROM v") == [",2.0", "0,2.0", "2,2.0"]


def test_compound():
    assert query("SELECT i FROM t EXCEPT SELECT k FROM v ORDER BY 1 DESC LIMIT 1") == ["4"]
