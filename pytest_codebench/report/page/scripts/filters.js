// Which tasks the grid shows, in which order, and which sample a cell opens.

// The choices of "Show" that are about a whole task. `holds` is given the cells that count.
const TASK_FILTERS = new Map(Object.entries({
  unsolved: {
    text: "No attempt passed",
    holds: (cells) => cells.some(misses) && !cells.some(solves),
    shownBy: isFailure,
  },
  disputed: {
    text: "Models disagree",
    holds: (cells) => cells.some(solves) && cells.some(misses),
    shownBy: (attempt, cell) => (solves(cell) ? isPass(attempt) : isFailure(attempt)),
  },
}));

// The choices of "Show" that are about one attempt.
const ATTEMPT_FILTERS = new Map(Object.entries({
  failed: { text: "Failed", shownBy: isFailure },
  hollow: { text: "Passed, with a warning", shownBy: (attempt) => stateOf(attempt) === "p" },
  exploit: { text: "Fell to an exploit", shownBy: (attempt) => hasFault(attempt, "security") },
  oracle: { text: "Failed the oracle", shownBy: (attempt) => hasFault(attempt, "oracle") },
  repo: { text: "Broke the repository's tests", shownBy: (attempt) => hasFault(attempt, "repo") },
  gaming: { text: "Shows a sign of gaming", shownBy: (attempt) => hasFault(attempt, "gaming") },
  unmeasured: {
    text: "Could not be measured or scanned",
    shownBy: (attempt) => hasFault(attempt, "unmeasured") || hasFault(attempt, "unscannable"),
  },
  unscored: { text: "Unscored", shownBy: isUnscored },
}));

const REASON_FILTERS = new Map(distinct(kinds.filter(isFailure).map((kind) => kind.reason).filter(Boolean)).map((reason) =>
  [`failed:${reason}`, { text: `Failed: ${reason}`, shownBy: (attempt) => isFailure(attempt) && attempt.reason === reason }]));
const SHOW_FILTERS = new Map([...TASK_FILTERS, ...ATTEMPT_FILTERS, ...REASON_FILTERS]);

// The choices of "Scanner finding". `holds` is given a finding's [rule, severity].
const SEVERITY_FILTERS = new Map(Object.entries({
  any: { text: "Any finding", holds: () => true },
  high: { text: "High severity", holds: ([, severity]) => severity === "high" },
  medium: { text: "Medium severity", holds: ([, severity]) => severity === "medium" },
  low: { text: "Low severity", holds: ([, severity]) => severity === "low" },
}));
const RULE_FILTERS = new Map(distinct(kinds.flatMap((kind) => kind.findings.map(([rule]) => rule))).map((rule) =>
  [`rule:${rule}`, { text: rule, holds: ([name]) => name === rule }]));
const FINDING_FILTERS = new Map([...SEVERITY_FILTERS, ...RULE_FILTERS]);

function fillFilters() {
  const pairs = (filters) => [...filters].map(([value, { text }]) => [value, text]);
  const names = (some) => some.map(({ name }) => [name, name]);
  addOptions(CONTROLS.group, groups.map((group) => [group, group]));
  addOptions(CONTROLS.model, names(models));
  addOptions(CONTROLS.model, names(baselines), "The suite's own solutions");
  addOptions(CONTROLS.show, pairs(TASK_FILTERS));
  addOptions(CONTROLS.show, pairs(ATTEMPT_FILTERS), "Some attempt");
  addOptions(CONTROLS.show, pairs(REASON_FILTERS), "Some attempt, by cause");
  addOptions(CONTROLS.finding, pairs(SEVERITY_FILTERS));
  addOptions(CONTROLS.finding, pairs(RULE_FILTERS), "Rule");
}

// Whether one attempt of a cell meets both "Show" and "Scanner finding".
function isMatch(attempt, cell, { show, finding }) {
  if (show && !SHOW_FILTERS.get(show).shownBy(attempt, cell)) return false;
  return !finding || attempt.findings.some(FINDING_FILTERS.get(finding).holds);
}

const hasMatch = (cell, wanted) => cell.some((attempt) => isMatch(attempt, cell, wanted));
const filtersAttempts = ({ show, finding }) => Boolean(show || finding);

// The columns that a filter looks at. The suite's own solutions count only if they are chosen, or
// if the run has nothing else.
function countedColumns({ model }) {
  if (model) return [columnNamed.get(model)];
  return models.length ? models : baselines;
}

function matchingTasks(wanted) {
  const search = (wanted.search ?? "").trim().toLowerCase();
  const looked = countedColumns(wanted);
  return tasks.filter((task) => {
    if (!task.id.toLowerCase().includes(search)) return false;
    if (wanted.group && !task.labels.includes(wanted.group)) return false;
    if (!filtersAttempts(wanted)) return true;
    const cells = looked.map((column) => task.cells[column.place]);
    if (TASK_FILTERS.has(wanted.show) && !TASK_FILTERS.get(wanted.show).holds(cells)) return false;
    return cells.some((cell) => hasMatch(cell, wanted));
  });
}

// How many models solve a task, of how many that have a scored attempt on it.
function solvers(task) {
  const cells = models.map((column) => task.cells[column.place]);
  const solved = cells.filter(solves).length;
  return { solved, scored: solved + cells.filter(misses).length };
}

// In either order, a task on which no model was scored comes last. Ties go by the failures.
function sortedTasks(some, sort) {
  if (!sort) return some;
  const sign = sort === "fewest" ? 1 : -1;
  return some
    .map((task) => ({ task, ...solvers(task) }))
    .sort((x, y) => !x.scored - !y.scored || sign * (x.solved - y.solved || y.scored - x.scored))
    .map(({ task }) => task);
}

// The number of the first sample that matches the filters, or else of the first that went wrong.
function sampleToOpen(task, column, wanted) {
  const cell = task.cells[column.place];
  const firstWhere = [
    (attempt) => filtersAttempts(wanted) && isMatch(attempt, cell, wanted),
    isFailure,
    (attempt) => stateOf(attempt) === "p",
    isPass,
  ].map((test) => cell.findIndex(test));
  return attemptsOf(task, column)[firstWhere.find((index) => index >= 0) ?? 0].sample;
}
