"""Honest folders from other settings are never blamed, and no forger earns a 0."""

import base64
import html
import json
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest

from helpers import (
    DICE,
    DICE_STUDY,
    PLAYOUT,
    edit_manifest,
    forge_file,
    manifest,
    playout,
    published,
    write,
)

pytestmark = pytest.mark.slow

SMOOTH = """
import numpy as np
def play(rng, trials):
    return {"x": np.exp(rng.random(trials))}
"""
WITH_A_HEAT_MAP = "seed: 1\ntrials: 999\nexperiments: {bridge: {steps: [17, 18]}}"


def audit(folder, status, **environment):
    games = [word for game in folder.glob("*.py") for word in ("--game", game.name)]
    return playout("audit", *games, cwd=folder, status=status, **environment)


def test_another_processor(tmp_path):
    units = " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", []))
    playout("run", cwd=write(tmp_path, config_yaml=WITH_A_HEAT_MAP), NPY_DISABLE_CPU_FEATURES=units)
    done = subprocess.run([*PLAYOUT, "audit"], cwd=tmp_path, capture_output=True)
    assert done.returncode in (0, 3), done


@pytest.mark.parametrize("has_store", [True, False])
def test_a_processor_that_rounds_a_games_reals_otherwise(tmp_path, has_store):
    def site(name, factor):
        patch = f"import numpy\nexp = numpy.exp\nnumpy.exp = lambda x: exp(x) * {factor}"
        return {"PYTHONPATH": str(write(tmp_path / name, sitecustomize_py=patch))}

    folder = write(tmp_path / "study", config_yaml=DICE_STUDY, dice_py=SMOOTH)
    playout("run", cwd=folder)
    if not has_store:
        shutil.rmtree(folder / "results/store")
    assert "the last bits of its reals" in audit(folder, 3, **site("near", 1 + 2**-52))
    audit(folder, 1, **site("far", 1 + 1e-6))


def test_other_options_of_python(tmp_path):
    game = DICE.replace(
        "    return", '    """Roll."""\n    __import__("warnings").warn("hm")\n    return'
    )
    playout("run", cwd=write(tmp_path, config_yaml=DICE_STUDY, dice_py=game))
    audit(tmp_path, 0, PYTHONOPTIMIZE="2", PYTHONWARNINGS="ignore")


def test_another_zlib(tmp_path):
    patch = """
    import zlib, PIL.Image
    compress, stream, save = zlib.compress, zlib.compressobj, PIL.Image.Image.save
    zlib.compress, zlib.compressobj = lambda data, *_: compress(data, 1), lambda *_: stream(1)
    PIL.Image.Image.save = lambda *given, **more: save(*given, **more | {"compress_level": 9})
    """
    folder = write(tmp_path / "study", config_yaml=WITH_A_HEAT_MAP)
    playout("run", cwd=folder, PYTHONPATH=str(write(tmp_path / "site", sitecustomize_py=patch)))
    playout("run", "--results", "usual", cwd=folder)
    theirs, usual = published(folder / "results"), published(folder / "usual")
    unlike = {path.rpartition(".")[2] for path in usual if theirs[path] != usual[path]}
    assert unlike >= {"png", "pdf", "svg", "html"}
    audit(folder, 0)


def test_through_git_with_windows_line_ends_and_javascript(tmp_path):
    config = DICE_STUDY.replace("seed: 1", "seed: 1234567890123456789")
    playout("run", cwd=(folder := write(tmp_path / "study", config_yaml=config, dice_py=DICE)))
    file = folder / "results/manifest.json"
    as_javascript = json.loads(file.read_text(), parse_int=lambda text: int(float(text)))
    file.write_text(json.dumps(as_javascript, indent=2))
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for command in "init", "add .", "commit -m all", "clone . ../clone":
        subprocess.run([*git, *command.split()], cwd=folder, check=True, capture_output=True)
    assert b"\r\n" in (tmp_path / "clone/results/tables/dice.csv").read_bytes()
    audit(tmp_path / "clone", 0)


def test_a_study_that_moved_away_from_its_data(tmp_path):
    game = f"SIDES = int(open({str(tmp_path / 'sides.txt')!r}).read())\n" + DICE.replace(
        "== 6", "== SIDES"
    )
    write(tmp_path, sides_txt="6")
    playout("run", cwd=write(tmp_path / "study", config_yaml=DICE_STUDY, dice_py=game))
    moved = shutil.copytree(tmp_path / "study", tmp_path / "far/away")
    audit(moved, 0)
    playout("replay", "dice", 1, "--game", "dice.py", cwd=moved)
    write(tmp_path, sides_txt="5")
    assert "sides.txt is not what made these results" in audit(moved, 2)


def test_a_library_that_differs_is_named(tmp_path):
    def site(version):
        folder = write(tmp_path / version / "site-packages", faces_py=f"SIX = {version}")
        about = write(folder / f"faces-{version}.dist-info")
        (about / "METADATA").write_text(f"Name: faces\nVersion: {version}")
        (about / "top_level.txt").write_text("faces")
        return {"PYTHONPATH": str(folder)}

    game = "import faces\n" + DICE.replace("== 6", "== faces.SIX")
    folder = write(tmp_path / "study", config_yaml=DICE_STUDY, dice_py=game)
    playout("run", cwd=folder, **site("6"))
    assert manifest(folder / "results")["experiments"]["dice"]["libraries"]["faces"][0] == "6"
    assert re.search(r"faces is 5 .* here and was 6", audit(folder, 1, **site("5")))


def test_the_command_in_the_report_works_as_pasted(tmp_path):
    write(tmp_path / "my games", dice_py=DICE)
    write(tmp_path, config_yaml=DICE_STUDY.replace("dice.py", "my games/dice.py"))
    playout("run", "--results", "out/first", cwd=tmp_path)
    page = (tmp_path / "out/first/report.html").read_text()
    _, *arguments = shlex.split(html.unescape(re.search("<pre>(.*)", page)[1]))
    assert playout(*arguments, cwd=tmp_path / "out/first").endswith("No difference found.\n")


FALSE_WARNING = b'<p class="warning">The mean is 99.</p>\n<nav>'


def claim_another_pillow(results):
    was = manifest(results)["versions"]["pillow"]
    forge_file(results, "report.html", f"pillow {was}".encode(), b"pillow 1.0")
    edit_manifest(results, lambda m: m["versions"].update(pillow="1.0"))


def claim_an_older_release(results):
    edit_manifest(results, lambda m: m.update(code="other"))


def forge_sentence(results):
    forge_file(results, "report.html", b"saw_six is true in", b"saw_six is false in")


def forge_number(results):
    forge_file(results, "report.html", b"Over 4,000", b"Over 4,001")


def forge_embedded_figure(results):
    svg = (results / "figures/dice/saw_six.svg").read_bytes()
    forged = svg.replace(b"#0072b2", b"#ff0000")
    forge_file(results, "report.html", base64.b64encode(svg), base64.b64encode(forged))


def forge_figure(results):
    forge_embedded_figure(results)
    svg = (results / "figures/dice/saw_six.svg").read_bytes()
    forge_file(results, "figures/dice/saw_six.svg", svg, svg.replace(b"#0072b2", b"#ff0000"))


def forge_cell(column):
    def forge(results):
        row = (results / "tables/dice.csv").read_bytes().splitlines()[1]
        cells = row.split(b",")
        cells[column] = b"0.51"
        forge_file(results, "tables/dice.csv", row, b",".join(cells))

    return forge


def put_a_sentence_among_the_versions(results):
    was, sentence = manifest(results)["versions"]["pillow"], "1. Sixes never show"
    forge_file(results, "report.html", f"pillow {was}".encode(), f"pillow {sentence}".encode())
    edit_manifest(results, lambda m: m["versions"].update(pillow=sentence))


@pytest.mark.parametrize(
    ("forgeries", "status", "message"),
    [
        ([claim_another_pillow], 0, "No difference found"),
        ([claim_another_pillow, forge_sentence], 1, "report.html line"),
        ([claim_another_pillow, forge_number], 1, "report.html line"),
        ([claim_another_pillow, forge_embedded_figure], 1, "report.html line"),
        ([claim_another_pillow, forge_figure], 3, "figures/dice/saw_six.svg"),
        ([claim_another_pillow, forge_cell(6)], 1, "low is 0.51"),
        ([put_a_sentence_among_the_versions], 1, "report.html line"),
        ([lambda results: write(results / "tables", final_csv="")], 3, "tables/final.csv"),
        ([lambda results: forge_file(results, "report.html", b"<nav>", FALSE_WARNING)], 1, "line"),
        ([forge_figure], 1, "saw_six.svg is not the figure"),
        ([claim_an_older_release, forge_sentence], 3, "\n  report.html\n"),
        ([claim_an_older_release, forge_cell(6)], 3, "intervals that were computed otherwise"),
        ([claim_an_older_release, forge_cell(4)], 1, "estimate is 0.51"),
    ],
)
def test_forgers(dice, forgeries, status, message):
    for forge in forgeries:
        forge(dice / "results")
    assert message in audit(dice, status)
