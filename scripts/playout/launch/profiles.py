"""Snakemake's arguments for a profile: playout's own, or a site's."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from playout.bundle import bundled
from playout.errors import InputError


def profile_arguments(profile: str) -> list[str]:
    if profile in ("local", "slurm"):
        more = _slurm_arguments() if profile == "slurm" else []
        return ["--profile", str(bundled(f"workflow/profiles/{profile}")), *more]
    # Snakemake looks for a bare name among the user's and the site's profiles.
    if "/" in profile and not Path(profile).exists():
        raise InputError(f"--profile {profile} does not exist: give slurm, or a profile's folder")
    return ["--profile", profile]


def _slurm_arguments() -> list[str]:
    if not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError(
            "--profile slurm needs Snakemake's Slurm plugin: "
            'install playout with its extra, as in pip install ".[slurm]"'
        )
    if not shutil.which("sbatch"):
        raise InputError("--profile slurm found no sbatch command: run it on the cluster")
    # Where there is no accounting, the plugin would ask sacct for ever and miss a failed job.
    return ["--slurm-status-command", "sacct" if _has_accounting() else "squeue"]


def _has_accounting() -> bool:
    try:
        subprocess.run(["sacct", "--noheader", "-X"], capture_output=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return True
