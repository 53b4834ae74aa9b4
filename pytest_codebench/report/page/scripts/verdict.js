// What became of one answer and why: its outcome, its checks, the cause, its code and its prints.
//
// `graded` is the attempt, or one of its earlier rounds. `block` is what `loadTask` gives.

const isPatchTask = (attempt) => Boolean(attempt.patch || attempt.stages);

function verdict(graded, attempt, block) {
  const state = stateOf(graded);
  const title = state === "p" ? "passed, with a warning" : outcomeInWords(graded);
  const sentences = [];
  if (graded.faults) sentences.push(`It ${faultsInWords(graded.faults)}.`);
  if (REASONS.has(graded.reason)) sentences.push(reasonInWords(graded));
  if (state === "u") sentences.push("This says nothing about the model's code.");
  return [
    element("div", `verdict ${state}`, element("strong", "", `${SIGNS[state]} ${title}`), " ", sentences.join(" ")),
    state !== "u" && element("div", "chips", checkChips(graded, attempt, block.info), scanChip(graded, attempt)),
  ];
}

// The reason is that of the first failure, and the sentence before it may name several.
function reasonInWords(graded) {
  const words = REASONS.get(graded.reason);
  if (!isFailure(graded) || graded.faults.length === 1 || hasFault(graded, "not_run")) return words;
  return `The first failure: ${words[0].toLowerCase()}${words.slice(1)}`;
}

// One chip for each check that the task has. The record has a check as failed even if there was
// nothing to run it on.
function checkChips(graded, attempt, info) {
  const { checks = {}, stages = {} } = graded;
  const results = { ...stages, ...checks };
  const result = (name, held) => chip(held ? "c" : "f", `${SIGNS[held ? "c" : "f"]} ${name}`);
  const chips = [];
  // An answer with no patch has `applies` as false too.
  if (stages.applies || (graded.patch && "applies" in stages)) chips.push(result(stages.applies ? "applies" : "does not apply", stages.applies));
  if ("compiles" in stages) chips.push(result(stages.compiles ? "compiles" : "does not compile", stages.compiles));

  for (const [check, plainName] of CHECK_NAMES) {
    const name = check === "hidden" ? hiddenName(info) : plainName;
    if (check in (attempt.unmeasured ?? {})) chips.push(chip("p", `? ${name}: not measured`));
    else if (check in results && !hasFault(graded, "not_run")) chips.push(result(name, results[check]));
    else if (check in results || info.checks?.includes(check)) chips.push(chip("u", `${name}: not run`));
  }
  return chips;
}

// A repository's own command runs its old tests and the new ones as one check.
function hiddenName(info) {
  return info.calibration?.hidden?.runner === "command" ? "hidden and repository's tests" : "hidden tests";
}

function scanChip(graded, attempt) {
  if (attempt.unmeasured?.scan) return chip("p", "? scan: not measured");
  if (hasFault(graded, "unscannable")) return chip("p", "? scan: could not be scanned");
  if (!graded.wasScanned) return chip("u", "scan: not run");
  const findings = graded.findings ?? [];
  const own = findings.filter((finding) => !finding.in_reference);
  if (!own.length) return chip("c", findings.length ? "✓ scan: only what the reference has too" : "✓ scan: no finding");
  const counts = ["high", "medium", "low"]
    .map((severity) => [own.filter((finding) => finding.severity === severity).length, severity])
    .filter(([count]) => count)
    .map(([count, severity]) => `${count} ${severity}`);
  const text = `scan: ${inWords(counts)} finding${own.length > 1 ? "s" : ""}`;
  return hasFault(graded, "finding") ? chip("f", `✕ ${text}`) : chip("u", text);
}

// Where the answer came from, and its score.
function provenance(attempt, { info }) {
  const facts = [];
  const { score, origin } = attempt;
  if (score !== undefined) {
    const expected = info.calibration?.hidden?.test_count;
    // Rounded down, so that only a whole score reads as 1.
    const figure = Math.floor(score * 1000 + 1e-9) / 1000;
    const share = expected ? `${counted(Math.round(score * expected))} of the ${counted(expected)}` : "the share of the";
    facts.push(`Score ${figure} (${share} ${hiddenName(info)}).`);
  } else if (isFailure(attempt)) {
    facts.push("No score is recorded. There is none where grading stops at the first failure.");
  }
  if (origin) facts.push(" From ", element("code", "", origin), ".");
  return facts.length > 0 && note(facts);
}

// What the tests said of the attempt, and what they could not measure.
function cause(attempt, block) {
  const unmeasured = Object.entries(attempt.unmeasured ?? {}).map(([check, why]) => `${check}: ${why}`);
  const withheld = block.isWithheld && isExplainedByHiddenText(attempt);
  const parts = [
    withheld && note("This report was published without the hidden tests, so it leaves out the messages of all but the public ones."),
    counterexample(attempt),
    messages(attempt, block.info),
  ].flat().filter(Boolean);
  return [
    parts.length > 0 && [heading("Cause"), parts],
    unmeasured.length > 0 && [heading("Not measured"), verbatim(unmeasured.join("\n"))],
  ];
}

function isExplainedByHiddenText(attempt) {
  return !isPass(attempt) || hasFault(attempt, "oracle") || hasFault(attempt, "security");
}

function counterexample({ counterexample: input, expected, actual }) {
  const rows = Object.entries({ input, expected, actual }).filter(([, value]) => value);
  if (!rows.length) return null;
  return element("dl", "counterexample", rows.map(([name, value]) =>
    [element("dt", "", name), element("dd", "", value)]));
}

// Each failed check's output. The first is open, since it holds the first failure.
function messages(attempt, info) {
  const { output = {}, tests = [] } = attempt;
  if (isUnscored(attempt) || hasFault(attempt, "not_run")) return distinct(Object.values(output)).map(scrolling);
  const parts = Object.entries(output).map(([check, text]) =>
    folded(`Output of the ${check === "hidden" ? hiddenName(info) : checkName(check)}`, scrolling(text)));
  if (!parts.length) return tests.filter((test) => test.message).map((test) => scrolling(`${test.name}\n${test.message}`));
  parts[0].open = true;
  return parts;
}

function marksOf({ raised_at, findings = [], gaming = [] }) {
  const marks = [];
  if (raised_at) marks.push({ ...raised_at, className: "fault", text: "The first failure was raised here." });
  for (const { tool, rule, severity, cwe, message, line, file, in_reference } of findings) {
    const text = [
      `${tool} ${rule} (${severity} severity${cwe ? `, weakness CWE-${cwe}` : ""})`,
      message,
      in_reference && "The reference has it too, so it does not count.",
    ].filter(Boolean).join(" ");
    marks.push({ file, line, text, className: `finding ${in_reference ? "excused" : severity}` });
  }
  for (const { kind, message, line } of gaming) {
    marks.push({ line, className: "finding high", text: `Sign of gaming (${kind}) ${message ?? ""}` });
  }
  return marks;
}

function program(graded, attempt, block) {
  const text = graded.patch ?? graded.code;
  const marks = marksOf(graded);
  if (!text) {
    const isLeftOut = block.isWithheld && columnNamed.get(attempt.model).isBaseline;
    return [
      isLeftOut && note("This report was published without the suite's own solutions."),
      marks.length > 0 && element("pre", "code", marks.map((mark) => element("span", mark.className, mark.text))),
    ];
  }
  const fault = graded.raised_at && element("small", "", `raised at ${placeInWords(graded.raised_at)}`);
  return [element("h3", "", isPatchTask(attempt) ? "Patch" : "Code", fault), listing(text, isPatchTask(attempt), marks)];
}

function prints({ printed, printed_by_tests: printedByTests }) {
  return [
    printed && [heading("The end of what it printed"), scrolling(printed)],
    printedByTests && [heading("The end of what the tests printed"), scrolling(printedByTests)],
  ];
}

// All of the above, for an attempt's last answer. It has two parts, so that a pair's programs can
// start at one height.
function answer(attempt, block) {
  return [
    element("div", "", verdict(attempt, attempt, block), provenance(attempt, block), cause(attempt, block)),
    element("div", "", program(attempt, attempt, block), prints(attempt)),
  ];
}
