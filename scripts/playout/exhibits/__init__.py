"""What a game builds its part of the report from: results, charts and words."""
