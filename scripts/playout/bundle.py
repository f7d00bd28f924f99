"""The files that come with the package but are not Python."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def bundled(name: str) -> Path:
    """Find a file of the checkout, such as `Snakefile`, there or in an installed wheel."""
    in_wheel = PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else PACKAGE.parents[1]) / name
