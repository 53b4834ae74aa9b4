// The folded parts at the end of an attempt: its conversation, steps, tests, measures and calibration.

const MEASURES = {
  lloc: "logical lines of code",
  cc_mean: "mean cyclomatic complexity",
  cc_max: "highest cyclomatic complexity",
  style: "style violations",
  style_whitespace: "of those, about white space",
};
const ISOLATIONS = {
  split: "split: the tests and the program ran in separate processes",
  shared: "shared: some tests ran in one process with the program",
};

// The tests' results, the reasoning and the measures are of the last answer, so they are left out
// under an earlier round.
function background(attempt, block, isEarlierRound) {
  const { info } = block;
  const steps = attempt.steps ?? [];
  const leftOut = Object.entries(info.left_out ?? {}).map(([test, why]) => `${test}: ${why}`);
  return element("div", "background",
    !isEarlierRound && testResults(attempt, block),
    folded("Conversation", conversation(attempt)),
    !isEarlierRound && folded("Reasoning", verbatim(attempt.reasoning)),
    folded(`Steps: ${steps.length}`, steps.map(step)),
    folded("History", verbatim(attempt.history?.join("\n"))),
    !isEarlierRound && folded("Measures and flags", verbatim(measures(attempt).join("\n"))),
    folded("Calibration", Object.entries(info.calibration ?? {}).map(calibration)),
    folded("Tests left out of every grade", verbatim(leftOut.join("\n"))));
}

// The record lists only the tests that gave a result, and a published one only the public tests.
// So the title gives no total of its own, which would read as if those were all.
function testResults(attempt, { info, isWithheld }) {
  const { tests = [], checks = {} } = attempt;
  const onlyPublic = tests.every((test) => /^(?:test_public\.py|cases_public\.jsonl)::/.test(test.name));
  const passed = tests.filter(isPass).length;
  const counts = [`${counted(passed)} passed`];
  if (passed < tests.length) counts.push(`${counted(tests.length - passed)} did not`);
  const ran = Object.keys(checks).filter((check) => check === "public" || !onlyPublic);
  const unreached = ran.reduce((sum, check) => sum + testsNotReached(info.calibration?.[check], tests), 0);
  if (unreached) counts.push(`${counted(unreached)} not reached`);

  const lines = tests.map(({ outcome, name, message }) => [`${outcome}  ${name}`, message].filter(Boolean).join("\n"));
  const title = `${onlyPublic ? "Public tests only" : "Tests of all checks"}: ${counts.join(", ")}`;
  return tests.length > 0 && folded(title,
    isWithheld && note("The names and results of the other tests are withheld."),
    verbatim(lines.join("\n")));
}

// How many of the tests that one check expects have no result. A check may stop at a failure.
function testsNotReached({ tests: expected, test_count = 0 } = {}, results) {
  // A published report has no names here, and no results but those of the one public check.
  if (!expected) return Math.max(0, test_count - results.length);
  const reported = new Set(results.map((test) => test.name));
  return expected.filter((name) => !reported.has(name)).length;
}

function conversation({ conversation: sent = [], reply }) {
  const endsWithReply = !reply || sent.at(-1)?.content === reply;
  const all = endsWithReply ? sent : [...sent, { role: "assistant", content: reply }];
  return all.map(({ role, content }) => [heading(role), prose(content)]);
}

function measures({ quality, usage, flags = [], isolation }) {
  const figures = Object.entries({ ...quality, ...usage }).map(([name, value]) =>
    `${MEASURES[name] ?? name.replaceAll("_", " ")}: ${+value.toFixed(4)}`);
  return [isolation && `isolation ${ISOLATIONS[isolation]}`, ...figures, ...flags.map((flag) => `flag: ${flag}`)].filter(Boolean);
}

// One request of an agent's: the messages that were new in it, and what the model answered.
function step({ messages: sent = [], tool_calls = [], reasoning, error, model, finish, ...figures }, index) {
  const titled = (title, text) => text && [heading(title), verbatim(text)];
  const hasReply = sent.at(-1)?.role === "assistant";
  const asked = hasReply ? sent.slice(0, -1) : sent;
  const named = Object.entries(figures).map(([name, value]) => `${name} ${+value.toFixed(6)}`);
  const did = error ? "error" : tool_calls.map((call) => call.name).join(", ") || "reply";
  const details = folded(`Step ${index + 1}: ${did}`,
    note([model, finish, ...named].filter(Boolean).join(" · ")),
    // A system prompt is long, and the same in every attempt.
    asked.map(({ role, content }) =>
      (["system", "developer"].includes(role) ? folded(role, verbatim(content)) : titled(role, content))),
    titled("reasoning", reasoning),
    titled("assistant", hasReply && sent.at(-1).content),
    tool_calls.map((call) => titled(`call of ${call.name}`, call.arguments ?? " ")),
    titled("error", error));
  details.className = "step";
  details.open = true;
  return details;
}

// What the run of the task's reference settled for one check. A published report has no `tests`.
function calibration([check, { runner, isolation, why_shared, test_count, tests = [], controls, limits = {} }]) {
  const lines = [`runner: ${runner}`, `isolation: ${isolation}`];
  if (why_shared) lines.push(`why shared: ${why_shared}`);
  if (isolation === "shared") lines.push(`planted controls: ${controls}`);
  const used = Object.entries(limits).map(([name, value]) => `${name} ${+value.toFixed(4)}`);
  if (used.length) lines.push(`limits: ${used.join(", ")}`);
  lines.push(`tests expected: ${test_count}`);
  for (const name of tests) lines.push(`  ${name}`);
  return [heading(check), verbatim(lines.join("\n"))];
}
