// Read the index and the tasks' blocks, which `page_data.py` writes.
//
// A task of the index has a cell for each column, and a cell lists the kinds of its attempts. A
// kind has `outcome`, `reason` and `faults` as a whole attempt does, so labels work on either.

const { columns, tasks, kinds, faultWords } = JSON.parse(byId("index").textContent);
columns.forEach((column, place) => { column.place = place; });
tasks.forEach((task, place) => {
  task.place = place;
  task.cells = task.cells.map((cell) => cell.map((kind) => kinds[kind]));
});

// The suite's own solutions, `reference` and `wrong`, have columns but are not models.
const models = columns.filter((column) => !column.isBaseline);
const baselines = columns.filter((column) => column.isBaseline);
const columnNamed = new Map(columns.map((column) => [column.name, column]));
const taskNamed = new Map(tasks.map((task) => [task.id, task]));
const groups = distinct(tasks.flatMap((task) => task.labels));

const isPass = (attempt) => attempt.outcome === "passed";
const isFailure = (attempt) => attempt.outcome === "failed";
const isUnscored = (attempt) => attempt.outcome === "unscored";
const hasFault = (attempt, fault) => attempt.faults?.includes(fault) ?? false;

// A model solves a task if any sample passes, and misses it if some fail and none passes. Where
// it has no scored attempt, it does neither.
const solves = (cell) => cell.some(isPass);
const misses = (cell) => cell.some(isFailure) && !solves(cell);

function tally(cell) {
  const passed = cell.filter(isPass).length;
  const unscored = cell.filter(isUnscored).length;
  return { passed, unscored, scored: cell.length - unscored };
}

let lastLoaded = null;

// A task's `info`, its `spec`, and its `cells` of whole attempts. Empty fields are absent.
function loadTask(task) {
  if (lastLoaded?.task === task) return lastLoaded;
  const { content, texts } = JSON.parse(byId(`task-${task.place}`).textContent);
  const unpack = (value) => {
    if (typeof value === "string") return texts[value];
    if (Array.isArray(value)) return value.map(unpack);
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
  };
  lastLoaded = { task, ...unpack(content) };
  return lastLoaded;
}

const attemptsOf = (task, column) => loadTask(task).cells[column.place];
