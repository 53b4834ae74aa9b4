"""Each line of a table is an expression, an arrow, and how its value or its error is printed."""

from tern import compile_source, run


def check(table):
    rows = [line.strip().split(" -> ") for line in table.strip().splitlines()]
    source = "".join(f"try {{ print({row[0]}); }} catch e {{ print(e); }}" for row in rows)
    assert run(compile_source(source, False)).output == [row[1] for row in rows]


def test_core():
    check("""
        len("abc") + len({1: 2}) -> 4
        len(1) -> type error
        len() -> arity error
        [type(nil), type(len), type({})] -> ["nil", "fn", "map"]
        str([1, "a"]) -> [1, "a"]
        abs(-3) -> 3
        range(10001) -> too long
    """)


def test_text():
    check("""
        upper("a") + lower("B") + trim(" c ") -> Abc
        [starts_with("ab", "a"), ends_with("ab", "a")] -> [true, false]
        [find("abc", "c"), find("abc", "d")] -> [2, nil]
        replace("a-b", "-", "+") -> a+b
        replace("a", "", "b") -> value error
        split("a,,b", ",") -> ["a", "", "b"]
        join(words(" a  b "), "-") -> a-b
        repeat("ab", 5001) -> too long
        pad_left("a", 2) + pad_right("b", 2) + "." ->  ab .
        from_code(code_of("a") + 1) -> b
        from_code(55296) -> value error
        [parse_int("-12"), parse_int("1e3")] -> [-12, nil]
        fill("{{{a}}}", {"a": 1}) -> {1}
        fill("{b}", {}) -> index error
        wrap_text("a bb ccc", 4) -> ["a bb", "ccc"]
        edit_distance("tern", "stern") -> 1
    """)


def test_lists():
    check("""
        pop([1, 2]) + remove_at([5, 6], 0) -> 7
        pop([]) -> index error
        insert([], 1, 0) -> index error
        slice([1, 2, 3], -1, 2) -> [1, 2]
        reversed("abc") -> cba
        [index_of([true, 1], 1), contains([0], false)] -> [1, false]
        count_of([1, "1", 1], 1) -> 2
        sorted([3, 1, 2]) -> [1, 2, 3]
        sorted([1, "a"]) -> type error
        sorted_by(["a", "b", "c"], [2, 1, 2]) -> ["b", "a", "c"]
        search([1, 3, 3], 3) -> 1
        [least([]), greatest([1, 2]), sum([1, 2])] -> [nil, 2, 3]
        zip([1, 2], [3]) -> [[1, 3]]
        chunks([1, 2, 3], 2) -> [[1, 2], [3]]
        unique(flatten([1, [2, 1]])) -> [1, 2]
    """)


def test_maps():
    check("""
        keys({1: 2}) + values({1: 2}) -> [1, 2]
        from_entries(entries({"a": 1})) -> {"a": 1}
        [has({1: nil}, 1), get_or({}, 1, 2), delete({1: 3}, 1)] -> [true, 2, 3]
        merged({1: 1, 2: 2}, {1: 3}) -> {1: 3, 2: 2}
        tally(["a", "b", "a"]) -> {"a": 2, "b": 1}
        group([1, 2, 3], [0, 1, 0]) -> {0: [1, 3], 1: [2]}
        [dig({1: [5]}, [1, 0]), dig([], [1, 0])] -> [5, nil]
    """)


def test_numbers():
    check("""
        [clamp(5, 0, 3), sign(-4), isqrt(17), gcd(12, 18)] -> [3, -1, 4, 6]
        [pow(2, 10), pow(2, 64), pow_mod(3, 4, 5)] -> [1024, 0, 1]
        pow(2, -1) -> value error
        [is_prime(1), is_prime(97), is_prime(561)] -> [false, true, false]
        [bit_and(6, 3), bit_or(6, 3), bit_xor(6, 3)] -> [2, 7, 5]
        [shift(1, 4), shift(-8, -1)] -> [16, -4]
        in_base(-255, 16) -> -ff
        scramble(1) == scramble(2) -> false
    """)


def test_json():
    check(r"""
        to_json({"a": [1, nil, true]}) -> {"a":[1,null,true]}
        to_json({1: 2}) -> type error
        to_json(len) -> type error
        from_json("[1, {\"a\": null}]") -> [1, {"a": nil}]
        from_json("[") -> value error
    """)


def test_calendar():
    check("""
        date_of(1970, 1, 2) -> 1
        date_of(2023, 2, 29) -> value error
        date_parts(365) -> [1971, 1, 1]
        weekday(0) -> Thursday
        date_text(add_months(parse_date("2024-01-31"), 1)) -> 2024-02-29
        working_days(0, 11) -> 7
    """)


def test_patterns():
    check("""
        [matches("abc", "a*"), matches("abc", "a?"), matches("", "*")] -> [true, false, true]
        matching(["a1", "b2", "cc"], "[!b][0-9]") -> ["a1"]
        matches("a", "[a") -> value error
    """)


def test_codecs():
    check("""
        [to_hex("hi"), from_hex("6869")] -> ["6869", "hi"]
        from_base64(to_base64("hi")) -> hi
        from_base64("*") -> value error
        [to_percent("a b"), from_percent("a%20b")] -> ["a%20b", "a b"]
        escape_html("<&>") -> &lt;&amp;&gt;
        checksum("") -> 0
    """)


def test_tables():
    check(r"""
        from_csv(to_csv([["a,b", 1], ["\"", ""]])) -> [["a,b", "1"], ["\"", ""]]
        from_csv("a\"b") -> value error
        transpose([[1, 2], [3, 4]]) -> [[1, 3], [2, 4]]
        [layout([["a", 1], ["bb", 22]])] -> ["a    1\nbb  22"]
    """)
