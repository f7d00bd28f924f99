"""Streams, draws from raw bits, and tallies. Needs NumPy alone."""
