seed: 1738
trials: 1e5

experiments:
  fair:
    game: petersburg.py
  biased:
    game: petersburg.py
    heads: {from: 0.05, to: 0.25, by: 0.05}
