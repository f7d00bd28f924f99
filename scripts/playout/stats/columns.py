"""The names of a table's columns."""

COLUMNS = ("quantity", "at", "estimate", "std_error", "low", "high", "exact", "trials")
"""Those that follow the parameters'."""


def column_of(parameter: str) -> str:
    return f"param_{parameter}" if parameter in COLUMNS else parameter
