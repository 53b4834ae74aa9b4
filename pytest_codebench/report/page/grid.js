
// The task-by-model grid. It draws a page of rows at a time, whatever the size of the run.

const { models, tasks } = JSON.parse(byId("index").textContent);
const PAGE = Math.max(20, Math.min(200, Math.floor(3000 / models.length)));
const solved = (cell) => /[cp]/.test(cell);
const FILTERS = {
  all: () => true,
  failed: (cells) => cells.some((cell) => cell.includes("f")),
  unsolved: (cells) => !cells.some(solved),
  disputed: (cells) => cells.some(solved) && cells.some((cell) => cell.includes("f") && !solved(cell)),
  hollow: (cells) => cells.some((cell) => cell.includes("p")),
  unscored: (cells) => cells.some((cell) => cell.includes("u")),
};
const grid = byId("grid");
let columns = [];
let matching = [];

function filter() {
  const [search, label, model, show] = ["search", "label", "model", "show"].map((id) => byId(id).value);
  columns = model ? [Number(model)] : [...models.keys()];
  matching = tasks.filter((task) =>
    task.id.toLowerCase().includes(search.trim().toLowerCase()) &&
    (!label || task.labels.includes(label)) &&
    FILTERS[show](columns.map((column) => task.cells[column])));
  const names = ["task", ...columns.map((column) => element("span", "", models[column]))];
  grid.classList.toggle("many", columns.length > 6);
  grid.tHead.replaceChildren(element("tr", "", names.map((name) => element("th", "", name))));
  grid.tBodies[0].replaceChildren();
  extend();
  grid.querySelector("button")?.setAttribute("tabindex", 0);
}

function extend() {
  const body = grid.tBodies[0];
  for (const task of matching.slice(body.rows.length, body.rows.length + PAGE)) {
    const name = element("th", "", task.id, element("small", "", task.labels[0]));
    name.scope = "row";
    body.append(element("tr", "", name, columns.map((column) => element("td", "", cellButton(task, column)))));
  }
  byId("count").textContent = `Showing ${body.rows.length} of ${matching.length} tasks.`;
  byId("further").hidden = body.rows.length === matching.length;
}

function cellButton(task, column) {
  const cell = task.cells[column];
  if (!cell) return null;
  const scored = cell.replaceAll("u", "");
  const passed = scored.replaceAll("f", "").length;
  const state = !scored ? "u" : !passed ? "f" : passed < scored.length ? "m" : cell.includes("p") ? "p" : "c";
  const several = cell.length > 1 && scored;
  const flaws = [..."pu"].filter((flaw) => cell.includes(flaw)).map((flaw) => ` ${SIGNS[flaw]}`).join("");
  const button = element("button", `chip ${state}`, several ? `${passed}/${scored.length}${flaws}` : SIGNS[state]);
  const result = several ? `${passed} of ${scored.length} passed` : STATES[state];
  button.title = button.ariaLabel = `${task.id}, ${models[column]}: ${result}`;
  button.tabIndex = -1;
  button.onclick = () => openAttempts(task, column, models[column]);
  return button;
}

// The grid is one stop for Tab, and the arrow keys move inside it.
grid.addEventListener("focusin", ({ target }) => {
  grid.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  target.tabIndex = 0;
});
grid.addEventListener("keydown", (event) => {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  let cell = event.target.closest("td");
  if (step[0] > 0 && !cell.parentNode.nextSibling) extend();
  do cell = grid.rows[cell.parentNode.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
  while (cell && !cell.querySelector("button"));
  cell?.querySelector("button").focus();
});

byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};
byId("attempt").onmousedown = ({ target, clientX, currentTarget }) => {
  const { left, right } = currentTarget.getBoundingClientRect();
  if (target === currentTarget && (clientX < left || clientX > right)) currentTarget.close();
};
byId("further").onclick = extend;
document.querySelector(".filters").oninput = filter;
tasks.forEach((task, place) => { task.place = place; });
models.forEach((model, column) => byId("model").add(new Option(model, column)));
for (const label of [...new Set(tasks.flatMap((task) => task.labels))].sort()) byId("label").add(new Option(label, label));
filter();
