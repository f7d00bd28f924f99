"""The glass bridge."""
