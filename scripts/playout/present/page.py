"""The report as one HTML file that needs nothing else."""

import base64
import re
import shlex
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateSyntaxError
from markupsafe import Markup, escape

from playout.bundle import bundled
from playout.engine.arguments import as_typed
from playout.errors import PlayoutError
from playout.exhibits import words
from playout.present.article import Article
from playout.stats import agreement, verdicts
from playout.store.layout import table_path


def write_page(article: Article) -> str:
    return fill("report.html", **vars(article), config=_as_yaml(article.study.as_config()))


def fill(template: str, **context: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(bundled("report")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": _prose, "shell": shlex.quote, "table_path": table_path}
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.globals |= {"words": words, "check": agreement, "verdicts": verdicts}
    try:
        return environment.get_template(template).render(context)
    except TemplateSyntaxError as error:
        raise PlayoutError(f"{error.filename} line {error.lineno}: {error.message}") from error


def _prose(text: str) -> Markup:
    """Text as it is, but for `names` in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _as_yaml(value: Any, indent: str = "") -> str:
    if not isinstance(value, dict):
        return as_typed(value)
    lines = (f"\n{indent}{as_typed(key)}: {_as_yaml(value[key], indent + '  ')}" for key in value)
    return "".join(lines).replace(": \n", ":\n")
