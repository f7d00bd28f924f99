"""The report and its figures, for the default study and for awkward ones."""

import csv
import html
import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from helpers import ROOT, article_of, experiment_of, manifest, playout, study_of, write
from playout.present.page import write_page
from playout.stats.verdicts import ANSWERED, DIGITS_OFF, HOLDS, WITHIN_ERROR, WRONG
from playout.study.model import Study

NASTY = "<b id=x>$a_1$ & 'q' \"d\" {w} `id` é;*"


@pytest.fixture(scope="module")
def default_results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    playout("run", "--set", "trials=2e4", "--set", "experiments.spider.trials=2e4", cwd=folder)
    return folder / "results"


def text_of(page):
    return html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.S))


def check_in_chromium(report):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for width in 1280, 320:
            page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
            page.on("request", lambda request, seen=requests: seen.append(request.url))
            page.goto(report.as_uri())
            page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
            assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
            too_wide = "all => all.filter(e => e.getBoundingClientRect().right > innerWidth).length"
            assert page.eval_on_selector_all("body *", too_wide) == 0
            assert page.evaluate("document.documentElement.scrollWidth") == width
            shown = "all => all.map(image => image.naturalWidth > 0 && image.alt.length > 20)"
            assert set(page.eval_on_selector_all("img", shown)) == {True}
            assert page.locator("#x").count() == 0


@pytest.mark.xdist_group("default")
def test_the_default_report(default_results):
    figures = {
        "bridge": "survivors survival_by_place risk_by_steps survival_by_place_and_steps",
        "timed_bridge": "step_times survivors survival_by_place clock_by_steps fit_sensitivity",
        "spider": "turns still_playing",
        "prisoners": "strategies simulated_against_exact strategies_by_prisoners "
        "best_by_prisoners coins_flipped",
    }
    for experiment, names in figures.items():
        files = {f"{name}.{suffix}" for name in names.split() for suffix in ("svg", "pdf", "png")}
        assert {file.name for file in (default_results / "figures" / experiment).iterdir()} == files
    text = " ".join(text_of((default_results / "report.html").read_text()).split())
    for finding in "has 21 steps", "from 1.6% to 93.4%", "from 1% to 96%", "One more digit":
        assert finding in text
    assert "<code>" not in text
    assert all(each["digest"] in text for each in manifest(default_results)["experiments"].values())

    with (default_results / "tables/timed_bridge.csv").open() as file:
        table = csv.DictReader(file)
        rows = [row for row in table if row["quantity"].startswith(("mean_", "p_"))]
    assert ",".join(table.fieldnames) == (
        "players,steps,safe,time_limit,step_cap,follow_time,"
        "quantity,at,estimate,std_error,low,high,exact,trials"
    )
    for row in rows:
        assert (row["std_error"] == "") == (row["estimate"] in ("0", "1"))
        assert float(row["low"]) <= float(row["estimate"]) <= float(row["high"])
        assert row["exact"]


@pytest.mark.xdist_group("default")
def test_the_default_report_in_a_browser(default_results):
    check_in_chromium(default_results / "report.html")


def test_the_ledger_finds_the_truth():
    study = study_of((ROOT / "config.yaml").read_text(), "trials=8", "experiments.spider.trials=8")
    found = {
        each.experiment.name: [(claim.published, claim.verdict) for claim in each.section.claims]
        for each in article_of(study).chapters
    }
    risks = ["0.0036", "0.005", "0.008", "0.024", "0.040", "0.057", "0.107"]
    assert found["bridge"] == [
        ("7", HOLDS),
        *((r, WITHIN_ERROR) for r in risks),
        ("asked", ANSWERED),
    ]
    assert [verdict for _, verdict in found["timed_bridge"]] == [HOLDS] * 11
    assert found["spider"] == [("2", HOLDS), ("3", HOLDS), ("8.15", WITHIN_ERROR), ("50%", WRONG)]
    assert [verdict for _, verdict in found["prisoners"]] == [
        *[HOLDS] * 2,
        *[WITHIN_ERROR] * 5,
        *[DIGITS_OFF, HOLDS, HOLDS, HOLDS, DIGITS_OFF, HOLDS],
    ]


@pytest.mark.parametrize(
    ("entry", "claims", "figure"),
    [
        ("bridge: {players: 1, steps: 0}", 0, "survival_by_place"),
        (
            "bridge: {steps: [19, 300], safe: [0, 0.5, 1], players: [16, 900]}",
            1,
            "mean_survivors_by_steps",
        ),
        (
            "timed_bridge: {trials: 1, steps: 0, players: 2, step_times: [30, 30.01]}",
            0,
            "step_times",
        ),
        (
            "timed_bridge: {step_times: [[1, 2], [50, 900]], step_cap: 1e9}",
            0,
            "mean_survivors_by_step_times",
        ),
        ("spider: {trials: 1, spout: 0, rain: 0}", 0, "still_playing"),
        ("spider: {spout: 40, spiders: [2, 3], rain_beats_exit: [true, false]}", 0, "winners"),
        (
            "spider: {spout: {from: 1, to: 9}, die: {from: 4, to: 10}}",
            0,
            "mean_turns_by_spout_and_die",
        ),
        ("prisoners: {trials: 1, prisoners: [1, 2], heads: 0, flips: [1]}", 0, "coins_flipped"),
        ("prisoners: {heads: [0.5, 1], flips: [0.2]}", 5, "p_free_at_best_by_heads"),
    ],
)
def test_the_report_holds_for_any_config(entry, claims, figure):
    study = study_of(f"seed: 1\ntrials: 300\nexperiments:\n  {entry}")
    [chapter] = (article := article_of(study)).chapters
    alts = " ".join(each.alt for each in chapter.section.figures)
    assert not re.findall(r"\b(nan|inf|unknown|None)\b", text_of(write_page(article)) + alts)
    assert len(chapter.section.claims) == claims
    assert figure in [each.name for each in chapter.section.figures]


def test_a_game_played_twice_has_its_claims_once():
    study = study_of("seed: 1\ntrials: 50\nexperiments: {spider: , again: {game: spider}}")
    page = write_page(article_of(study))
    assert page.count("Commonest number of turns") == 1


@pytest.mark.parametrize(
    "outcome",
    [
        "rng.normal(1e9, 1e-4, trials)",
        "rng.integers(-2**62, 2**62, trials)",
        "[10**40 + int(n) for n in rng.integers(0, 3, trials)]",
        "[2**int(n) for n in rng.geometric(0.02, trials)]",
        "rng.standard_cauchy(trials) * 1e200",
        "np.full(trials, 0.1)",
        "np.zeros(trials, bool)",
    ],
)
def test_default_figures_for_any_outcome(tmp_path, outcome):
    write(tmp_path, game_py=f"import numpy as np\ndef play(rng, trials): return {{'x': {outcome}}}")
    experiment = experiment_of(tmp_path / "game.py", trials=20_000)
    section = article_of(Study(1, [experiment])).chapters[0].section
    assert [each.name for each in section.figures] == ["x"]
    assert not re.findall(r"\b(nan|inf|unknown)\b", f"{section.finding} {section.precision}")


@pytest.mark.slow
def test_a_users_text_stays_text_and_the_printed_config_runs(tmp_path):
    game = f"""
    def play(rng, trials, *, label="a"):
        {NASTY!r}
        return {{{NASTY!r}: rng.random(trials)}}
    """
    quoted = "'" + NASTY.replace("'", "''") + "'"
    entry = f"{quoted}: {{game: game.py, label: [{quoted}, '010', 'true', {'w' * 150}]}}"
    write(tmp_path, game_py=game, config_yaml=f"seed: 1\ntrials: 99\nexperiments:\n  {entry}")
    assert NASTY in playout("run", cwd=tmp_path)
    page = (tmp_path / "results/report.html").read_text()
    assert "<b id=x>" not in page
    assert (tmp_path / "results/tables" / f"{NASTY}.csv").is_file()

    write(tmp_path, printed_yaml=html.unescape(re.findall("<pre>(.*?)</pre>", page, re.S)[1]))
    playout("run", "printed.yaml", cwd=tmp_path)
    assert (tmp_path / "results/report.html").read_text() == page
    check_in_chromium(tmp_path / "results/report.html")
