"""Which release of a library is installed."""

import hashlib
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def release(module: str) -> str:
    """Its version, and a hash of its files, since one version may be installed twice."""
    if module == "python":
        return f"{sys.version_info.major}.{sys.version_info.minor}"
    if module == "numpy":  # every game has it, and need not wait for the search below
        return str(sys.modules[module].__version__)
    from importlib.metadata import distribution

    releases = [distribution(name) for name in sorted(set(_distributions().get(module, [])))]
    records = [line for each in releases for line in (each.read_text("RECORD") or "").splitlines()]
    hashed = (line for line in records if "sha256=" in line and ".dist-info/" not in line)
    files = "".join(sorted(line for line in hashed if line.startswith(module))).encode()
    if not files and (spec := find_spec(module)) and spec.has_location and spec.origin:
        files = Path(spec.origin).read_bytes()
    versions = " ".join(each.version for each in releases) or "unknown"
    return f"{versions} ({hashlib.sha256(files).hexdigest():.8})" if releases or files else "absent"


@cache
def _distributions() -> dict[str, list[str]]:
    from importlib.metadata import packages_distributions

    return dict(packages_distributions())
