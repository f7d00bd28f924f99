"""On a real Slurm. Run as root: .ci/with-slurm pytest -m slurm"""

import subprocess

import pytest

from helpers import SMALL, digests, playout, published, start, wait_for, write

pytestmark = pytest.mark.slurm

QUICKLY = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]
STUDY = SMALL.replace("shard_trials: 1000", "shard_trials: 2000")


def slurm(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def test_the_same_results_despite_a_cancelled_job_and_an_edited_config(tmp_path):
    local = write(tmp_path / "local", config_yaml=STUDY)
    playout("run", cwd=local)

    folder = write(tmp_path / "it's a café", config_yaml=STUDY)
    slurm("scontrol", "update", "PartitionName=other", "State=DOWN")  # so that the jobs wait
    site = ["--default-resources", "slurm_partition=other", "slurm_account=games"]
    run = start(folder, "--profile", "slurm", "--", *QUICKLY, *site)
    try:
        wait_for(lambda: run.poll() is not None or len(slurm("squeue", "-h")) == 8)
        waiting = [line.split() for line in slurm("squeue", "-h", "-o", "%i %P %a %m %l %k")]
        assert len(waiting) == 8, run.communicate()[0]
        for _, partition, account, memory, limit, comment in waiting:
            assert (partition, account, limit) == ("other", "games", "6:00")
            assert memory == "800M"
            assert comment.startswith("rule_simulate")
        slurm("scancel", waiting[0][0])
        write(folder, config_yaml="seed: [not even YAML")
    finally:
        slurm("scontrol", "update", "PartitionName=other", "State=UP")
        said = run.communicate(timeout=600)[0]
    assert run.returncode == 0, said
    ended = slurm("squeue", "-h", "--states=all", "--partition=other", "-o", "%T %l")
    assert sorted(ended) == ["CANCELLED 6:00", "COMPLETED 12:00", *["COMPLETED 6:00"] * 7]
    assert published(folder / "results") == published(local / "results")


def test_a_sites_own_profile(dice_run, dice):
    profile = "executor: slurm\njobs: 4\nslurm-status-command: squeue\nslurm-no-account: true\n"
    write(dice / "site", config_yaml=profile)
    playout("run", "--results", '"on site"', "--profile", "./site", "--", *QUICKLY, cwd=dice)
    assert digests(dice / '"on site"') == digests(dice_run / "results")
    folders = slurm("squeue", "-h", "--states=COMPLETED", "-o", "%Z")
    assert sum(folder.startswith(str(dice)) for folder in folders) == 4
