"""From tallies to tables, figures and the report."""
