"""Estimates, intervals, agreement with exact answers, verdicts and the log-normal fit."""
