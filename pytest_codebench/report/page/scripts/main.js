// Join the controls to the address, and draw the view that the address names.

// Each control's id is its key in the address.
const CONTROLS = Object.fromEntries([...GRID_KEYS, ...COMPARE_KEYS].map((key) => [key, byId(key)]));
// Whether the last change was to the search. A whole word then takes one step of Back.
let isTyping = false;

function draw() {
  const { checked, unknown } = checkedView(parseAddress(location.hash));
  view = checked;
  isTyping = false;
  for (const [key, control] of Object.entries(CONTROLS)) {
    // To set a text field moves its caret.
    if (control.value !== (view[key] ?? "")) control.value = view[key] ?? "";
  }
  drawComparison();
  drawGrid();
  drawDialog();

  const notice = byId("stale");
  notice.hidden = !unknown.length;
  notice.textContent = unknown.length ? `The address names what this report does not have: ${unknown.join(", ")}.` : "";
  if (dialog.open) byId("detail").before(notice);
  else document.body.append(notice);
}

const scrollToSection = () => byId(view.section)?.scrollIntoView();

// The browser brings back the scroll position of a view that was shown before. For an address that
// was typed or followed, go to its section.
function arrive() {
  draw();
  if (history.state?.wasShown) return;
  history.replaceState({ wasShown: true }, "");
  scrollToSection();
}

for (const key of GRID_KEYS) {
  CONTROLS[key].oninput = ({ target }) => {
    go({ section: "attempts", rows: "", [key]: target.value }, { replace: isTyping && key === "search" });
    isTyping = key === "search";
  };
}
CONTROLS.search.onblur = () => { isTyping = false; };
for (const key of COMPARE_KEYS) {
  CONTROLS[key].oninput = () =>
    go({ section: "compare", ...Object.fromEntries(COMPARE_KEYS.map((each) => [each, CONTROLS[each].value])) });
}

// A link within the page changes only the keys that it names, so the filters stay.
document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#']");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const changes = parseAddress(target.hash);
  go(changes.a ? { among: "", ...changes } : changes);
  if (dialog.open) return;
  scrollToSection();
  byId(view.section).focus({ preventScroll: true });
});

byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};

fillFilters();
fillComparison();
addEventListener("popstate", arrive);
arrive();
