# Parameters that take the kernels' other paths. `make pin` records their numbers.
seed: 5678
trials: 300000
experiments:
  bridge: {safe: [0.5, 0.7], steps: [0, 65], players: [16, 300]}
  timed_bridge: {steps: [1, 19, 40], follow_time: [0, 30], step_times: [36.5, 20, 25, 112]}
  spider: {die: [6, 20, 200], spiders: [1, 4], rain_beats_exit: [true, false], trials: 1100000}
  prisoners: {prisoners: [1, 300], heads: [0.5, 0.6], flips: [0.001, 0.3, 1]}
