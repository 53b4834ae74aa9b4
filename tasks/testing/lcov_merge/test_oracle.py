from hypothesis import Phase, currently_in_test_context, given, note, settings
from hypothesis import strategies as st

NAMES = [
    *["f", "F", "g<a, b>", "n::f", " f", "f ", " ", "1,2", ",", "é", "a\\b", "end_of_record"],
    *["f\rg", "f\x0cg", "f\u2028", "f\x00", "SF:x", "-"],
]
PATHS = [
    *["a", "./a", "a/", "a/.", "b\\a", "b/a", "b//./././a", "/a", "//a", "\\a", "/./a", ".//a"],
    *["../a", "b/../a", ".a", "a.", ".../a", "A", "C:\\a", "a ", " a", "b-a", "b.a", "é", "a,b"],
    *["/", "a\rb", "a\x85"],
]
IGNORED = [
    *["", " ", "TN:", "TN:x", "LF:9", "LH:x", "FNF:3", "FNH:1", "BRF:2", "BRH:1", "da:1,1"],
    *["DAX:1,1", "FNL:0,1", "SFX:a", "# DA:1,1", "x\rDA:1,1", "x\x0bend_of_record"],
]
BAD_NUMBERS = ["", "-1", "+1", " 1", "1 ", "1.0", "1e3", "1_0", "٣", "²", "0x1", "--", "1\x0c"]
FORMS = ["DA:{},1", "DA:1,{}", "DA:1,{},x", "FN:{},f", "FNDA:{},f", "BRDA:{},0,0,-"]
FORMS += ["BRDA:1,{},0,1", "BRDA:1,0,{},1", "BRDA:1,0,0,{}"]


def shown(*inputs):
    """The message of a failed assertion. As a note, it becomes part of the counterexample too."""
    text = ", ".join(map(repr, inputs))
    if currently_in_test_context():
        note(text)
    return text


def some_entry(rng, names):
    line, block, branch = rng.choices(["0", "2", "02", "10"], k=3)
    hits = rng.choice(["0", "0", "00", "1", "007", str(2**53 + 1), str(10**30 + 1)])
    name = rng.choice(names)
    return rng.choice(
        [
            [f"DA:{line},{hits}" + rng.choice(["", "", ",aB+/9==", ",7"])],
            [f"FN:{line},{name}"],
            [f"FN:{line},{name}", f"FNDA:{hits},{name}"],
            [f"BRDA:{line},{block},{branch},{rng.choice([hits, '-'])}"],
            [f"BRDA:2,0,0,{rng.choice(['0', '-', '-', '3'])}"],
            [rng.choice(IGNORED)],
        ]
    )


def some_report(rng, paths, names):
    lines = []
    for _ in range(rng.randint(0, 3)):
        body = [line for _ in range(rng.randint(0, 8)) for line in some_entry(rng, names)]
        rng.shuffle(body)
        lines += rng.sample(IGNORED, rng.randint(0, 1))
        lines += [f"SF:{rng.choice(paths)}", *body, "end_of_record"]
    if lines and rng.random() < 0.05:
        del lines[rng.randrange(len(lines))]
    if lines and rng.random() < 0.05:
        lines.insert(rng.randint(0, len(lines)), rng.choice(lines))
    text = "".join(line + rng.choice(["\n", "\n", "\r\n"]) for line in lines)
    return text.removesuffix("\n").removesuffix("\r") if rng.random() < 0.3 else text


def outcome(module, reports):
    try:
        return module.merge_lcov(reports)
    except ValueError:
        return "ValueError"


@settings(max_examples=15, phases=[Phase.generate])
@given(rng=st.randoms(use_true_random=True))
def test_agrees(solution, reference, rng):
    for _ in range(20):
        paths, names = rng.sample(PATHS, rng.choice([1, 2, 5])), rng.sample(NAMES, 3)
        reports = [some_report(rng, paths, names) for _ in range(rng.randint(0, 3))]
        given_reports = rng.choice([list, iter])(reports)
        assert outcome(solution, given_reports) == outcome(reference, reports), shown(reports)


def test_every_path_and_every_name(solution, reference):
    functions = "".join(f"FN:1,{name}\nFNDA:1,{name}\n" for name in NAMES)
    reports = [f"SF:{path}\n{functions}end_of_record\n" for path in PATHS]
    assert solution.merge_lcov(reports) == reference.merge_lcov(reports)


def test_a_bad_number_in_every_field(solution):
    lines = [form.format(number) for form in FORMS for number in BAD_NUMBERS]
    for line in [*lines, "DA:", "FN:1", "FNDA:1", "FNDA:1,", "BRDA:1,0,0,1,1", "FNDA:0,F"]:
        assert outcome(solution, [f"SF:a\nFN:1,f\n{line}\nend_of_record\n"]) == "ValueError", shown(
            line
        )


def test_every_kind_of_line_outside_a_section(solution):
    section = "SF:a\nFN:1,f\nend_of_record\n"
    for line in [*(form.format(1) for form in FORMS), "end_of_record", "SF:a"]:
        for reports in ([f"{line}\n{section}"], [section + line], [section + line, section]):
            assert outcome(solution, reports) == "ValueError", shown(reports)


def test_huge_counts_carry_and_lose_their_leading_zeros(solution, reference):
    counts = ["9" * 4300, "1", "0" * 5000 + "2", "1" + "0" * 8999 + "1"]
    reports = [
        f"SF:a\nFN:1,f\nFNDA:{count},f\nDA:1,{count}\nBRDA:1,0,0,{count}\nend_of_record\n"
        for count in counts
    ]
    for chosen in (reports[:2], reports[2:3], reports):
        right = solution.merge_lcov(chosen) == reference.merge_lcov(chosen)
        assert right


def test_a_count_of_tens_of_thousands_of_digits(solution):
    count = "7" * 25_000
    right = f"DA:1,{count}\n" in solution.merge_lcov([f"SF:a\nDA:1,{count}\nend_of_record"])
    assert right


def test_paths_and_names_are_compared_whole_and_by_code_point(solution, reference):
    texts = ["\U00020000", "\uff21", "\ue000", "é", "e\u0301", "[a]*?", "#%41", "A"]
    functions = "".join(f"FN:1,{name}\nFNDA:1,{name}\n" for name in texts)
    reports = [f"SF:{path}\n{functions}end_of_record\n" for path in texts]
    long, line = "n" * 100_000, 10**300
    reports.append(f"SF:{long}\nFN:1,{long}\nDA:{line + 1},1\nDA:{line},1\nend_of_record\n")
    right = solution.merge_lcov(reports) == reference.merge_lcov(reports)
    assert right


def test_a_line_with_something_in_front_is_no_record(solution):
    """It may be taken for another kind of line, or for a malformed one."""
    section = "SF:a\nFN:2,f\n{}\nDA:3,1\nend_of_record\n"
    allowed = solution.merge_lcov([section.format("")]), "ValueError"
    for start in " ", "  ", "\t", "\xa0", "x":
        for form in FORMS:
            line = start + form.format(1)
            assert outcome(solution, [section.format(line)]) in allowed, shown(line)
        assert outcome(solution, [f"{start}SF:a\nend_of_record\n"]) == "ValueError"
        assert outcome(solution, [f"SF:a\n{start}end_of_record\n"]) == "ValueError"
