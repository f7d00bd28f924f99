# The default study. docs/config.md lists every key, and `playout games` every parameter.

seed: 5678
trials: 1e6 # at each point, unless an experiment sets its own

experiments:
  # An experiment's name also picks its game, unless `game:` does.
  bridge:
    players: 16
    steps: {from: 10, to: 30} # a range or a list sweeps, and sweeps cross

  timed_bridge:
    players: 16
    steps: {from: 10, to: 30}
    # In seconds. For your own, give a file: step_times: times.csv
    step_times: [36, 20, 25, 49, 66, 22, 112, 10, 115, 184, 144, 18, 22, 36, 28, 15, 10]

  spider:
    trials: 1e7

  prisoners:
    prisoners: {from: 2, to: 60}
