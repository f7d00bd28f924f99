"""The interface of a game, and the built-in games, a folder each."""
