"""Seeded Monte Carlo studies of games of chance."""
