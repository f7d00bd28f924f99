"""The glass bridge, against the clock."""
