"""playout from Python. See docs/python.md."""

from playout.api.folders import load, run
from playout.api.results import ExperimentResults, StudyResults
from playout.api.simulating import simulate

__all__ = ["ExperimentResults", "StudyResults", "load", "run", "simulate"]
