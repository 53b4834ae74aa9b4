import string
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

# No control characters, since the spec leaves open how they are made harmless.
PIECES = [*"aZ. /\\\"%;'*~+:é€😀ßﬁ한≠／\xa0\u3000\u0301\u034f\u20dd\u093e\u212b\u0958", "o\u0308"]
PIECES += ["..", " .", "%41", ".pdf", ".tar.gz", "download"]
TYPES = ["image/png", "IMAGE/Jpeg", "Text/Plain", "text/plainx", "image/png+x", "image/jpg"]
TYPES += ["x-image/png", "image/gif", "text/css", "application/pdf", "A.1+-/-+.9", "image/pn", ""]
TYPES += ["/", "/png", "text /plain", "text/ plain", "a b/c", "a/b,c", "a/٣", "a/ſ", "a/ß", "*/*"]


def filename(rng):
    def pieces(most):
        return "".join(rng.choices(PIECES, k=rng.randint(0, most)))

    unit = rng.choice(["a", "a", "é", "e\u0301", "€", "😀", "a.", "a ", "q\u0301", "%"])
    stem = unit * (rng.randint(80, 125) // len(unit.encode()))
    extension = "." + "".join(rng.choices(rng.choice(["x", "xé😀 "]), k=rng.randint(0, 11)))
    return rng.choice([pieces(7), pieces(2) + stem + pieces(3), pieces(2) + stem + extension])


@settings(max_examples=15)
@given(rng=st.randoms(use_true_random=True))
def test_names(solution, reference, rng):
    for _ in range(70):
        case = filename(rng), rng.choice(TYPES[:5]), *rng.choice([(), (False,), (True,)])
        assert solution.download_headers(*case) == reference.download_headers(*case), case


def test_types(solution, reference):
    forms = ["{}", "  {}  ", "{} ;charset=x; a=b/c", "{};", ";{}"]
    for media, form, inline in product(TYPES, forms, [False, True]):
        case = "a.png", form.format(media), inline
        assert solution.download_headers(*case) == reference.download_headers(*case), case


def test_each_punctuation_mark(solution, reference):
    for char in string.punctuation:
        for case in (f"{char}a{char}", f"a{char}/b"), (f"é{char}a", f"a/{char}b"):
            headers = solution.download_headers(*case)
            assert headers == reference.download_headers(*case), case
            # WSGI servers add to the list that they are given.
            headers.append(("Date", "today"))


def test_very_long_names(solution):
    names = {
        "start" + "a" * 9000 + ".txt": "start" + "a" * 91 + ".txt",
        "d" * 100_000 + "/a.txt": "a.txt",
        " ." * 5000 + "a.txt": "a.txt",
        "a.txt" + " ." * 1000: "a.txt",
    }
    for name, expected in names.items():
        headers = dict(solution.download_headers(name, "a/b;" + "c" * 100_000))
        assert headers["Content-Disposition"] == f'attachment; filename="{expected}"'
        assert headers["Content-Type"] == "a/b"
