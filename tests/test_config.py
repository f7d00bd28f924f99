"""Configs as people type them."""

import pytest

from helpers import ROOT, digest_of, study_in, study_of
from playout.errors import InputError


def config(experiments="{bridge: }", top="seed: 1"):
    return f"{top}\nexperiments: {experiments}\n"


def values(entry, name, *changes):
    return study_of(config(entry), *changes).experiments[0].values[name]


@pytest.mark.parametrize("typed", ["1e6", "1_000_000", "1.0e+6", "1000000.0", "'1e6'", "1E6"])
def test_trials_in_any_spelling(typed):
    assert study_of(config(top=f"seed: 1\ntrials: {typed}")).experiments[0].trials == 10**6


def test_values_are_read_as_typed():
    assert study_of(config(top="seed: 010")).seed == 10
    assert study_of(config(top="seed:\xa0010")).seed == 10
    assert study_of(config(top="seed: 0")).seed == 0
    assert study_of(config(top=f"seed: {2**100 + 1}")).seed == 2**100 + 1
    assert values("{bridge: {safe: {from: 0, to: 0.1, by: 0.01}}}", "safe")[7] == 0.07
    assert values("{bridge: {steps: {from: 9, to: 5, by: -2}}}", "steps") == [5, 7, 9]
    assert values("{prisoners: {flips: {from: 0.5, to: 1, by: 0.25}}}", "flips") == [[0.5, 0.75, 1]]
    assert values("{prisoners: {flips: [[1], [0.5, 1]]}}", "flips") == [[0.5, 1], [1]]


@pytest.mark.parametrize("typed", ["false", "False", "no", "off", "'false'"])
def test_false_from_the_command_line(typed):
    change = f"experiments.spider.rain_beats_exit={typed}"
    assert values("{spider: }", "rain_beats_exit", change) == [False]


def test_set_reaches_into_ranges_and_dotted_names():
    entry = "{v1.2: {game: bridge, steps: {from: 1, to: 9, by: 2}}}"
    assert values(entry, "steps", "experiments.v1.2.steps.to=3") == [1, 3]
    assert values(entry, "steps", "experiments.v1.2.steps={from: 1, to: 3}") == [1, 2, 3]


def test_anchors_share_settings():
    entry = "\n  a: &a {game: bridge, players: 5, steps: 3}\n  b: {<<: *a, steps: 4}"
    assert study_of(config(entry)).experiments[1].points == [
        {"players": 5, "steps": 4, "safe": 0.5}
    ]


def test_sweeps_cross_and_the_focus_is_nearest_the_defaults():
    [experiment] = study_of(config("{bridge: {players: [20, 3], steps: [1, 19, 40]}}")).experiments
    assert len(experiment.points) == 6
    assert experiment.points[experiment.focus] == {"players": 20, "steps": 19, "safe": 0.5}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_encoding(tmp_path, encoding):
    text = config("\n  café: {game: bridge}  # “déjà”", "seed: 1\ntrials: 50").replace("\n", "\r\n")
    (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
    [experiment] = study_in(tmp_path).experiments
    assert experiment.name == "café"
    assert digest_of(experiment) == digest_of(study_of(config(), "trials=50").experiments[0])


BOMB = "a: &0 [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"b{n}: &{n + 1} [{','.join([f'*{n}'] * 9)}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be `key: value` lines"),
        (config(top=""), "seed: is missing"),
        ("seed: 1", "experiments: is missing"),
        (config(top="seed: 2024-01-15"), "line 1: seed: must be a whole number .* '2024-01-15'"),
        (config(top="seed: -1"), "seed: must be a whole number from 0"),
        (config(top="seed: true"), "seed: .* not true"),
        (
            config(top="seed: 1\ntrials: 1.5"),
            "line 2: trials: must be a whole number from 1 .* 1.5",
        ),
        (config(top="seed: 1\ntrials: 1e999"), "trials: must be"),
        (config(top="seed: 1\ntrails: 5"), "line 2: trails: unknown key. Did you mean trials"),
        (config(top="seed: 1\nseed: 2"), "line 2: seed: is given twice, first at .* line 1"),
        (config("{brige: }"), "experiments.brige: .* Did you mean bridge"),
        (config("{a: {game: nowhere.py}}"), "experiments.a.game: .*nowhere.py is neither"),
        (config("{a: {game: [1]}}"), "no game called"),
        (config("{bridge: 5}"), "experiments.bridge: must be `key: value` lines"),
        (config("{bridge: {step: 3}}"), "bridge.step: unknown key. Did you mean steps"),
        (config("{bridge: {steps: }}"), "steps: .* not empty"),
        (config("{bridge: {players: 0}}"), "players: must be a whole number from 1 to 10,000"),
        (config("{bridge: {players: yes}}"), "players: must be a whole number"),
        (config("{bridge: {safe: .nan}}"), "safe: must be a number from 0 to 1"),
        (config("{bridge: {safe: nan}}"), "safe: must be a number from 0 to 1"),
        (config("{bridge: {steps: [3, 3.0]}}"), "has 3 twice"),
        (config("{bridge: {steps: []}}"), "a sweep takes 1 to"),
        (config("{bridge: {steps: {form: 1, to: 3}}}"), "Did you mean from"),
        (config("{bridge: {steps: {from: 5, to: 1}}}"), "never reaches"),
        (config("{bridge: {steps: {from: 1, to: 5, by: 0}}}"), "never reaches"),
        (config("{bridge: {safe: {from: 0.1, to: 0.9}}}"), "set a smaller `by`"),
        (config("{bridge: {steps: {from: 1, to: 1e18}}}"), "more than the limit"),
        (config("{bridge: {steps: {from: 1, to: 999}, players: {from: 1, to: 999}}}"), "998,001"),
        (config("{timed_bridge: {time_limit: '16:00'}}"), "time_limit: must be a number"),
        (config("{timed_bridge: {step_times: [5, 0]}}"), "each must be a number from 0.001"),
        (config("{timed_bridge: {step_times: [5, 5]}}"), "all equal"),
        (config("{timed_bridge: {step_times: {file: a, colum: b}}}"), "Did you mean column"),
        (config("{timed_bridge: {step_times: none.csv}}"), "none.csv: No such file"),
        (config("{spider: {rain: [0.3, 1]}}"), "spider: at rain = 1: with rain 1 .* never"),
        (config("{spider: {spout: 200}}"), "spout 200.* turns on average"),
        (config("{../up: {game: bridge}}"), "no slash"),
        (config("{A: {game: bridge}, a: {game: spider}}"), "would share its files with A"),
        (config("\n\tbridge: {}"), "line 3: not YAML: it has a tab"),
        ("seed: \x07", "line 1: has the control character"),
        ("a: &a [*a]", "holds itself"),
        pytest.param("[" * 5000, "nested too deeply", id="deep"),
        pytest.param(BOMB, "expands to more than", id="bomb"),
        pytest.param("#" * 2_000_000, "larger than the limit", id="long"),
    ],
)
def test_mistakes_name_their_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        study_of(text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("trials", "KEY=VALUE"),
        ("trials=lots", "--set: trials: must be"),
        ("experiments.bridge.stepz=3", "--set: experiments.bridge.stepz: unknown key"),
        ("experiments.bridge.steps=[1", "--set: experiments.bridge.steps: not YAML"),
    ],
)
def test_mistakes_on_the_command_line(change, message):
    with pytest.raises(InputError, match=message):
        study_of(config(top="seed: 1\ntrials: 5"), change)


def test_limits_are_well_above_real_use():
    entries = (
        "{bridge: {players: 1000, steps: {from: 1, to: 10000}}, prisoners: {prisoners: 10000}}"
    )
    assert [len(each.points) for each in study_of(config(entries)).experiments] == [10_000, 1]


def test_the_default_study():
    sizes = {each.name: (len(each.points), each.trials) for each in study_in(ROOT).experiments}
    assert sizes == {
        "bridge": (21, 10**6),
        "timed_bridge": (21, 10**6),
        "spider": (1, 10**7),
        "prisoners": (59, 10**6),
    }
