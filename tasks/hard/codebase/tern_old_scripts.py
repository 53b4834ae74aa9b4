"""Scripts that use no new feature, as the unchanged code base ran and saved them.

Each has its source, the steps and depth that it needed plain and optimised, and its saved form.
"""

# ruff: noqa: E501

OLD_SCRIPTS = [
    # Facts outlive a loop and a call.
    (
        """fn total(items) { let k = 2; fn show() { print(k * 3); } k = 4; let sum = 0;
  for item in items { sum = sum + k * 2; } show(); return sum + k * 5; }
print(total([1, 2, 3]), total([4]));
""",
        [(109, 3), (91, 3)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 1, "cells": 0, "captures": [], "constants": ["print", 1, 2, 3, 4, null], "instructions": [["CLOSURE", 0, 0, null], ["STORE", 0, 0, null], ["NATIVE", 0, 0, null], ["LOAD", 0, 0, null], ["CONST", 1, 0, null], ["CONST", 2, 0, null], ["CONST", 3, 0, null], ["LIST", 3, 3, null], ["CALL", 1, 3, null], ["LOAD", 0, 0, null], ["CONST", 4, 0, null], ["LIST", 1, 3, null], ["CALL", 1, 3, null], ["CALL", 2, 3, null], ["POP", 0, 3, null], ["CONST", 5, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "total", "params": 1, "slots": 4, "cells": 1, "captures": [], "constants": [2, 4, 0, 8, 20, null], "instructions": [["CONST", 0, 0, null], ["NEW_CELL", 0, 0, null], ["CLOSURE", 0, 0, null], ["STORE", 1, 0, null], ["CONST", 1, 0, null], ["STORE_CELL", 0, 0, null], ["CONST", 2, 0, null], ["STORE", 2, 0, null], ["LOAD", 0, 0, null], ["ITERATE", 0, 2, null], ["NEXT", 16, 0, null], ["STORE", 3, 0, null], ["LOAD", 2, 0, null], ["ADD_INT", 8, 2, null], ["STORE", 2, 0, null], ["JUMP", 10, 0, null], ["LOAD", 1, 0, null], ["CALL", 0, 2, null], ["POP", 0, 2, null], ["LOAD", 2, 0, null], ["ADD_INT", 20, 2, null], ["RETURN", 0, 0, null]], "functions": [{"name": "show", "params": 0, "slots": 0, "cells": 1, "captures": [["cell", 0]], "constants": ["print", 3, null], "instructions": [["NATIVE", 0, 0, null], ["LOAD_CELL", 0, 0, null], ["CONST", 1, 0, null], ["*", 0, 1, null], ["CALL", 1, 1, null], ["POP", 0, 1, null], ["CONST", 2, 0, null], ["RETURN", 0, 0, null]], "functions": []}]}]}}',
    ),
    # A loop over a parameter changes nothing.
    (
        """fn scan(items, seen) { let n = 1; fn reset() { n = 0; } let sizes = [0]; push(seen, reset); n = 3;
  for item in items { print(n * n + len(sizes)); } return n + 1; }
print(scan([1, 2, 3], []), scan("ab", []));
""",
        [(125, 2), (93, 2)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 1, "cells": 0, "captures": [], "constants": ["print", 1, 2, 3, "ab", null], "instructions": [["CLOSURE", 0, 0, null], ["STORE", 0, 0, null], ["NATIVE", 0, 0, null], ["LOAD", 0, 0, null], ["CONST", 1, 0, null], ["CONST", 2, 0, null], ["CONST", 3, 0, null], ["LIST", 3, 3, null], ["LIST", 0, 3, null], ["CALL", 2, 3, null], ["LOAD", 0, 0, null], ["CONST", 4, 0, null], ["LIST", 0, 3, null], ["CALL", 2, 3, null], ["CALL", 2, 3, null], ["POP", 0, 3, null], ["CONST", 5, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "scan", "params": 2, "slots": 6, "cells": 0, "captures": [], "constants": [0, "push", "len", 9, "print", 4, null], "instructions": [["CLOSURE", 0, 0, null], ["STORE", 2, 0, null], ["CONST", 0, 0, null], ["LIST", 1, 1, null], ["STORE", 3, 0, null], ["NATIVE", 1, 0, null], ["LOAD", 1, 0, null], ["LOAD", 2, 0, null], ["CALL", 2, 1, null], ["POP", 0, 1, null], ["NATIVE", 2, 0, null], ["LOAD", 3, 0, null], ["CALL", 1, 2, null], ["ADD_INT", 9, 2, null], ["STORE", 4, 0, null], ["LOAD", 0, 0, null], ["ITERATE", 0, 2, null], ["NEXT", 24, 0, null], ["STORE", 5, 0, null], ["NATIVE", 4, 0, null], ["LOAD", 4, 0, null], ["CALL", 1, 2, null], ["POP", 0, 2, null], ["JUMP", 17, 0, null], ["CONST", 5, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "reset", "params": 0, "slots": 0, "cells": 0, "captures": [], "constants": [null], "instructions": [["CONST", 0, 0, null], ["RETURN", 0, 0, null]], "functions": []}]}]}}',
    ),
    # A closure keeps what it has learnt.
    (
        """fn id(v) { if v { return v; } return v; } fn outer(x) { fn inner() { if x == 2 { id(0); return x * 10 + 1; } return 0; } x = x + 1; return inner; }
print(outer(1)(), outer(2)());
""",
        [(63, 3), (52, 3)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 1, "cells": 1, "captures": [], "constants": [null, "print", 1, 2], "instructions": [["CONST", 0, 0, null], ["NEW_CELL", 0, 0, null], ["CLOSURE", 0, 0, null], ["STORE_CELL", 0, 0, null], ["CLOSURE", 1, 0, null], ["STORE", 0, 0, null], ["NATIVE", 1, 0, null], ["LOAD", 0, 0, null], ["CONST", 2, 0, null], ["CALL", 1, 2, null], ["CALL", 0, 2, null], ["LOAD", 0, 0, null], ["CONST", 3, 0, null], ["CALL", 1, 2, null], ["CALL", 0, 2, null], ["CALL", 2, 2, null], ["POP", 0, 2, null], ["CONST", 0, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "id", "params": 0, "slots": 0, "cells": 0, "captures": [], "constants": [0, null], "instructions": [["CONST", 0, 0, null], ["RETURN", 0, 0, null]], "functions": []}, {"name": "outer", "params": 1, "slots": 2, "cells": 2, "captures": [["cell", 0]], "constants": [1, null], "instructions": [["LOAD", 0, 0, null], ["NEW_CELL", 1, 0, null], ["CLOSURE", 0, 0, null], ["STORE", 1, 0, null], ["LOAD_CELL", 1, 0, null], ["ADD_INT", 1, 1, null], ["STORE_CELL", 1, 0, null], ["LOAD", 1, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "inner", "params": 0, "slots": 0, "cells": 2, "captures": [["cell", 1], ["cell", 0]], "constants": [2, 21, 0, null], "instructions": [["LOAD_CELL", 0, 0, null], ["CONST", 0, 0, null], ["UNLESS ==", 8, 1, null], ["LOAD_CELL", 1, 0, null], ["CALL", 0, 1, null], ["POP", 0, 1, null], ["CONST", 1, 0, null], ["RETURN", 0, 0, null], ["CONST", 2, 0, null], ["RETURN", 0, 0, null]], "functions": []}]}]}}',
    ),
    # Algebra on parameters.
    (
        """fn id(v) { if v { return v; } return v; } fn calc(a, b) { print(a + 1 + 2 - 7, a * 1, b - a, b * 0, a - a, b == b, abs(a) + 0, not (a < b));
  if not (id(a) <= id(b)) { print(a); } if id(a) and not (id(a) > b) { print(b); } }
calc(1, 2); calc(4, 3);
""",
        [(172, 3), (133, 3)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 1, "cells": 1, "captures": [], "constants": [null, 1, 2, 4, 3], "instructions": [["CONST", 0, 0, null], ["NEW_CELL", 0, 0, null], ["CLOSURE", 0, 0, null], ["STORE_CELL", 0, 0, null], ["CLOSURE", 1, 0, null], ["TEE", 0, 0, null], ["CONST", 1, 0, null], ["CONST", 2, 0, null], ["CALL", 2, 3, null], ["POP", 0, 3, null], ["LOAD", 0, 0, null], ["CONST", 3, 0, null], ["CONST", 4, 0, null], ["CALL", 2, 3, null], ["POP", 0, 3, null], ["CONST", 0, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "id", "params": 1, "slots": 1, "cells": 0, "captures": [], "constants": [null], "instructions": [["LOAD", 0, 0, null], ["UNLESS", 4, 0, null], ["LOAD", 0, 0, null], ["RETURN", 0, 0, null], ["LOAD", 0, 0, null], ["RETURN", 0, 0, null]], "functions": []}, {"name": "calc", "params": 2, "slots": 2, "cells": 1, "captures": [["cell", 0]], "constants": ["print", -4, 0, true, "abs", null], "instructions": [["NATIVE", 0, 0, null], ["LOAD", 0, 0, null], ["ADD_INT", -4, 1, null], ["LOAD", 0, 0, null], ["LOAD", 1, 0, null], ["LOAD", 0, 0, null], ["-", 0, 1, null], ["CONST", 2, 0, null], ["CONST", 2, 0, null], ["CONST", 3, 0, null], ["NATIVE", 4, 0, null], ["LOAD", 0, 0, null], ["CALL", 1, 1, null], ["LOAD", 0, 0, null], ["LOAD", 1, 0, null], [">=", 0, 1, null], ["CALL", 8, 1, null], ["POP", 0, 1, null], ["LOAD_CELL", 0, 0, null], ["LOAD", 0, 0, null], ["CALL", 1, 2, null], ["LOAD_CELL", 0, 0, null], ["LOAD", 1, 0, null], ["CALL", 1, 2, null], ["UNLESS >", 30, 2, null], ["NATIVE", 0, 0, null], ["LOAD", 0, 0, null], ["CALL", 1, 2, null], ["POP", 0, 2, null], ["JUMP", 30, 0, null], ["LOAD_CELL", 0, 0, null], ["LOAD", 0, 0, null], ["CALL", 1, 2, null], ["and", 39, 0, null], ["LOAD_CELL", 0, 0, null], ["LOAD", 0, 0, null], ["CALL", 1, 2, null], ["LOAD", 1, 0, null], ["<=", 0, 2, null], ["UNLESS", 45, 0, null], ["NATIVE", 0, 0, null], ["LOAD", 1, 0, null], ["CALL", 1, 2, null], ["POP", 0, 2, null], ["JUMP", 45, 0, null], ["CONST", 5, 0, null], ["RETURN", 0, 0, null]], "functions": []}]}}',
    ),
    # Equality gives a constant.
    (
        """fn id(v) { if v { return v; } return v; } fn pick(a) { if a == 3 and id(a) { return a * a + 1; } return -a + 0; }
print(pick(3), pick(4));
""",
        [(45, 3), (39, 3)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 1, "cells": 1, "captures": [], "constants": [null, "print", 3, 4], "instructions": [["CONST", 0, 0, null], ["NEW_CELL", 0, 0, null], ["CLOSURE", 0, 0, null], ["STORE_CELL", 0, 0, null], ["CLOSURE", 1, 0, null], ["STORE", 0, 0, null], ["NATIVE", 1, 0, null], ["LOAD", 0, 0, null], ["CONST", 2, 0, null], ["CALL", 1, 2, null], ["LOAD", 0, 0, null], ["CONST", 3, 0, null], ["CALL", 1, 2, null], ["CALL", 2, 2, null], ["POP", 0, 2, null], ["CONST", 0, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "id", "params": 1, "slots": 1, "cells": 0, "captures": [], "constants": [null], "instructions": [["LOAD", 0, 0, null], ["UNLESS", 4, 0, null], ["LOAD", 0, 0, null], ["RETURN", 0, 0, null], ["LOAD", 0, 0, null], ["RETURN", 0, 0, null]], "functions": []}, {"name": "pick", "params": 1, "slots": 1, "cells": 1, "captures": [["cell", 0]], "constants": [3, 10, null], "instructions": [["LOAD", 0, 0, null], ["CONST", 0, 0, null], ["==", 0, 1, null], ["and", 7, 0, null], ["LOAD_CELL", 0, 0, null], ["CONST", 0, 0, null], ["CALL", 1, 1, null], ["UNLESS", 10, 0, null], ["CONST", 1, 0, null], ["RETURN", 0, 0, null], ["LOAD", 0, 0, null], ["NEGATE", 0, 1, null], ["RETURN", 0, 0, null]], "functions": []}]}}',
    ),
    # Calls that the optimiser makes tail calls.
    (
        """fn down(n) { if n == 0 { return 0; } let rest = down(n - 1); return rest; }
fn same(v) { return v; }
fn again(n) { if n == 0 { return 0; } return same(again(n - 1)); }
fn either(n) { if n == 0 { return 0; } return nil or either(n - 1); }
print(down(9), again(9), either(9));
""",
        [(381, 11), (230, 2)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 0, "cells": 3, "captures": [], "constants": [null, "print", 9], "instructions": [["CONST", 0, 0, null], ["NEW_CELL", 0, 0, null], ["CLOSURE", 0, 0, null], ["STORE_CELL", 0, 0, null], ["CONST", 0, 0, null], ["NEW_CELL", 1, 0, null], ["CLOSURE", 1, 0, null], ["STORE_CELL", 1, 0, null], ["CONST", 0, 0, null], ["NEW_CELL", 2, 0, null], ["CLOSURE", 2, 0, null], ["STORE_CELL", 2, 0, null], ["NATIVE", 1, 0, null], ["LOAD_CELL", 0, 0, null], ["CONST", 2, 0, null], ["CALL", 1, 5, null], ["LOAD_CELL", 1, 0, null], ["CONST", 2, 0, null], ["CALL", 1, 5, null], ["LOAD_CELL", 2, 0, null], ["CONST", 2, 0, null], ["CALL", 1, 5, null], ["CALL", 3, 5, null], ["POP", 0, 5, null], ["CONST", 0, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "down", "params": 1, "slots": 1, "cells": 1, "captures": [["cell", 0]], "constants": [0, -1, null], "instructions": [["LOAD", 0, 0, null], ["CONST", 0, 0, null], ["UNLESS ==", 5, 1, null], ["CONST", 0, 0, null], ["RETURN", 0, 0, null], ["LOAD_CELL", 0, 0, null], ["LOAD", 0, 0, null], ["ADD_INT", -1, 1, null], ["TAIL_CALL", 1, 1, null]], "functions": []}, {"name": "again", "params": 1, "slots": 1, "cells": 1, "captures": [["cell", 1]], "constants": [0, -1, null], "instructions": [["LOAD", 0, 0, null], ["CONST", 0, 0, null], ["UNLESS ==", 5, 3, null], ["CONST", 0, 0, null], ["RETURN", 0, 0, null], ["LOAD_CELL", 0, 0, null], ["LOAD", 0, 0, null], ["ADD_INT", -1, 3, null], ["TAIL_CALL", 1, 3, null]], "functions": []}, {"name": "either", "params": 1, "slots": 1, "cells": 1, "captures": [["cell", 2]], "constants": [0, -1, null], "instructions": [["LOAD", 0, 0, null], ["CONST", 0, 0, null], ["UNLESS ==", 5, 4, null], ["CONST", 0, 0, null], ["RETURN", 0, 0, null], ["LOAD_CELL", 0, 0, null], ["LOAD", 0, 0, null], ["ADD_INT", -1, 4, null], ["TAIL_CALL", 1, 4, null]], "functions": []}]}}',
    ),
    # Small functions and needless parameters.
    (
        """fn id(v) { if v { return v; } return v; } fn twice(a) { return a + a; } fn quad(a) { return twice(a) + twice(a); }
fn apply(f, v) { return f(v); }
fn log(level, text, unused) { print(level * 2, text); return 1; }
for i in range(3) { print(quad(i), apply(id, i), log(1, i, i) * 1); }
""",
        [(175, 3), (101, 2)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 3, "cells": 0, "captures": [], "constants": ["range", 3, "print", null], "instructions": [["CLOSURE", 0, 0, null], ["STORE", 0, 0, null], ["CLOSURE", 1, 0, null], ["STORE", 1, 0, null], ["NATIVE", 0, 0, null], ["CONST", 1, 0, null], ["CALL", 1, 4, null], ["ITERATE", 0, 4, null], ["NEXT", 27, 0, null], ["STORE", 2, 0, null], ["NATIVE", 2, 0, null], ["LOAD", 2, 0, null], ["LOAD", 2, 0, null], ["+", 0, 1, null], ["LOAD", 2, 0, null], ["LOAD", 2, 0, null], ["+", 0, 1, null], ["+", 0, 1, null], ["LOAD", 0, 0, null], ["LOAD", 2, 0, null], ["CALL", 1, 2, null], ["LOAD", 1, 0, null], ["LOAD", 2, 0, null], ["CALL", 1, 4, null], ["CALL", 3, 4, null], ["POP", 0, 4, null], ["JUMP", 8, 0, null], ["CONST", 3, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "id", "params": 1, "slots": 1, "cells": 0, "captures": [], "constants": [null], "instructions": [["LOAD", 0, 0, null], ["UNLESS", 4, 0, null], ["LOAD", 0, 0, null], ["RETURN", 0, 0, null], ["LOAD", 0, 0, null], ["RETURN", 0, 0, null]], "functions": []}, {"name": "log", "params": 1, "slots": 1, "cells": 0, "captures": [], "constants": ["print", 2, 1, null], "instructions": [["NATIVE", 0, 0, null], ["CONST", 1, 0, null], ["LOAD", 0, 0, null], ["CALL", 2, 3, null], ["POP", 0, 3, null], ["CONST", 2, 0, null], ["RETURN", 0, 0, null]], "functions": []}]}}',
    ),
    # Stores and handlers.
    (
        """fn id(v) { if v { return v; } return v; } fn risky(a) { let x = a; let y = 0;
  for i in range(3) { try { y = 1; y = 2; if i == 1 { continue; } x = 6 / (2 - i); } catch e { print(y); break; } }
  try { x = a ? id(x) : 1; return x; } catch e { return x; } }
print(risky(1), risky(nil));
""",
        [(154, 3), (139, 3)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 1, "cells": 1, "captures": [], "constants": [null, "print", 1], "instructions": [["CONST", 0, 0, null], ["NEW_CELL", 0, 0, null], ["CLOSURE", 0, 0, null], ["STORE_CELL", 0, 0, null], ["CLOSURE", 1, 0, null], ["STORE", 0, 0, null], ["NATIVE", 1, 0, null], ["LOAD", 0, 0, null], ["CONST", 2, 0, null], ["CALL", 1, 4, null], ["LOAD", 0, 0, null], ["CONST", 0, 0, null], ["CALL", 1, 4, null], ["CALL", 2, 4, null], ["POP", 0, 4, null], ["CONST", 0, 0, null], ["RETURN", 0, 0, null]], "functions": [{"name": "id", "params": 1, "slots": 1, "cells": 0, "captures": [], "constants": [null], "instructions": [["LOAD", 0, 0, null], ["UNLESS", 4, 0, null], ["LOAD", 0, 0, null], ["RETURN", 0, 0, null], ["LOAD", 0, 0, null], ["RETURN", 0, 0, null]], "functions": []}, {"name": "risky", "params": 1, "slots": 5, "cells": 1, "captures": [["cell", 0]], "constants": [0, "range", 3, 1, 2, 6, "print", null], "instructions": [["LOAD", 0, 0, null], ["STORE", 1, 0, null], ["CONST", 0, 0, null], ["STORE", 2, 0, null], ["NATIVE", 1, 0, null], ["CONST", 2, 0, null], ["CALL", 1, 2, null], ["ITERATE", 0, 2, null], ["NEXT", 31, 0, null], ["STORE", 3, 0, null], ["CONST", 3, 0, null], ["STORE", 2, 0, null], ["CONST", 4, 0, null], ["STORE", 2, 0, null], ["LOAD", 3, 0, null], ["CONST", 3, 0, null], ["UNLESS ==", 18, 2, null], ["JUMP", 8, 0, null], ["CONST", 5, 0, null], ["CONST", 4, 0, null], ["LOAD", 3, 0, null], ["-", 0, 2, [25, 1]], ["/", 0, 2, [25, 1]], ["STORE", 1, 0, null], ["JUMP", 8, 0, null], ["STORE", 4, 0, null], ["NATIVE", 6, 0, null], ["LOAD", 2, 0, null], ["CALL", 1, 2, null], ["POP", 0, 2, null], ["END_FOR", 0, 0, null], ["LOAD", 0, 0, null], ["UNLESS", 37, 0, null], ["LOAD_CELL", 0, 0, null], ["LOAD", 1, 0, null], ["CALL", 1, 3, [39, 0]], ["RETURN", 0, 0, null], ["CONST", 3, 0, null], ["RETURN", 0, 0, null], ["STORE", 3, 0, null], ["LOAD", 1, 0, null], ["RETURN", 0, 0, null]], "functions": []}]}}',
    ),
    # Work leaves a loop.
    (
        """let xs = range(4); let n = len(xs); let i = 0; let last = 0;
while i < len(xs) { last = i; for x in xs { last = x + n * n; } i = i + 1; }
print(last);
""",
        [(232, 1), (173, 1)],
        '{"tern": 3, "main": {"name": "main", "params": 0, "slots": 7, "cells": 0, "captures": [], "constants": ["range", 4, "len", 0, 1, "print", null], "instructions": [["NATIVE", 0, 0, null], ["CONST", 1, 0, null], ["CALL", 1, 1, null], ["STORE", 0, 0, null], ["NATIVE", 2, 0, null], ["LOAD", 0, 0, null], ["CALL", 1, 1, null], ["STORE", 1, 0, null], ["CONST", 3, 0, null], ["STORE", 2, 0, null], ["CONST", 3, 0, null], ["STORE", 3, 0, null], ["NATIVE", 2, 0, null], ["LOAD", 0, 0, null], ["CALL", 1, 2, null], ["STORE", 4, 0, null], ["LOAD", 1, 0, null], ["LOAD", 1, 0, null], ["*", 0, 2, null], ["STORE", 5, 0, null], ["LOAD", 2, 0, null], ["LOAD", 4, 0, null], ["UNLESS <", 37, 2, null], ["LOAD", 2, 0, null], ["STORE", 3, 0, null], ["LOAD", 0, 0, null], ["ITERATE", 0, 2, null], ["NEXT", 33, 0, null], ["TEE", 6, 0, null], ["LOAD", 5, 0, null], ["+", 0, 2, null], ["STORE", 3, 0, null], ["JUMP", 27, 0, null], ["LOAD", 2, 0, null], ["ADD_INT", 1, 2, null], ["STORE", 2, 0, null], ["JUMP", 20, 0, null], ["NATIVE", 5, 0, null], ["LOAD", 3, 0, null], ["CALL", 1, 3, null], ["POP", 0, 3, null], ["CONST", 6, 0, null], ["RETURN", 0, 0, null]], "functions": []}}',
    ),
]
