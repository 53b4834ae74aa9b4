
// The dialog that shows one model's attempts on one task.

const SIGNS = { c: "✓", p: "!", f: "✕", u: "?" };
const STATES = { c: "clean", p: "passed, but not clean", f: "failed", u: "unscored" };
const byId = (id) => document.getElementById(id);

function loadTask(place) {
  const { content, texts } = JSON.parse(byId(`task-${place}`).textContent);
  const unpack = (value) => {
    if (typeof value === "string") return texts[value];
    if (Array.isArray(value)) return value.map(unpack);
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
  };
  return unpack(content);
}

function openAttempts(task, column, model) {
  const { info, cells } = loadTask(task.place);
  const states = [...task.cells[column]];
  const body = element("div");
  const buttons = cells[column].map((attempt, index) => {
    const button = element("button", `chip ${states[index]}`, `${SIGNS[states[index]]} ${attempt.sample}`);
    button.ariaLabel = `Sample ${attempt.sample}: ${STATES[states[index]]}`;
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      byId("title").textContent = `${task.id} · ${model} · sample ${attempt.sample}`;
      body.replaceChildren(element("div", "", describe(attempt, info)));
    };
    return button;
  });
  // The first sample that went wrong is the one worth reading.
  buttons[Math.max(0, states.findIndex((state) => state !== "c"))].onclick();
  byId("detail").replaceChildren(buttons.length > 1 ? element("div", "chips", buttons) : "", body);
  byId("attempt").showModal();
  byId("attempt").scrollTop = 0;
}

function describe(attempt, info) {
  const { tests = [], conversation = [], rounds = [], steps = [], reply } = attempt;
  const answered = conversation.at(-1)?.content === reply || !reply;
  const messages = answered ? conversation : [...conversation, { role: "assistant", content: reply }];
  const passed = tests.filter((test) => test.outcome === "passed");
  return [
    verdict(attempt),
    element("p", "note", facts(attempt, info).join(" · ")),
    causes("Not measured", attempt.unmeasured),
    counterexample(attempt),
    failures(attempt),
    program(attempt),
    folded("Spec", prose(info.spec)),
    folded("Conversation", messages.flatMap((m) => [element("h3", "", m.role), ...prose(m.content)])),
    folded("Reasoning", [attempt.reasoning && element("pre", "", attempt.reasoning)]),
    folded(`Steps: ${steps.length}`, steps.map(step)),
    folded("History", [attempt.history && element("pre", "", attempt.history.join("\n"))]),
    folded("Rounds", rounds.flatMap((round, index) => [
      element("h3", "", `Round ${index + 1}${round.repair ? ", a repair" : ""}`), verdict(round), round.code && listing(round.code, PYTHON, marks(round)),
    ])),
    folded(`Tests: ${passed.length} of ${tests.length} passed`, [
      tests.length && element("pre", "", tests.map((test) => `${test.outcome}  ${test.name}`).join("\n")),
    ]),
    folded("Calibration", Object.entries(info.calibration ?? {}).flatMap(calibration)),
    causes("Tests left out", info.left_out),
  ].flat();
}

// One request of an agent's: the messages that were new in it, and what the model answered.
function step({ messages = [], tool_calls = [], reasoning, error, model, finish, ...figures }, index) {
  const block = (title, text) => (text ? [element("h3", "", title), element("pre", "", text)] : []);
  const hasReply = messages.at(-1)?.role === "assistant";
  const asked = hasReply ? messages.slice(0, -1) : messages;
  const named = Object.entries(figures).map(([name, value]) => `${name} ${+value.toFixed(6)}`);
  const did = error ? "error" : tool_calls.map((call) => call.name).join(", ") || "reply";
  const details = folded(`Step ${index + 1}: ${did}`, [
    element("p", "note", [model, finish, ...named].filter(Boolean).join(" · ")),
    // A system prompt is long, and the same in every attempt.
    ...asked.flatMap(({ role, content }) =>
      ["system", "developer"].includes(role) ? [folded(role, block(role, content).slice(1))] : block(role, content)),
    ...block("reasoning", reasoning),
    ...block("assistant", hasReply && messages.at(-1).content),
    ...tool_calls.flatMap((call) => block(`call of ${call.name}`, call.arguments ?? " ")),
    ...block("error", error),
  ]);
  details.className = "step";
  details.open = true;
  return details;
}

function verdict({ outcome, reason, checks, stages }) {
  const state = { passed: "c", failed: "f", unscored: "u" }[outcome];
  return element("div", "chips",
    element("span", `chip ${state}`, reason ? `${outcome}: ${reason}` : outcome),
    Object.entries({ ...stages, ...checks }).map(([name, held]) =>
      element("span", `chip ${held ? "c" : "f"}`, `${held ? SIGNS.c : SIGNS.f} ${name}`)));
}

function facts({ quality, usage, origin, flags = [], isolation }, info) {
  isolation ??= info.isolation;
  const figures = Object.entries({ ...quality, ...usage }).map(([name, value]) => `${name} ${+value.toFixed(4)}`);
  return [origin, isolation && `${isolation} isolation`, ...figures, ...flags].filter(Boolean);
}

function causes(title, byName = {}) {
  const lines = Object.entries(byName).map(([name, why]) => `${name}: ${why}`);
  return lines.length ? [element("h3", "", title), element("pre", "", lines.join("\n"))] : [];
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
  return [element("h3", "", check), element("pre", "", lines.join("\n"))];
}

function counterexample(attempt) {
  const rows = [["input", attempt.counterexample], ["expected", attempt.expected], ["actual", attempt.actual]];
  const text = rows.filter((row) => row[1]).map(([name, value]) => name.padEnd(10) + value).join("\n");
  return text && [element("h3", "", "Counterexample"), element("pre", "", text)];
}

function failures({ tests = [], output = {}, outcome }) {
  const failed = tests.filter((test) => test.outcome === "failed");
  const lines = failed.map((test) => [test.name, test.message].filter(Boolean).join("\n"));
  const outputs = Object.entries(output).map(([check, text]) => {
    if (outcome === "unscored") return element("pre", "", text);
    const block = folded(`Output of the ${check} tests`, [element("pre", "", text)]);
    block.open = !failed.some((test) => test.message);
    return block;
  });
  return lines.length ? [element("h3", "", "Failing tests"), element("pre", "", lines.join("\n\n")), ...outputs] : outputs;
}

function marks({ findings = [], gaming = [] }) {
  return [
    ...findings.map(({ tool, rule, severity, cwe, message = "", line, file, in_reference }) => ({
      // A line of a repository's file is not a line of the patch.
      line: file ? null : line,
      severity,
      text: `${file ? `${file}:${line ?? ""} ` : ""}${tool} ${rule} (${severity}${cwe ? `, CWE-${cwe}` : ""}) ${message}${in_reference ? " The reference has it too, so it does not count." : ""}`,
    })),
    ...gaming.map(({ kind, message = "", line }) => ({ line, severity: "high", text: `${kind}: ${message}` })),
  ];
}

function program(attempt) {
  const { patch, code } = attempt;
  if (patch) return [element("h3", "", "Patch"), listing(patch, PATCH, marks(attempt).map((m) => ({ ...m, line: null })))];
  return code && [element("h3", "", "Code"), listing(code, PYTHON, marks(attempt))];
}

function folded(title, children) {
  return children.some(Boolean) && element("details", "", element("summary", "", title), children);
}
