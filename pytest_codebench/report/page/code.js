"use strict";
// Text from the report reaches the page only through `element`, which never parses markup.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

// Programs are highlighted here, as they are opened: doing it for 25,000 when the report is
// written would take minutes. Each string pattern accepts a missing end, so none backtracks.
const KEYWORDS = `False None True and as assert async await break class continue def del elif else
  except finally for from global if import in is lambda nonlocal not or pass raise return try while
  with yield`.split(/\s+/);
const PYTHON = new RegExp([
  /(?<comment>#.*)/,
  /(?<string>(?<q>"""|''')(?:\\[^]?|[^\\])*?(?:\k<q>|$)|"(?:\\[^]|[^"\\\n])*"?|'(?:\\[^]|[^'\\\n])*'?)/,
  /(?<defined>(?<=\b(?:def|class) )\w+)/,
  new RegExp(`(?<keyword>\\b(?:${KEYWORDS.join("|")})\\b)`),
  /(?<number>\b\d[\w.]*)/,
].map((pattern) => pattern.source).join("|"), "g");
const PATCH = /(?<comment>^(?:@@|diff |index |--- |\+\+\+ ).*)|(?<added>^\+.*)|(?<removed>^-.*)/gm;

function* tokens(text, language) {
  let end = 0;
  for (const match of text.matchAll(language)) {
    yield [text.slice(end, match.index), ""];
    yield [match[0], Object.keys(match.groups).find((kind) => match.groups[kind])];
    end = match.index + match[0].length;
  }
  yield [text.slice(end), ""];
}

// Each mark, {line, text, severity}, stands under its line; those with no line come last.
function listing(text, language, marks = []) {
  const lines = [element("span", "line")];
  for (const [token, kind] of tokens(text.trimEnd(), language)) {
    token.split("\n").forEach((part, index) => {
      if (index) lines.push(element("span", "line"));
      if (part) lines.at(-1).append(kind ? element("span", kind, part) : part);
    });
  }
  const block = element("pre", "code", lines);
  for (const mark of marks) {
    const note = element("span", `finding ${mark.severity}`, mark.text);
    if (lines[mark.line - 1]) lines[mark.line - 1].after(note);
    else block.append(note);
  }
  return block;
}

// A spec or a chat message: its words as they were written, its fenced code highlighted.
function prose(text = "") {
  return text.split(/^```.*\n?/m).map((part, index) =>
    part.trim() && (index % 2 ? listing(part, PYTHON) : element("p", "prose", part.trim())));
}
