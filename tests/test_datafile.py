"""Step times as people really save them."""

import numpy as np
import pytest

from helpers import digest_of, experiment_of
from playout.errors import InputError

TIMES = [36.5, 20, 25, 112]


def experiment(tmp_path, data, column=None):
    file = tmp_path / "times.csv"
    file.write_bytes(data.encode() if isinstance(data, str) else data)
    given = {"file": str(file), "column": column} if column else str(file)
    return experiment_of("timed_bridge", trials=100, step_times=given)


@pytest.mark.parametrize(
    ("data", "column"),
    [
        ("36.5\n20\n25\n112", None),
        ("seconds\r\n36.5\r\n20\r\n25\r\n112\r\n", None),
        ("seconds\r36.5\r20\r25\r112\r", None),
        *[("36.5\n20\n25\n112\n".encode(code), None) for code in ("utf-8-sig", "utf-16")],
        ("durée\n36.5\n20\n25\n112\n".encode("cp1252"), "Durée"),
        ("who\tseconds\nZoë\t36,5\nA\t20\nB\t25\nC\t112\n".encode("utf-16"), None),
        ("sep=;\nwho;seconds\nA;36,5\nB;20\nC;25,0\nD;112\n", None),
        ("seconds\n36,5\n20\n25\n112\n", None),
        *[("seconds\n36,5\n20,0\n25,0\n112,0\n", column) for column in (None, 1, "seconds")],
        ('"seconds"\n"36,5"\n"20"\n "25" \n"112"\n', None),
        ("Steps of episode 7\n\nseconds\n\n36.5\n  \n20\n25\n112\n\n", None),
        ("Timings\nseconds\n36.5\n20\n25\n112\n", None),
        ("Episode 7,,\n,,\nstep,who,seconds\n1,A,36.5\n,,\n2,B,20\n3,C,25\n4,D,112\n", None),
        ("seconds,\n36.5,\n20,\n25,\n1.12e2,\n", None),
        ("day,seconds\n2021-09-17,36.5\n2021-09-17,20\n2021-09-18,25\n2021-09-18,112\n", None),
        ("Count,4\nplayer, Seconds \n96,36.5\n17,20\n62,25\n244,112\n", "seconds"),
        ("step,seconds\n1.0,\uff13\uff16.5\n2.0,20\n3.0,25\n4.0,112\n", None),
        ("seconds\n0:36.50\n0:20\n0:25.00\n1:52.0\n", None),
        ("age,took\n31,00:00:36.5\n44,00:00:20\n29,00:00:25\n50,00:01:52\n", "took"),
        ("Zeit\n0:36,5\n0:20\n0:25\n1:52\n", None),
        ("who,time (s)\nTotal Recall,36.5\nMean Girls,20\nSum,25\nAvg,112\n", None),
        ("96,36.5\n17,20\n62,25\n244,112\n", 2),
        ('seconds,note\n36.5,"slow,\nthen fast"\n20\n25,\n112,ok\n', None),
    ],
)
def test_same_as_the_inline_list(tmp_path, data, column):
    inline = experiment_of("timed_bridge", trials=100, step_times=TIMES)
    read = experiment(tmp_path, data, column)
    assert (read.values, read.fits, digest_of(read)) == (
        inline.values,
        inline.fits,
        digest_of(inline),
    )


@pytest.mark.parametrize(
    ("data", "column", "message"),
    [
        ("", None, "times.csv: found no numbers"),
        ("seconds\n", None, "times.csv line 1: found no numbers"),
        ("seconds\n36\n", None, "times.csv line 2: must be a list of 2 to"),
        ("36\n36\n36\n", None, "times.csv lines 1 to 3: the step times are all equal"),
        ("seconds\n36\n\n0\n", None, "times.csv line 4: each must be a number from 0.001"),
        ("36\n−5\n", None, "line 2: each must be"),
        ("36\nslow\n20\n", None, "line 2: 'slow' is not a number"),
        ("seconds\nslow\n36\n20\n", None, "line 2: 'slow' is not a number"),
        ("who,seconds\nA,slow\nB,36\nC,20\n", None, "line 2: 'slow' is not a number"),
        ("3b\n36\n20\n", None, "line 1: '3b' is not a number"),
        ("49 s\n36\n20\n", None, "line 1: '49 s' is not a number"),
        ("49 sec\n36\n20\n", None, "line 1: '49 sec' is not a number"),
        ("NA\n36\n20\n", None, "line 1: 'NA' is not a number"),
        ("36\nnan\n20\n", None, "line 2: 'nan' is not a number"),
        ("who,seconds\nA,36\nB,\nC,20\n", None, "line 3: column 2 is empty"),
        ("who,seconds\nA,\nB,36\nC,20\n", None, "line 2: column 2 is empty"),
        ("step,seconds\n1,36 s\n2,20 s\n", None, "line 2: '36 s' is not a number"),
        ("step,seconds\n1,\n2,\n", None, "line 2: column 2 is empty"),
        ("player,seconds\n218,\n67,\n", None, "line 1: which column"),
        ("player,took\n218,fell\n67,fell\n456,36\n", None, "line 1: which column"),
        ('"seconds"\n"1"\t36\n"2"\t20\n', "seconds", "line 2: has 2 cells, not 1"),
        ('"seconds"\n"1",36\n"2",20\n', "seconds", "line 2: has 2 cells, not 1"),
        ("Episode 7\n36,5\n20,3\n", 1, "line 2: is 36,5 one number or two"),
        ("seconds\n1,36\n2,20\n", None, "line 2: is 1,36 one number or two"),
        ("seconds\nno time\n20\n25\n", None, "line 2: 'no time' is not a number"),
        ("seconds\nabout 36 sec\n20\n25\n", None, "line 2: 'about 36 sec' is not"),
        ("who,seconds\nA,DNF,fell\nB,20\nC,25\n", None, "line 2: 'DNF' is not a number"),
        ("A,\nB,20\nC,25\n", None, "line 1: column 2 is empty"),
        ("1 min 5\n20\n25\n", None, "line 1: '1 min 5' is not a number"),
        ("who,seconds\nA,20\nB,36\nAvg (s),28\n", None, "line 4: looks like a summary"),
        ("player,seconds\n96,36\n17,20\n", None, "line 1: which column is meant: player, seconds"),
        ("a,b\n96,36\n17,20\n", "second", "line 1: no column is called 'second'"),
        ("a,a\n96,36\n17,20\n", "a", "2 columns are called"),
        ("36,5\n20\n25\n", None, "line 1: is 36,5 one number or two"),
        ("Times\n1,36\n2,20\n", None, "line 2: is 1,36 one number or two"),
        ("36,20,25,49\n", None, "line 1: which column"),
        ("who,seconds\nA,20\nB,36,5\n", None, "line 3: has 3 cells, not 2"),
        ("who;seconds\nA;20\nB;1,234\n", None, "line 3: is the mark in 1,234 for thousands"),
        ("who;seconds\nA;20\nB;1.234\n", None, "line 3: is the mark in 1.234 for thousands"),
        ("who;seconds\nA;20.5\nB;1,5\n", None, "line 3: 1,5 has a comma"),
        ("who,seconds\nA,20\nB,36\nTotal,56\n", None, "line 4: looks like a summary"),
        ("who,seconds\nA,41\nB,23.5\nC,60\n,124.5\n", None, "line 5: .*124.5 is the sum"),
        ("wer;Zeit\nA;41\nB;23,5\nC;60\nSumme;124,5\n", None, "line 5: .*124,5 is the sum"),
        ("who,seconds\nA,41\nB,23.5\nC,60\nSD,18.2\n", None, "line 5: .*the standard deviation"),
        ("n,t\n1,41\n2,23.5\n3,60\n最大,60\n", "t", "line 5: .*60 is the greatest"),
        ("w,t\nA,41\nB,23.5\nC,60\nmoy,41.5\nmin,23.5\nn,3\n", None, "line 5: .*the mean"),
        ("41\n23.5\n60\n124.5\n", None, "line 4: looks like a summary"),
        ("41\n23.5\n60\n\n41.5\n", None, "line 5: looks like a summary"),
        ("w,t\nAll,124.5\nA,41\nB,23.5\nC,60\n", None, "line 2: looks like a summary"),
        ("ms\n41000\n23500\n", None, "line 1: this column is in milliseconds: give it in seconds"),
        ("who,time_minutes\nA,1.5\nB,2\n", "time_minutes", "line 1: this column is in minutes"),
        ("t\n1:03\n0:41\n", None, "line 2: is 1:03 in minutes or hours"),
        ("age,took\n31,1:03.50\n44,0:41.00\n", None, "age, took.*column: ONE OF THEM"),
        ('seconds\n20\n"36\n25\n', None, "line 3: check the quotes"),
        (b"PK\x03\x04\x00\x00\x08\x00\x81\xff\x00", None, "not plain text"),
    ],
)
def test_what_is_ambiguous_or_impossible_is_refused(tmp_path, data, column, message):
    with pytest.raises(InputError, match=message):
        experiment(tmp_path, data, column)


def test_measurements_are_seldom_taken_for_a_summary(tmp_path):
    rng, refused = np.random.default_rng(1), 0
    for number in range(300):
        times = rng.lognormal(3.6, 0.9, rng.integers(5, 40)).round(number % 2) + 1
        try:
            experiment(tmp_path, "".join(f"player {n},{each:g}\n" for n, each in enumerate(times)))
        except InputError:
            refused += 1
    assert refused <= 9  # 3%
