"""What the steps hand on to one another, as plain JSON."""

import base64
from typing import Any, TypedDict

from playout.store.layout import figure_path


class Totals(TypedDict):
    table: str
    rows: list[int]  # how many each point has
    fits: list[dict[str, Any]]
    digests: list[str]
    focus: dict[str, Any]  # the tallies of that point
    agreement: dict[str, Any]
    exact_error: float  # the largest that the game declares


class Section(TypedDict):
    finding: str
    rules: str
    credit: str
    figures: list[dict[str, Any]]  # name, caption, alt, and files by format in base 64
    details: list[Any]  # paragraphs and tables
    precision: str
    claims: list[dict[str, Any]]


class Report(TypedDict):
    html: str
    findings: list[str]
    contradictions: list[str]


def figure_files(experiment: str, section: Section) -> dict[str, bytes]:
    return {
        figure_path(experiment, f"{figure['name']}.{suffix}"): base64.b64decode(data)
        for figure in section["figures"]
        for suffix, data in figure["files"].items()
    }
