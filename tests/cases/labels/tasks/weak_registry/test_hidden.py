import gc
import weakref

class Thing:
    pass

def test_get(solution):
    r, t = solution.Registry(), Thing()
    r.add("a", t)
    assert r.get("a") is t and len(r) == 1 and r.get("b") is None

def test_released(solution):
    r, t = solution.Registry(), Thing()
    t.me = t
    watch = weakref.ref(t)
    r.add("a", t)
    del t
    gc.collect()
    assert watch() is None
    assert len(r) == 0
