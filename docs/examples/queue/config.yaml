seed: 1909
trials: 1e5

experiments:
  till:
    game: waiting.py
    load: {from: 0.1, to: 1.2, by: 0.1}
    service: [fixed, exponential]
