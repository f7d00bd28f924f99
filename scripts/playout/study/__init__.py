"""From a config to experiments, points and shards."""
