"""Installed as a user would, in a clean environment. Needs uv: pytest -m install"""

import hashlib
import json
import subprocess
import sys

import pytest

from helpers import ROOT, digests, playout

pytestmark = pytest.mark.install


def call(*command):
    subprocess.run([str(each) for each in command], check=True)


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: hashlib.sha256(file.read_bytes()).digest() for file in files}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_playout_makes_the_default_report(tmp_path, source):
    if source == "wheel":
        call("uv", "build", "--quiet", "--out-dir", tmp_path / "dist", ROOT)
        [requirement] = (tmp_path / "dist").glob("*.whl")
    else:
        requirement = f"git+{ROOT.as_uri()}"
    environment, empty = tmp_path / "an environment", tmp_path / "empty"
    call("uv", "venv", "--quiet", "--python", sys.executable, environment)
    call("uv", "pip", "install", "-q", "--compile-bytecode", "-p", environment, requirement)
    [package] = environment.glob("lib/*/site-packages/playout")
    call("chmod", "-R", "a-w", package)
    before = contents(package)  # since root may write even so

    empty.mkdir()
    options = {"cwd": empty, "command": [environment / "bin/playout"]}
    try:
        assert "Report: " in playout("run", **options)
        assert "match every digest" in playout("audit", ROOT / "results/pinned.json", **options)
        playout("init", "mine", **options)
        playout("run", "mine/config.yaml", "--results", "mine/results", **options)
        assert contents(package) == before
    finally:
        call("chmod", "-R", "u+w", package)
    pinned = json.loads((ROOT / "results/pinned.json").read_text())["experiments"]
    assert digests(empty / "results") == {name: each["digest"] for name, each in pinned.items()}
    assert len(list(empty.glob("results/figures/*/*.pdf"))) == 16
