// Compare two models task by task, and list the tasks on which they differ.

// How many tasks a list shows at first, and adds at each click.
const TASKS_IN_A_LIST = 25;
let drawnComparison = null;

function fillComparison() {
  const names = models.map(({ name }) => [name, name]);
  addOptions(CONTROLS.a, names);
  addOptions(CONTROLS.b, names);
  addOptions(CONTROLS.among, groups.map((group) => [group, group]));
}

// The two that the view names. By default they are the best two that are no variants.
function comparedColumns(wanted) {
  const preferred = [...models.filter((model) => model.isRival), ...models];
  const a = columnNamed.get(wanted.a) ?? preferred.find((model) => model.name !== wanted.b);
  const b = columnNamed.get(wanted.b) ?? preferred.find((model) => model !== a);
  return { a, b };
}

// Which list a task belongs in, from the two models' cells.
function standing(ofA, ofB) {
  const [a, b] = [tally(ofA), tally(ofB)];
  if (!a.scored || !b.scored) return "unknown";
  if (!a.passed) return b.passed ? "onlyB" : "neither";
  if (!b.passed) return "onlyA";
  return a.passed * b.scored === b.passed * a.scored ? "both" : "uneven";
}

function comparedTasks() {
  const { a, b } = comparedColumns(view);
  const lists = { onlyA: [], onlyB: [], uneven: [], both: [], neither: [], unknown: [] };
  for (const task of tasks) {
    const [ofA, ofB] = [task.cells[a.place], task.cells[b.place]];
    const isInGroup = !view.among || task.labels.includes(view.among);
    if (isInGroup && (ofA.length || ofB.length)) lists[standing(ofA, ofB)].push(task);
  }
  return lists;
}

function drawComparison() {
  if (models.length < 2) return;
  const { a, b } = comparedColumns(view);
  CONTROLS.a.value = a.name;
  CONTROLS.b.value = b.name;
  const chosen = JSON.stringify([a.name, b.name, view.among]);
  if (drawnComparison === chosen) return;
  drawnComparison = chosen;
  byId("differences").replaceChildren(a === b ? note("Choose two different models.") : differences(a, b));
}

function differences(a, b) {
  const { onlyA, onlyB, uneven, both, neither, unknown } = comparedTasks();
  const solvedByBoth = both.length + uneven.length;
  const total = onlyA.length + onlyB.length + solvedByBoth + neither.length;
  const summary = total
    ? `Of the ${plural(total, "task")} on which both were scored, ${a.name} alone solves ${counted(onlyA.length)} and ` +
      `${b.name} alone solves ${counted(onlyB.length)}. Solved by both: ${counted(solvedByBoth)}. By neither: ${counted(neither.length)}.`
    : "There is no task on which both were scored.";

  const only = (id, winner, loser, some) => Object.assign(
    element("div", "", heading(`Only ${winner.name} solves: ${counted(some.length)}`), taskList(some, [loser, winner])),
    { id });
  const others = (id, title, some) =>
    some.length > 0 && Object.assign(folded(`${title}: ${counted(some.length)}`, taskList(some, [a, b])), { id });
  return element("div", "",
    element("p", "lead", summary),
    total > 0 && element("div", "halves", only("only-a", a, b, onlyA), only("only-b", b, a, onlyB)),
    others("uneven", "Both solve, but in different shares of their samples", uneven),
    others("neither", "Neither solves", neither),
    others("unknown", "Not compared, since one has no scored attempt", unknown));
}

// Each task links to the two programs, and says how the `described` columns did.
function taskList(some, described) {
  if (!some.length) return note("No task.");
  const { a, b } = comparedColumns(view);
  const list = element("ul", "tasks");
  const item = (task) => element("li", "",
    link({ section: "compare", a: a.name, b: b.name, among: view.among, pair: task.id }, task.id),
    described.map((column) => {
      const cell = task.cells[column.place];
      return element("span", "", chip(cellState(cell), cell.length ? cellSign(cell) : "–"), " ", element("strong", "", column.name), ` ${cellInWords(cell)}`);
    }));
  const extend = () => {
    list.append(...some.slice(list.children.length, list.children.length + TASKS_IN_A_LIST).map(item));
    more.hidden = list.children.length === some.length;
  };
  const more = button("", "Show more", extend);
  extend();
  return element("div", "", list, more);
}
