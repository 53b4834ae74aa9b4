// The task-by-model grid. It draws a page of rows at a time, whatever the size of the run.

const CELLS_IN_A_PAGE = 3000;
const ROWS_IN_A_PAGE = Math.max(20, Math.min(200, Math.floor(CELLS_IN_A_PAGE / columns.length)));
// With more columns than this, their names stand upright.
const MOST_WIDE_COLUMNS = 6;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const grid = byId("grid");
const showsSolvers = models.length > 1;
// The filters for which the grid was last drawn, with the columns and the tasks that they gave.
let drawnGrid = null;

// The rows stay while the filters do, so that to close an attempt gives its cell the focus back.
function drawGrid() {
  const filters = JSON.stringify(GRID_KEYS.map((key) => view[key]));
  if (drawnGrid?.filters !== filters) {
    const shown = view.model ? [columnNamed.get(view.model)] : columns;
    drawnGrid = { filters, shown, matching: sortedTasks(matchingTasks(view), view.sort) };
    grid.classList.toggle("many", shown.length > MOST_WIDE_COLUMNS);
    grid.tHead.replaceChildren(gridHeader(shown));
    grid.tBodies[0].replaceChildren();
    byId("uncounted").replaceChildren(element("span", "", uncountedMatches()));
  }

  const { shown, matching } = drawnGrid;
  const body = grid.tBodies[0];
  const rows = Math.min(matching.length, Math.max(ROWS_IN_A_PAGE, Number(view.rows ?? 0)));
  while (body.rows.length > rows) body.lastChild.remove();
  for (const task of matching.slice(body.rows.length, rows)) body.append(gridRow(task, shown));
  if (!grid.querySelector("[tabindex='0']")) grid.querySelector("button")?.setAttribute("tabindex", 0);
  byId("count").textContent = rows ? `Showing ${counted(rows)} of ${plural(matching.length, "task")}.` : "No task matches.";
  byId("further").hidden = rows === matching.length;
}

function gridHeader(shown) {
  const header = (className, text) => Object.assign(element("th", className, element("span", "", text)), { scope: "col" });
  return element("tr", "",
    header("", "task"),
    showsSolvers && header("solvers", "solved by"),
    shown.map((column) => header(column.isBaseline ? "baseline" : "", column.name)));
}

function gridRow(task, shown) {
  const name = element("th", "", task.id, element("small", "", task.labels[0]));
  name.scope = "row";
  const { solved, scored } = solvers(task);
  return element("tr", "",
    name,
    showsSolvers && element("td", "solvers", scored ? `${solved} of ${scored}` : "–"),
    shown.map((column) => element("td", "", cellButton(task, column))));
}

function cellButton(task, column) {
  const cell = task.cells[column.place];
  if (!cell.length) return null;
  const open = () => go({ section: "attempts", task: task.id, of: column.name, sample: sampleToOpen(task, column, view) });
  const made = button(`chip ${cellState(cell)}`, cellSign(cell), open);
  made.title = made.ariaLabel = `${task.id}, ${column.name}: ${cellInWords(cell)}`;
  made.tabIndex = -1;
  const counts = countedColumns(view).includes(column);
  if (filtersAttempts(view) && !(counts && hasMatch(cell, view))) made.classList.add("unmatched");
  return made;
}

// Say where the filters would have found attempts among the suite's own solutions.
function uncountedMatches() {
  if (view.model || !models.length || !filtersAttempts(view) || TASK_FILTERS.has(view.show)) return null;
  return baselines.map(({ name }) => {
    const count = matchingTasks({ ...view, model: name }).length;
    const show = () => {
      go({ model: name, rows: "" });
      CONTROLS.model.focus();
    };
    return count > 0 && [` ${name} is not a model, so it is not counted. `, button("", `Show its ${plural(count, "matching task")}`, show)];
  });
}

function showMoreRows() {
  go({ section: "attempts", rows: grid.tBodies[0].rows.length + ROWS_IN_A_PAGE }, { replace: true });
}

// The grid is one stop for Tab, and the arrow keys move inside it.
grid.addEventListener("focusin", ({ target }) => {
  grid.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  target.tabIndex = 0;
});
grid.addEventListener("keydown", (event) => {
  // Alt with an arrow is the browser's Back or Forward.
  if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down, right] = ARROWS[event.key];
  let cell = event.target.closest("td");
  if (down > 0 && !cell.parentNode.nextSibling && !byId("further").hidden) showMoreRows();
  do cell = grid.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + right];
  while (cell && !cell.querySelector("button"));
  cell?.querySelector("button").focus();
});
byId("further").onclick = showMoreRows;
