# The jobs are many and alike, so an optimal schedule costs more than it saves.
scheduler: greedy
max-jobs-per-timespan: 100/0s
