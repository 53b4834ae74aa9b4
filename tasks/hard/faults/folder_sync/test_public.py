from solution import sync

ONE, TWO = "1" * 16, "2" * 16


def serve(files, kind, *args):
    if kind == "scan":
        return tuple(sorted(files.items()))
    if kind == "write":
        files[args[0]] = args[1]
    elif kind == "remove":
        files.pop(args[0], None)
    else:
        source, target, replace = args
        if source not in files or (target in files and not replace):
            return False
        files[target] = files.pop(source)
        return True
    return None


def run(sides, a, b):
    call, reply = sync(a, b), None
    try:
        for _ in range(1001):
            kind, side, *args = call.send(reply)
            reply = serve(sides[side], kind, *args)
    except StopIteration:
        return
    raise AssertionError("the sync did not return")


def visible(files):
    return {path: content for path, content in files.items() if not path.startswith(".")}


def test_copies_both_ways():
    sides = [{"a": ONE}, {"b": TWO}, {}]
    run(sides, 0, 1)
    assert visible(sides[0]) == visible(sides[1]) == {"a": ONE, "b": TWO}


def test_keeps_both_sides_of_a_conflict():
    sides = [{"a": ONE}, {"a": TWO}, {}]
    run(sides, 0, 1)
    assert visible(sides[0]) == visible(sides[1])
    assert "a" in sides[0]
    assert sorted(visible(sides[0]).values()) == [ONE, TWO]


def test_a_deletion_travels_by_way_of_the_third_side():
    sides = [{"a": ONE}, {}, {}]
    run(sides, 0, 1)
    del sides[0]["a"]
    run(sides, 0, 2)
    run(sides, 2, 1)
    assert visible(sides[1]) == {}
