from solution import execute

PARENT = "CREATE TABLE t(k INTEGER PRIMARY KEY,a UNIQUE,b);"
CHILD = "CREATE TABLE u(k INTEGER PRIMARY KEY,a,b REFERENCES t ON DELETE CASCADE);"
ROWS = "INSERT INTO t VALUES(1,1,NULL),(2,2,2);"


def test_fail_keeps_earlier_rows():
    script = PARENT + ROWS + "INSERT OR FAIL INTO t VALUES(3,3,3),(4,1,4);"
    assert execute(script) == [". !", "1,1,N 2,2,2 3,3,3"]


def test_cascade_fires_a_trigger():
    trigger = "CREATE TRIGGER x AFTER DELETE ON u BEGIN SELECT log(old.k);END;"
    changes = "INSERT INTO u VALUES(7,0,1);UPDATE OR REPLACE t SET a=1 WHERE k=2;"
    assert execute(PARENT + CHILD + ROWS + trigger + changes) == [". . 7 .", "2,1,2", ""]


def test_transaction():
    script = PARENT + "BEGIN;" + ROWS + "UPDATE OR ROLLBACK t SET a=5;COMMIT;"
    assert execute(script) == [". . ! !", ""]
