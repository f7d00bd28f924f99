"""The coin-flipping prisoners."""
