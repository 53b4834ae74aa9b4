// Show a program or a patch, highlighted, with marks under its lines.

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

// One element for each line of the text.
function highlighted(text, language) {
  const lines = [element("span", "line")];
  for (const [token, kind] of tokens(text.trimEnd(), language)) {
    token.split("\n").forEach((part, index) => {
      if (index) lines.push(element("span", "line"));
      if (part) lines.at(-1).append(kind ? element("span", kind, part) : part);
    });
  }
  return lines;
}

// For each line of a patch, its {file, line} in the patched code, or null if it is not there.
function placesInPatch(lines) {
  let file = null;
  let next = null;
  return lines.map((text, index) => {
    const hunk = text.match(/^@@ -\d+(?:,\d+)? \+(\d+)/);
    const namesFile = text.startsWith("+++ ") && lines[index - 1]?.startsWith("--- ");
    if (namesFile) file = text.slice(4).split("\t")[0].replace(/^"(.*)"$/, "$1").replace(/^b\//, "");
    if (hunk) next = Number(hunk[1]);
    else if (namesFile || text.startsWith("diff ")) next = null;
    else if (next !== null && /^(?:[ +]|$)/.test(text)) return { file, line: next++ };
    return null;
  });
}

// A mark is {file, line, text, className}, and stands under its line. One that has no line in the
// listing comes last. A patch's lines are numbered as in the patched file.
function listing(text, isPatch, marks) {
  const lines = highlighted(text, isPatch ? PATCH : PYTHON);
  const places = isPatch
    ? placesInPatch(lines.map((line) => line.textContent))
    : lines.map((_, index) => ({ line: index + 1 }));
  const keyOf = ({ file, line }) => (isPatch ? `${file}:${line}` : line);
  const lineAt = new Map();
  places.forEach((place, index) => {
    if (!place) return;
    lines[index].dataset.number = place.line;
    lineAt.set(keyOf(place), lines[index]);
  });

  const block = element("pre", "code", lines);
  block.tabIndex = 0;
  // Each goes straight under its line, so the last is put in first.
  for (const mark of marks.toReversed()) {
    const line = lineAt.get(keyOf(mark));
    line?.classList.add(mark.className === "fault" ? "at-fault" : "marked");
    line?.after(element("span", mark.className, mark.text));
  }
  for (const mark of marks.filter((each) => !lineAt.has(keyOf(each)))) {
    const place = mark.line ? `${placeInWords(mark)}: ` : "";
    block.append(element("span", mark.className, place + mark.text));
  }
  return block;
}

// A long listing scrolls in its box. Bring its line at fault near the top, or else its first finding.
function scrollToMark(block) {
  const mark = block.querySelector(".fault") ?? block.querySelector(".finding.high") ?? block.querySelector(".finding:not(.excused)");
  if (mark) block.scrollTop = mark.offsetTop - block.clientHeight / 3;
}

const placeInWords = ({ file, line }) => (file ? `${file}, line ${line}` : `line ${line}`);
