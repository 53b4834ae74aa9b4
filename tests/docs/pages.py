"""Reads the code blocks of the manual's pages. CONTRIBUTING.md says how to write one."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@dataclass
class Block:
    """One code block, with what its info string and the comment above it say."""

    # Such as `running.md:12`, for messages.
    place: str
    language: str
    text: str
    # The file that the block is written to.
    title: str | None = None
    # Why the block is not run.
    not_run: str | None = None
    # The exit status of its last command.
    exits: int = 0


@dataclass
class Command:
    """One command of an `sh` or a `console` block."""

    text: str
    exits: int = 0
    # The output that is pasted below it.
    shown: list[str] = field(default_factory=list)


def blocks_of(page: Path) -> list[Block]:
    """The page's code blocks, in order. An indented one has the language ""."""
    blocks = []
    above = ""
    for token in MarkdownIt().parse(page.read_text()):
        if token.type in ("fence", "code_block"):
            blocks.append(_block(f"{page.name}:{token.map[0] + 1}", token, above))
        above = token.content if token.type == "html_block" else ""
    return blocks


def _block(place, token, above):
    block = Block(place, token.info.partition(" ")[0], token.content)
    if title := re.search(r'title="([^"]+)"', token.info):
        block.title = title[1]
    if reason := re.search(r"<!-- not run: (\S.*?) -->", above):
        block.not_run = reason[1]
    if status := re.search(r"<!-- exits (\d+) -->", above):
        block.exits = int(status[1])
    return block


def commands_of(block: Block) -> list[Command]:
    """The block's commands. In a `console` block, each follows a `$ `."""
    commands = []
    is_console = block.language == "console"
    lines = iter(block.text.splitlines())
    for line in lines:
        if is_console and not line.startswith("$ "):
            assert commands, f"{block.place}: a console block starts with `$ `"
            commands[-1].shown.append(line)
        elif line.strip() and not line.startswith("#"):
            text = _whole_command(line.removeprefix("$ "), lines, block.place)
            status = re.search(r"#\s*exits (\d+)", text)
            commands.append(Command(text, int(status[1]) if status else 0))
    if block.exits:
        commands[-1].exits = block.exits
    return commands


def _whole_command(text, lines, place):
    """Add lines to `text` until bash takes it for a whole command."""
    while True:
        parsed = subprocess.run(["bash", "-n"], input=text, text=True, capture_output=True)
        # Of a here-document with no end, bash only warns.
        if not parsed.stderr and not text.endswith("\\"):
            return text
        line = next(lines, None)
        assert line is not None, f"{place}: this is no whole command: {text}\n{parsed.stderr}"
        text += "\n" + line
