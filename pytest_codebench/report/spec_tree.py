"""Turn a task's spec from Markdown into a tree of plain data, which `page/scripts/spec.js` draws.

The page gets a tree and not HTML, so that no text of a report is ever parsed as markup there. A
node is a string, or an object with a `tag` and its `children`. Raw HTML stays text, an image
becomes its description, and only a link to the web remains a link.
"""

from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

Node = str | dict[str, Any]

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# A paragraph with a line shorter than this was broken by hand, as a contest's sample input is.
_SHORTEST_WRAPPED_LINE = 40
# The parser sets no limit on emphasis within emphasis, and each reader of the tree recurses.
_DEEPEST = 40


def parse(spec: str) -> list[Node]:
    """The spec's blocks. One that is nested too deeply is shown as it was written."""
    tokens = _PARSER.parse(spec)
    if _depth(tokens) > _DEEPEST:
        return [{"tag": "pre", "children": [spec]}]
    return _children(SyntaxTreeNode(tokens), keeps_breaks=False)


def _depth(tokens: list[Token]) -> int:
    return max((token.level + _depth(token.children or []) for token in tokens), default=0)


def _children(parent: SyntaxTreeNode, keeps_breaks: bool) -> list[Node]:
    return [node for child in parent.children for node in _nodes(child, keeps_breaks)]


def _nodes(node: SyntaxTreeNode, keeps_breaks: bool) -> list[Node]:
    """What stands in the tree for one node of the parser's."""
    match node.type:
        case "text" | "text_special":
            return [node.content]
        case "softbreak":
            return [{"tag": "br"} if keeps_breaks else " "]
        case "inline":
            *broken_lines, _ = node.content.split("\n")
            by_hand = any(len(line) < _SHORTEST_WRAPPED_LINE for line in broken_lines)
            return _children(node, keeps_breaks=by_hand)
        case "code_inline":
            return [{"tag": "code", "children": [node.content]}]
        case "fence" | "code_block":
            return [{"tag": "pre", "language": node.info.strip(), "children": [node.content]}]
        case "image":
            return [f"[image: {node.content or node.attrs['src']}]"]

    children = _children(node, keeps_breaks)
    if node.type == "link":
        address = str(node.attrs["href"])
        if not address.lower().startswith(("https://", "http://")):
            return children
        return [{"tag": "a", "href": address, "children": children}]
    if node.type == "heading":
        # The spec stands under a heading of the third level.
        return [{"tag": "h4", "children": children}]
    if node.hidden:
        # The paragraph round an item of a tight list.
        return children
    return [{"tag": node.tag, "start": node.attrs.get("start"), "children": children}]
