// The words, signs and colours for an attempt, a round or a cell. `faults.py` decides the faults.

// A state is also the CSS class of its colour: c for a pass, p for a pass with a warning, f for a
// failure, u for what was not scored or measured, and m for a cell with mixed results.
const SIGNS = { c: "✓", p: "!", f: "✕", u: "?" };

const REASONS = new Map(Object.entries({
  assertion: "A result was not the one expected.",
  exception: "An exception was raised.",
  syntax: "The code does not parse.",
  timeout: "It ran out of time.",
  memory: "It passed the limit on memory.",
  disk: "It passed the limit on disk space.",
  output: "It passed the limit on output.",
  processes: "It passed the limit on processes.",
  crash: "Its process ended by its own act.",
  unsupported: "It broke a rule of the bridge, which joins it to the tests.",
  tampered: "The tests reported passes, but it interfered with how they judge.",
  no_code: "The answer holds no code.",
  refused: "The model refused to answer.",
  truncated: "The reply was cut off at the token limit.",
  patch: "The patch does not apply.",
  budget: "The agent reached its cap on steps, tokens or cost.",
  broken_task: "The task cannot be graded on this machine.",
  missing: "The model's samples do not include this one.",
  provider: "The model's provider gave no usable reply.",
  harness: "The machine or the grader failed.",
  shared: "The run refused tasks whose tests share a process with the program.",
}));

const CHECK_NAMES = new Map(Object.entries({
  repo: "repository's tests",
  hidden: "hidden tests",
  public: "public tests",
  oracle: "oracle",
  security: "exploits",
}));
const checkName = (check) => CHECK_NAMES.get(check) ?? check;

function stateOf(attempt) {
  if (isUnscored(attempt)) return "u";
  if (isFailure(attempt)) return "f";
  return attempt.faults?.length ? "p" : "c";
}

const inWords = (items) => new Intl.ListFormat("en-GB").format(items);
const faultsInWords = (faults) => inWords(faults.map((fault) => faultWords[fault]));

// As `passed`, `passed, but fails the oracle` or `failed: timeout`.
function outcomeInWords(attempt) {
  if (stateOf(attempt) === "p") return `passed, but ${faultsInWords(attempt.faults)}`;
  return attempt.reason ? `${attempt.outcome}: ${attempt.reason}` : attempt.outcome;
}

function cellState(cell) {
  const { passed, scored } = tally(cell);
  if (!scored) return "u";
  if (!passed) return "f";
  if (passed < scored) return "m";
  return cell.some((attempt) => stateOf(attempt) === "p") ? "p" : "c";
}

// As `✓`, or for several samples `2/3 !`: passes over scored attempts, and the signs of the rest.
function cellSign(cell) {
  const { passed, scored } = tally(cell);
  if (cell.length === 1 || !scored) return SIGNS[cellState(cell)];
  const others = ["p", "u"].filter((state) => cell.some((attempt) => stateOf(attempt) === state));
  return [`${passed}/${scored}`, ...others.map((state) => SIGNS[state])].join(" ");
}

function cellInWords(cell) {
  if (!cell.length) return "not attempted";
  if (cell.length === 1) return outcomeInWords(cell[0]);
  const { passed, scored, unscored } = tally(cell);
  const warned = cell.filter((attempt) => stateOf(attempt) === "p").length;
  const reasons = distinct(cell.filter(isFailure).map((attempt) => attempt.reason).filter(Boolean));
  return [
    scored && `${passed} of ${scored} passed`,
    warned && `${warned} with a warning`,
    reasons.length && `${scored - passed} failed (${reasons.join(", ")})`,
    unscored && `${unscored} unscored`,
  ].filter(Boolean).join(", ");
}

const chip = (state, text) => element("span", `chip ${state}`, text);
