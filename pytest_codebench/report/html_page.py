"""The HTML report: one file that needs no network.

The charts and tables are rendered here, from `page/page.html`. The attempts may be very many, so
they travel as JSON, in the form that `page_data` gives them, and the scripts in `page/scripts/`
draw them.

What a model wrote must stay text. The template escapes it, the scripts never parse it as markup,
and the page's content security policy lets nothing run or load but our own script and style.
"""

import base64
import hashlib
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from pytest_codebench.json_text import encode
from pytest_codebench.records import Report
from pytest_codebench.report import caveats, charts, conclusions, details, figures, headline
from pytest_codebench.report import view as views
from pytest_codebench.report.page_data import PageData
from pytest_codebench.report.redaction import is_withheld
from pytest_codebench.report.view import USUAL, View
from pytest_codebench.stats import grouping
from pytest_codebench.text import printable

# Joined in this order into one script. Each may use those before it as it loads.
_SCRIPTS = (
    "elements data address labels code spec verdict background attempt "
    "filters grid compare pair dialog main"
).split()


def chunks(report: Report, view: View = USUAL) -> Iterator[bytes]:
    """The page, piece by piece, so that only one task's attempts are encoded at a time."""
    style = _asset("style.css")
    script = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS)
    results = headline.with_usable_stats(partial(_results, view=view), report)
    data = PageData(report, results["models"])

    parts = _template().generate(
        results,
        report=report,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
        blocks=map(_embedded_json, data.blocks()),
        # The template calls this after it has read the blocks.
        index=lambda: _embedded_json(data.index()),
    )
    return (part.encode() for part in parts)


def _asset(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")


def _template() -> jinja2.Template:
    """The page's template, which escapes every value and spells out its control characters."""
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # `Markup`, a subclass of str, is ours and must stay as it is.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(percent=figures.percent, plural=figures.plural)
    return environment.from_string(_asset("page.html"))


def _results(report: Report, view: View) -> dict[str, Any]:
    """The template's variables that are made from the report's statistics."""
    scopes = headline.scopes(report)
    models = headline.ranked(report, report.stats)
    baselines = [model for model in models if grouping.is_baseline(report, model)]
    return {
        "models": models,
        "baselines": baselines,
        "model_count": len(models) - len(baselines),
        "authors": _authors(report, models, baselines),
        "finding": conclusions.sentences(report),
        "is_withheld": any(map(is_withheld, report.tasks.values())),
        "caveats": caveats.sentences(report),
        "scopes": [charts.scope(report, where, scope) for where, scope in scopes.items()],
        "tables": headline.whole_run_tables(report),
        "details": ([] if view.metrics else details.tables(report)) + details.provenance(report),
        "has_chosen_metrics": bool(view.metrics),
        "own_tables": views.own_tables(report, view),
    }


def _authors(report: Report, models: list[str], baselines: list[str]) -> str:
    """Whose attempts the report holds, as `2 models, 1 variant and the suite's own solutions`."""
    rivals = len(grouping.rivals(report, models))
    variants = len(models) - len(baselines) - rivals
    parts = []
    if rivals or not baselines:
        parts.append(figures.plural(rivals, "model"))
    if variants:
        parts.append(figures.plural(variants, "variant"))
    if baselines:
        parts.append("the suite's own solutions")
    return figures.joined(parts)


def _digest(text: str) -> str:
    """How a content security policy names an inline script or style."""
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def _embedded_json(value: object) -> Markup:
    """JSON for a script element. With no `<` left in it, nothing can close the element."""
    return Markup(encode(value).replace(b"<", b"\\u003c").decode())
