"use strict";
// Make the page's elements. Text from the report reaches the page only through `element`, which
// never parses markup.

const byId = (id) => document.getElementById(id);

// A child is a node, a string or a list of them. One that is empty, false or null is left out.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const heading = (text) => element("h3", "", text);
const note = (...children) => element("p", "note", children);
const verbatim = (text) => text && element("pre", "", text);

// A text that may be long, in a box of limited height that the keyboard can scroll.
function scrolling(text) {
  const box = element("pre", "limited", text);
  box.tabIndex = 0;
  return box;
}

// A part that opens on a click. It is null if it would be empty.
function folded(title, ...children) {
  if (!children.flat(Infinity).some(Boolean)) return null;
  return element("details", "", element("summary", "", title), children);
}

function button(className, text, onclick) {
  const node = element("button", className, text);
  node.type = "button";
  node.onclick = onclick;
  return node;
}

// Add an option for each [value, text], under a title if one is given.
function addOptions(select, pairs, title) {
  if (!pairs.length) return;
  const parent = title ? select.appendChild(element("optgroup")) : select;
  if (title) parent.label = title;
  for (const [value, text] of pairs) parent.append(new Option(text, value));
}

const counted = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${counted(count)} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (values) => [...new Set(values)].sort(new Intl.Collator("en", { numeric: true }).compare);
