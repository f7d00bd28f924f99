"""Recomputing published results, and replaying single trials."""
