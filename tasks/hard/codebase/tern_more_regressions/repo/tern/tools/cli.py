"""The command `tern`. It exits with 1 if the script is at fault, and with 2 if the usage is."""

import argparse
import sys
from pathlib import Path

from .. import (
    Code,
    LimitExceeded,
    LoadError,
    SourceError,
    compile_source,
    format_source,
    load,
    run,
    save,
)
from . import checks, coverage, graph, highlight, navigate, outline
from .disassemble import disassemble
from .lint import lint
from .minify import minify
from .quota import needs_of
from .reduce import is_miscompiled, reduce
from .rename import RenameError, rename
from .session import Session

Options = argparse.Namespace


def read_code(options: Options) -> Code:
    if options.path.suffix == ".ternc":
        return load(options.source)
    return compile_source(options.source, optimise=not options.plain)


def run_script(options: Options) -> int:
    """Run a script or a saved program."""
    outcome = run(read_code(options), options.steps)
    for line in outcome.output:
        print(line)
    if outcome.error is None:
        return 0
    print(f"{options.path}:{outcome.line}: {outcome.error}", file=sys.stderr)
    return 1


def build(options: Options) -> int:
    """Save the compiled script beside it, as a .ternc file."""
    options.path.with_suffix(".ternc").write_text(save(read_code(options)), encoding="utf-8")
    return 0


def show_code(options: Options) -> int:
    """List the bytecode."""
    code = read_code(options)
    print(graph.to_dot(code) if options.dot else disassemble(code))
    return 0


def reformat(options: Options) -> int:
    """Lay the script out, in place."""
    formatted = format_source(options.source)
    if options.check:
        return int(formatted != options.source)
    options.path.write_text(formatted, encoding="utf-8")
    return 0


def show_findings(options: Options) -> int:
    """Warn of likely mistakes."""
    findings = lint(options.source)
    for line, rule, message in findings:
        print(f"{options.path}:{line}: {message} [{rule}]")
    return int(bool(findings))


def rename_variable(options: Options) -> int:
    """Rename the variable at a line and column, in place."""
    try:
        offset = navigate.offset_of(options.source, navigate.Place(options.line, options.column))
    except ValueError as error:
        raise RenameError(error) from None
    options.path.write_text(rename(options.source, offset, options.name), encoding="utf-8")
    return 0


def run_checks(options: Options) -> int:
    """Run the script's tests."""
    results = checks.run_tests(options.source, options.steps)
    print(checks.summary(results))
    return int(any(result.problem for result in results))


def document(options: Options) -> int:
    """Describe the script's functions, in Markdown."""
    print(outline.to_markdown(options.source), end="")
    return 0


def colour(options: Options) -> int:
    """Print the script in colour."""
    paint = highlight.to_html if options.html else highlight.to_terminal
    print(paint(options.source), end="")
    return 0


def show_coverage(options: Options) -> int:
    """Count how often each block is entered."""
    print(coverage.annotate(options.source, coverage.measure(options.source, options.steps)))
    return 0


def show_needs(options: Options) -> int:
    """Find the smallest limits under which the script runs."""
    steps, depth = needs_of(read_code(options), options.steps)
    print(f"{steps} steps, depth {depth}")
    return 0


def squeeze(options: Options) -> int:
    """Print the script as briefly as possible."""
    print(minify(options.source, options.keep_lines))
    return 0


def cut_down(options: Options) -> int:
    """Cut down a script that the optimiser gets wrong."""
    if not is_miscompiled(options.source):
        print("The script behaves alike with and without optimisation.")
        return 0
    print(reduce(options.source), end="")
    return 1


def converse() -> int:
    session = Session()
    while True:
        try:
            line = input(session.prompt)
        except EOFError:
            return 0
        for shown in session.feed(line):
            print(shown)


COMMANDS = {
    "run": run_script,
    "build": build,
    "code": show_code,
    "format": reformat,
    "lint": show_findings,
    "rename": rename_variable,
    "test": run_checks,
    "doc": document,
    "show": colour,
    "cover": show_coverage,
    "needs": show_needs,
    "minify": squeeze,
    "reduce": cut_down,
}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tern", description="With no command, start a session.")
    group = parser.add_subparsers(dest="command")
    parsers = {name: group.add_parser(name, help=do.__doc__) for name, do in COMMANDS.items()}
    for command in parsers.values():
        command.add_argument("path", type=Path)
    for name in "run", "build", "code", "needs":
        parsers[name].add_argument("--plain", action="store_true", help="do not optimise")
    for name in "run", "test", "cover", "needs":
        parsers[name].add_argument("--steps", type=int, default=1_000_000, help="the quota")
    parsers["code"].add_argument("--dot", action="store_true", help="draw the main function")
    parsers["format"].add_argument("--check", action="store_true", help="change nothing")
    parsers["minify"].add_argument("--keep-lines", action="store_true", help="for errors")
    parsers["show"].add_argument("--html", action="store_true", help="for a web page")
    parsers["rename"].add_argument("line", type=int)
    parsers["rename"].add_argument("column", type=int)
    parsers["rename"].add_argument("name")
    return parser


def main(arguments: list[str] | None = None) -> int:
    options = make_parser().parse_args(arguments)
    if options.command is None:
        return converse()
    try:
        options.source = options.path.read_text(encoding="utf-8")
        return COMMANDS[options.command](options)
    except SourceError as error:
        problem = navigate.explain(options.source, error, str(options.path))
    except LimitExceeded as error:
        problem = f"{options.path}: exceeded the limit on {error}"
    except (LoadError, RenameError, OSError, UnicodeError) as error:
        problem = f"{options.path}: {error}"
    print(problem, file=sys.stderr)
    return 1
