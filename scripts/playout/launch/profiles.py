"""Snakemake's arguments for where shards are played: here, on Slurm, or by a site's profile."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from playout.bundle import bundled
from playout.errors import InputError


def is_local(profile: str | None, flags: set[str]) -> bool:
    """`flags` are those that the user passes on to Snakemake."""
    return not (profile or {"--executor", "-e"} & flags)


def executor_arguments(profile: str | None, cores: int, folder: Path, flags: set[str]) -> list[str]:
    if is_local(profile, flags):
        return ["--profile", str(bundled("workflow/profiles/local")), "--cores", str(cores)]
    for path in map(str, [folder, bundled("Snakefile")]):
        # Snakemake quotes paths in a job's script as Python would, and a shell misreads some.
        if "\\" in repr(path) or ("'" in path and {"$", "`"} & set(path)):
            raise InputError(
                f"Snakemake cannot hand the path {path} to a cluster: choose one with no "
                "backslash, and no ' together with any of \" $ `"
            )
    return ["--local-cores", str(cores), *_profile_arguments(profile)]


def _profile_arguments(profile: str | None) -> list[str]:
    if profile == "slurm":
        return ["--profile", str(bundled("workflow/profiles/slurm")), *_slurm_arguments()]
    # Snakemake looks for a bare name among the user's and the site's profiles.
    if profile and "/" in profile and not Path(profile).exists():
        raise InputError(f"--profile {profile} does not exist: give slurm, or a profile's folder")
    return ["--profile", profile] if profile else []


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
