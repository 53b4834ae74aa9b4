// Show a task's spec, from the tree that `spec_tree.py` makes, and the messages of a conversation.

function specPanel({ spec, info }) {
  if (!spec) return null;
  return element("div", "spec",
    heading("Spec"),
    element("div", "rendered", spec.map(specNode)),
    // Markdown takes the stars out of `a*b*c`, and the model read them.
    folded("The spec as it was written", verbatim(info.spec)));
}

function specNode(node) {
  if (typeof node === "string") return node;
  const { tag, children = [], language, href, start } = node;
  if (tag === "pre") return snippet(children.join(""), language);
  const made = element(tag, "", children.map(specNode));
  if (href) Object.assign(made, { href, target: "_blank", rel: "noopener noreferrer" });
  if (start !== undefined) made.start = start;
  return tag === "table" ? element("div", "scroll", made) : made;
}

// A fenced block. Only Python is highlighted.
function snippet(text, language = "") {
  if (!/^py/i.test(language)) return element("pre", "", text.trimEnd());
  return element("pre", "snippet", highlighted(text, PYTHON));
}

// A message: its words as they were written, and its fenced blocks set apart.
function prose(text = "") {
  const parts = text.split(/^```(.*)\n?/m);
  const blocks = [];
  // The parts are words, an opening fence's language, code, and the rest of a closing fence's line.
  for (let index = 0; index < parts.length; index += 4) {
    const [words, language, code] = parts.slice(index, index + 3);
    if (words.trim()) blocks.push(element("p", "prose", words.trim()));
    if (code?.trim()) blocks.push(snippet(code, language));
  }
  return blocks;
}
