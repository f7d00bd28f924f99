"""The report as one HTML file that needs nothing else."""

import base64
import json
import re
import shlex
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateSyntaxError
from markupsafe import Markup, escape

from playout.bundle import bundled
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
    """A config that reads back as it was: names bare, and other text in quotes."""
    if isinstance(value, dict):
        lines = (
            f"\n{indent}{_as_yaml(key)}: {_as_yaml(value[key], indent + '  ')}" for key in value
        )
        return "".join(lines).replace(": \n", ":\n")
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if isinstance(value, str) and not re.fullmatch(r"(?!(true|false|null)$)[a-z_]+", value):
        return json.dumps(value, ensure_ascii=False)
    return (
        words.spell(value).replace("inf", ".inf")
        if isinstance(value, float)
        else words.spell(value)
    )
