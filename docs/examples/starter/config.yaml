# Run this study with `playout run`. The report is then results/report.html.

seed: 1654
trials: 1e5 # at each point

experiments:
  six:
    game: dice.py
    rolls: {from: 1, to: 12} # a range or a list sweeps

  # `playout games` lists the built-in games, such as:
  # bridge:
  #   steps: [12, 18, 24]
