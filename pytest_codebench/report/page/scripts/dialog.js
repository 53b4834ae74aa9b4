// The dialog, which holds an attempt or a pair of programs while the address names one.

const dialog = byId("attempt");

function drawDialog() {
  if (!view.task && !view.pair) {
    dialog.close();
    return;
  }
  // An attempt that was opened from a pair lies on top of it.
  const { title, content } = view.task ? attemptView() : pairView();
  const focused = document.activeElement.dataset.key;
  byId("title").textContent = title;
  byId("detail").replaceChildren(element("div", "", content));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelectorAll(".code").forEach(scrollToMark);
  const sameButton = [...dialog.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused);
  (sameButton ?? byId("close")).focus();
  dialog.querySelector("[aria-pressed='true']")?.scrollIntoView({ block: "nearest" });
}

function leaveDialog() {
  if (view.task) go(without(ATTEMPT_KEYS));
  else if (view.pair) go(without(PAIR_KEYS));
}

byId("close").onclick = leaveDialog;
// Left to the browser, Escape closes the dialog at once and tells the page only later, so the address
// would lag behind the screen.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !dialog.open) return;
  event.preventDefault();
  leaveDialog();
});
// The browser has other ways to close it, such as a phone's back gesture.
dialog.onclose = () => {
  if (!dialog.open) leaveDialog();
};
dialog.onmousedown = ({ target, clientX }) => {
  const { left, right } = dialog.getBoundingClientRect();
  if (target === dialog && (clientX < left || clientX > right)) leaveDialog();
};
