"""Loading a game, knowing when it changed, and playing a point."""
