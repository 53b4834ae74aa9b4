// Keep the view in the address, as in `#attempts?show=failed&task=clamp&of=a&sample=2`.
//
// The address is the only state. A control calls `go`, and `draw` in main.js then makes the whole
// page agree with the address, as it does after a reload, Back or Forward.

const SECTIONS = ["summary", "compare", "attempts", "more"];
const GRID_KEYS = ["search", "group", "model", "show", "finding", "sort"];
const COMPARE_KEYS = ["a", "b", "among"];
const PAIR_KEYS = ["pair", "sample_a", "sample_b"];
const ATTEMPT_KEYS = ["task", "of", "sample", "round"];
const KEYS = [...GRID_KEYS, "rows", ...COMPARE_KEYS, ...PAIR_KEYS, ...ATTEMPT_KEYS];

// The view that is on the screen: its `section`, and a string for each key that is set.
let view = {};

const without = (keys) => Object.fromEntries(keys.map((key) => [key, ""]));

function parseAddress(hash) {
  const [, section, query] = hash.match(/^#?([^?]*)\??(.*)$/s);
  // A plus stands for itself, since variants have names such as `m+repair`.
  const given = new URLSearchParams(query.replaceAll("+", "%2B"));
  const parsed = Object.fromEntries(KEYS.filter((key) => given.get(key)).map((key) => [key, given.get(key)]));
  if (SECTIONS.includes(section)) parsed.section = section;
  return parsed;
}

function addressOf(wanted) {
  const given = KEYS.filter((key) => (wanted[key] ?? "") !== "").map((key) => [key, wanted[key]]);
  const query = String(new URLSearchParams(given)).replaceAll("+", "%20").replaceAll("%2B", "+");
  return `#${wanted.section ?? ""}${query && "?"}${query}`;
}

// Change some keys of the view. With `replace`, Back skips the view that is left.
function go(changes, { replace = false } = {}) {
  const url = new URL(addressOf({ ...view, ...changes }), location.href);
  if (url.href === location.href) return;
  history[replace ? "replaceState" : "pushState"]({ wasShown: true }, "", url);
  draw();
}

// A link to a view. A plain click keeps the rest of the present view: see main.js.
function link(wanted, ...children) {
  const node = element("a", "", children);
  node.href = addressOf(wanted);
  return node;
}

// An address may have been mistyped, or made for another report. Give the view without what this
// report lacks, and a list of what that is.
function checkedView(parsed) {
  const checked = { ...parsed };
  const unknown = [];
  const drop = (key, keys = [key]) => {
    unknown.push(`${key}=${(checked[key] ?? "").slice(0, 80)}`);
    for (const each of keys) delete checked[each];
  };
  const attemptAt = (cell, sample) => cell.find((attempt) => String(attempt.sample) === sample);

  // A text field cannot hold a line break.
  if (checked.search) checked.search = checked.search.replace(/[\r\n]/g, "");
  for (const [key, control] of Object.entries(CONTROLS)) {
    if (!checked[key] || key === "search") continue;
    if (![...control.options].some((option) => option.value === checked[key])) {
      // The two programs of a pair would be those of other models.
      drop(key, key === "a" || key === "b" ? [key, ...PAIR_KEYS] : [key]);
    }
  }
  if (checked.rows && !/^\d+$/.test(checked.rows)) drop("rows");

  if (checked.pair && (!taskNamed.has(checked.pair) || models.length < 2)) drop("pair", PAIR_KEYS);
  for (const [side, column] of Object.entries(checked.pair ? comparedColumns(checked) : {})) {
    const key = `sample_${side}`;
    if (checked[key] && !attemptAt(attemptsOf(taskNamed.get(checked.pair), column), checked[key])) drop(key);
  }

  if (checked.task) {
    const task = taskNamed.get(checked.task);
    const column = columnNamed.get(checked.of);
    if (!task) {
      drop("task", ATTEMPT_KEYS);
    } else if (!column || !task.cells[column.place].length) {
      drop("of", ATTEMPT_KEYS);
    } else {
      checked.sample ??= String(sampleToOpen(task, column, checked));
      const attempt = attemptAt(attemptsOf(task, column), checked.sample);
      const rounds = (attempt?.rounds ?? []).map((_, index) => String(index + 1));
      if (!attempt) drop("sample", ATTEMPT_KEYS);
      else if (checked.round && !rounds.includes(checked.round)) drop("round");
    }
  }
  return { checked, unknown };
}
